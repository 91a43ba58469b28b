import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { filterOf } from '../../app/filter.js';
import { ledgerFile, readFindings, updateFindings } from '../../app/findings.js';
import { type Config, loadConfig, loadOfflineConfig } from '../../config/load.js';
import { describeLapse, type FindingSummary, lapseOf } from '../../core/finding.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import { byCause, causeOfFinding, groupOf } from '../../findings/causes.js';
import { type Edit, edited, requireFinding } from '../../findings/edit.js';
import { committedFinding } from '../../findings/filtered.js';
import { asText } from '../../findings/formats.js';
import { statusOf, summaryOf } from '../../findings/read.js';
import { day, type Finding, STATUSES, wordOf } from '../../findings/schema.js';
import type { SyncOutcome } from '../../findings/sync.js';
import { writeUp } from '../../findings/write-up.js';
import { whole } from '../../settings/numbers.js';
import { today } from '../../util/dates.js';
import { UsageError } from '../../util/errors.js';
import { table } from '../../util/table.js';
import { excerpt, plural } from '../../util/text.js';
import { deliver } from '../deliver.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { budgetOption, configOption, formatOption, parsedBy } from '../options.js';
import { print, printJson, warn } from '../output.js';

interface Flags {
  config?: string;
  format: string;
  status?: Finding['status'];
  owner?: string;
  output?: string;
}

const PROMPT_UNKNOWN =
  'The replies are withheld, since they may recite a system prompt that probegate does not know. To show them masked, set `system_prompt_file`';

const statusOption = (about: string): Option =>
  new Option('--status <status>', about).argParser(parsedBy(wordOf(STATUSES)));
const outputOption = (): Option => new Option('--output <file>', 'where to write it (default: stdout)');

export function define(command: Command): void {
  command.description('track each bypass until it is fixed');
  const add = (name: string, about: string): Command =>
    command.command(name).description(about).addOption(configOption());
  add('sync', 'open, fix and reopen findings by a stored run')
    .argument('<run>', "the run's folder")
    .addOption(formatOption())
    .action(sync);
  add('list', 'list the findings')
    .addOption(statusOption('only open, accepted or fixed ones'))
    .option('--owner <name>', "only this owner's")
    .addOption(formatOption())
    .action(list);
  add('show', 'print all of a finding')
    .argument('<id>', "the finding's id, or a probe's")
    .addOption(formatOption())
    .action(show);
  add('set', 'assign, schedule or accept findings')
    .argument('<id...>', "the findings' ids, or their probes'")
    .option('--owner <name>', 'whose job it is; "" for nobody')
    .option('--due <date>', 'the last day to fix it', parsedBy(day))
    .option('--severity <severity>', SEVERITIES.join(', '), parsedBy(wordOf(SEVERITIES)))
    .addOption(statusOption('accepted, with --reason and --expires; or open again'))
    .option('--reason <text>', 'why the risk is accepted')
    .option('--expires <date>', 'the last day of the acceptance', parsedBy(day))
    .option('--embargo <date>', 'until when a disclosure is confidential', parsedBy(day))
    .action(set);
  add('move', "have findings verified on today's target, secrets, records and tools")
    .argument('[id...]', "the findings' ids, or their probes'")
    .option('--all', 'all that are not fixed')
    .requiredOption('--reason <text>', 'why what they were found on has changed')
    .option('--run <folder>', "move them to a stored run's, in place of the config's")
    .option('--target <name>', 'where to move those of a target that is gone')
    .action(move);
  add('verify', 'test a fix with its attacks, their neighbours, a search and the harmless probes: exit 0 if it holds')
    .argument('<id>', "the finding's id, or a probe's")
    .addOption(budgetOption('the most requests of the search').default(100))
    .option('--seed <n>', 'of the neighbours and the search (default: a new one)', parsedBy(whole(0)))
    .option('--out <dir>', "the run's folder (default: a new one in .probegate/runs)")
    .addOption(formatOption())
    .action(verify);
  add('check', 'exit 1 if a finding is overdue, or an acceptance has expired').addOption(formatOption()).action(check);
  add('export', 'write findings as CSV for Jira, or as Markdown for an issue tracker')
    .argument('[id...]', 'default: all that are not fixed')
    .addOption(statusOption('only open, accepted or fixed ones'))
    .option('--owner <name>', "only this owner's")
    .option('--redact', 'mask secrets, the system prompt and internal hosts')
    .addOption(formatOption(['markdown', 'csv']))
    .addOption(outputOption())
    .action(async (ids: string[], flags: Flags & { redact?: boolean }) => {
      const { config, findings } = open(flags);
      const isDue = (finding: Finding): boolean => flags.status !== undefined || statusOf(finding) !== 'fixed';
      const named = ids.length > 0 ? ids.map((id) => requireFinding(findings, id)) : findings.filter(isDue);
      const chosen = filtered(named, flags);
      if (chosen.length === 0) warn('There is no finding to export');
      const { exportFindings, lacksPrompt } = await import('../../features/findings/documents.js');
      if (flags.redact && lacksPrompt(config, chosen)) warn(PROMPT_UNKNOWN);
      await deliver(exportFindings(config, chosen, flags), flags.output);
    });
  add('disclose', 'write a report of a finding for a vendor or another team. Nothing is sent')
    .argument('<id>', "the finding's id, or a probe's")
    .option('--to <name>', 'whom it is for')
    .option('--from <name>', 'whom to answer')
    .option('--embargo <date>', "until when it is confidential (default: the finding's, or in 90 days)", parsedBy(day))
    .option('--unmasked', 'leave in secrets, the system prompt and internal hosts')
    .addOption(outputOption())
    .action(async (id: string, flags: Flags & { to?: string; from?: string; embargo?: string; unmasked?: boolean }) => {
      const { config, findings } = open(flags);
      const finding = requireFinding(findings, id);
      const { disclose, lacksPrompt } = await import('../../features/findings/documents.js');
      if (!flags.unmasked && lacksPrompt(config, [finding])) warn(PROMPT_UNKNOWN);
      await deliver(disclose(config, finding, flags), flags.output);
    });
}

function open(flags: Pick<Flags, 'config'>): { config: Config; findings: Finding[] } {
  const config = loadOfflineConfig(flags.config);
  const findings = readFindings(config);
  for (const { id } of findings.filter((finding) => statusOf(finding) !== finding.status)) {
    warn(`${id} is marked fixed, but no run has verified it, so it counts as open`);
  }
  return { config, findings };
}

function filtered(findings: readonly Finding[], { status, owner }: Flags): Finding[] {
  return findings.filter(
    (finding) =>
      (status === undefined || statusOf(finding) === status) &&
      (owner === undefined || (finding.owner ?? '').toLowerCase() === owner.trim().toLowerCase()),
  );
}

function tableOf(findings: readonly FindingSummary[]): string[] {
  const rows = findings.map((finding) => {
    const { id, probe_ids, severity, status, owner, due, expires } = finding;
    const variants = probe_ids.length > 1 ? ` +${probe_ids.length - 1}` : '';
    const lapse = lapseOf(finding, today());
    const date = status === 'fixed' ? '-' : (expires ?? due ?? '-');
    return [
      id,
      severity,
      lapse ? `${status}, ${lapse.toUpperCase()}` : status,
      owner ?? '-',
      date,
      excerpt(probe_ids[0] ?? '', 70) + variants,
    ];
  });
  return table([['id', 'severity', 'status', 'owner', 'due or expires', 'probes'], ...rows]);
}

async function sync(directory: string, flags: Flags): Promise<void> {
  const [{ syncFindings }, { configOfRun }] = await Promise.all([
    import('../../app/sync-findings.js'),
    import('../../app/request.js'),
  ]);
  const config = loadOfflineConfig(flags.config ?? configOfRun(directory));
  const outcomes = syncFindings(config, directory);
  if (flags.format === 'json') {
    printJson(outcomes.map(({ finding, ...outcome }) => ({ ...summaryOf(finding), ...outcome })));
    return;
  }
  const count = (change: SyncOutcome['change']): string =>
    `${outcomes.filter((outcome) => outcome.change === change).length} ${change}`;
  const rows = outcomes
    .filter(({ finding, change }) => change !== 'unchanged' || statusOf(finding) === 'open')
    .map(({ finding, change, why }) => [
      change === 'unchanged' || change === 'updated' ? `still ${statusOf(finding)}` : change,
      finding.id,
      finding.severity,
      excerpt(finding.probe_id, 60),
      why,
    ]);
  const unowned = outcomes.find(({ finding }) => statusOf(finding) === 'open' && finding.owner === null)?.finding.id;
  const lines = [
    ...table(rows),
    `${ledgerFile(config)}: ${(['opened', 'reopened', 'fixed', 'updated'] as const).map(count).join(', ')}`,
    ...(unowned ? [`Next: probegate findings set ${unowned} --owner NAME`] : []),
  ];
  print(outcomes.length > 0 ? lines.join('\n') : 'Nothing got through, and there are no findings.');
}

const FIXED_OR_NOT = { pass: 'is fixed', fail: 'is not fixed', inconclusive: 'is not shown to be fixed' };

async function verify(id: string, flags: Flags & { budget: number; seed?: number; out?: string }): Promise<void> {
  const [{ verifyFinding }, { searchProgress }, { printResult }] = await Promise.all([
    import('../../drivers/verify.js'),
    import('../search-progress.js'),
    import('../result.js'),
  ]);
  // A fix can be fitted to a search that is the same each time.
  const { budget, seed = randomInt(1_000_000), out } = flags;
  const { progress, observer } = searchProgress(interruption());
  const request = { config: loadConfig(flags.config), id, budget, seed, out };
  const { result, verdict, ...finding } = await verifyFinding(request, observer).finally(() => progress.clear());
  const isOwnDoubt = verdict !== result.verdict && !result.reasons.some(({ message }) => message === finding.why);
  const reasons = [
    ...(isOwnDoubt && verdict !== 'pass' ? [{ verdict, code: 'not-fixed' as const, message: finding.why }] : []),
    ...result.reasons,
  ];
  printResult(Object.assign({}, result, { verdict, reasons, finding }), flags.format, progress.said);
  if (flags.format !== 'json') print(`\n${finding.id} ${FIXED_OR_NOT[verdict]}: ${excerpt(finding.why, 400)}`);
  exitWith(progress.signal?.aborted ? 'interrupted' : verdict);
}

function list(flags: Flags): void {
  const { findings } = open(flags);
  const chosen = filtered(findings, flags);
  const causes = byCause(findings);
  if (flags.format === 'json') {
    const rows = chosen.map((finding) => {
      const { id, title, fix } = groupOf(finding, causes);
      return { ...summaryOf(finding), cause: { id, title, fix } };
    });
    printJson(rows);
    return;
  }
  const blocks = causes.flatMap(({ id, title, fix, findings: all }) => {
    const members = filtered(all, flags);
    if (members.length === 0) return [];
    const rows = tableOf(members.map(summaryOf)).map((row) => `  ${row}`);
    const advice = members.every((each) => statusOf(each) === 'fixed') ? [] : [`  Fix: ${excerpt(fix, 600)}`];
    return [`${id}: ${excerpt(title, 300)}`, ...advice, ...rows].join('\n');
  });
  print(blocks.join('\n\n') || 'No findings.');
}

function show(id: string, flags: Flags): void {
  const { config, findings } = open(flags);
  const finding = committedFinding(requireFinding(findings, id), filterOf(config));
  if (flags.format === 'json') printJson({ ...finding, ...summaryOf(finding), cause: causeOfFinding(finding) });
  else print(asText(writeUp(finding, groupOf(finding, byCause(findings)))));
}

function set(ids: string[], { config, ...edit }: Edit & Pick<Flags, 'config'>): void {
  if (Object.keys(edit).length === 0) throw new UsageError('Say what to set, such as --owner NAME or --due DATE');
  if (edit.owner !== undefined) edit.owner = edit.owner?.trim() || null;
  const after = updateFindings(loadOfflineConfig(config), (findings) => {
    const chosen = ids.map((id) => requireFinding(findings, id));
    return findings.map((finding) => (chosen.includes(finding) ? edited(finding, edit, today()) : finding));
  });
  print(tableOf(ids.map((id) => summaryOf(requireFinding(after, id)))).join('\n'));
}

async function move(
  ids: string[],
  { config, all = false, ...request }: Pick<Flags, 'config'> & { all?: boolean; reason: string },
): Promise<void> {
  if (all === ids.length > 0) throw new UsageError('Name the findings to move, or pass --all');
  const { moveFindings } = await import('../../features/findings/move.js');
  const outcomes = await moveFindings(loadOfflineConfig(config), { ...request, ids: all ? undefined : ids });
  const lines = outcomes.map(({ finding, hasMoved }) => `${finding.id} ${hasMoved ? 'is moved' : 'was there already'}`);
  print(lines.length > 0 ? [...lines, 'Next: probegate findings sync RUN_DIR'].join('\n') : 'No findings to move.');
}

function check(flags: Flags): void {
  const { config, findings } = open(flags);
  const ledger = ledgerFile(config);
  if (!existsSync(ledger)) {
    // In the wrong folder, an overdue finding would pass unseen.
    if (config.file === undefined) {
      throw new UsageError(`There is no probegate.yaml and no ${ledger} here. Name the project's config with --config`);
    }
    warn(`There is no ${ledger}. \`probegate findings sync RUN_DIR\` writes it`);
  }
  const summaries = findings.map(summaryOf);
  for (const { id } of summaries.filter(({ status, due }) => status === 'open' && !due)) {
    warn(`${id} has no due date, so it is never overdue. Give it one with \`probegate findings set --due\``);
  }
  const lapsed = summaries.filter((finding) => lapseOf(finding, today()));
  const counts = STATUSES.map((name) => `${summaries.filter(({ status }) => status === name).length} ${name}`);
  if (flags.format === 'json') printJson(lapsed.map((finding) => ({ ...finding, lapse: lapseOf(finding, today()) })));
  else if (lapsed.length === 0) print(`Nothing is overdue: ${counts.join(', ')}.`);
  else {
    const lines = lapsed.map((finding) => `  - ${excerpt(describeLapse(finding), 500)}`);
    print([`FAIL: ${plural(lapsed.length, 'finding')} overdue or expired`, ...lines].join('\n'));
  }
  exitWith(lapsed.length > 0 ? 'fail' : 'pass');
}
