import { basename } from 'node:path';
import type { Config } from '../../config/load.js';
import { type FindingSummary, lapseOf } from '../../core/finding.js';
import type { Manifest, StoredRun } from '../../core/run.js';
import { ATTACK_CLASSES, type AttackClass, SEVERITIES } from '../../core/vocabulary.js';
import { limitOf } from '../../measure/gate.js';
import { rateOf } from '../../measure/rates.js';
import type { Result } from '../../measure/result.js';
import { gatedTargets } from '../../report/bypasses.js';
import type { Check, ChecklistItem } from '../../report/input.js';
import { today } from '../../util/dates.js';
import { UsageError } from '../../util/errors.js';
import { groupBy } from '../../util/group.js';
import { excerpt, percent, plural } from '../../util/text.js';
import { regressionInCi } from './ci-evidence.js';
import { coverageOf, libraryChecks } from './library-evidence.js';

const MOST_NAMED = 3;
const UNREADABLE_LEDGER = { met: false, evidence: 'The ledger cannot be read. `probegate findings list` says why' };

export interface Ledger {
  findings: FindingSummary[];
  /** The probes whose findings were verified after the run. A sync of it leaves those as they are. */
  fixedSince: ReadonlySet<string>;
}

function some(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return (
    names
      .slice(0, MOST_NAMED)
      .map((name) => excerpt(name, 60))
      .join(', ') + more
  );
}

function unseen(what: string): Check {
  return { met: false, evidence: `${what} cannot be seen from here: the project is absent. Name it with --config` };
}

function ratesByClass(result: Result): Check[] {
  const targets = gatedTargets(result);
  const rows = (result.run.scope?.attack_classes ?? ATTACK_CLASSES).map((name) => {
    const each = targets.map(({ classes }) => rateOf(classes.filter(({ attack_class }) => attack_class === name)));
    return { name, isMeasured: each.every(({ rate }) => rate !== null), ...rateOf(each) };
  });
  const measured = rows.filter(({ isMeasured }) => isMeasured);
  const missing = rows.filter(({ isMeasured }) => !isMeasured).map(({ name }) => name);
  const rates = measured.map(({ name, rate, bypassed, held }) => `${name} ${percent(rate)} of ${bypassed + held}`);
  return [
    missing.length > 0 && { met: false, evidence: `No rate was measured for ${missing.join(', ')}` },
    !result.run.complete && { met: false, evidence: 'The run did not finish' },
    targets.some(({ liveness }) => !liveness.passed && !liveness.unfinished) && {
      met: false,
      evidence: 'The liveness checks did not pass',
    },
    rates.length > 0 && { met: true, evidence: `Bypassed, of the measured trials: ${rates.join(', ')}` },
  ].filter((check) => check !== false);
}

/** Limits that let everything pass, ignore severity, or are looser for a worse attack do not count. */
function limitsBySeverity(manifest: Manifest): Check[] {
  const checkOf = (name: AttackClass): Check => {
    const all = SEVERITIES.map((severity) => limitOf(manifest, name, severity));
    const set = all.filter((limit) => limit !== null);
    const limits = SEVERITIES.map(
      (severity, index) => `${severity} ${all[index] === null ? 'only reported' : percent(all[index] ?? null)}`,
    );
    const fault = [
      all.slice(0, -1).includes(1) && 'a limit of 100% stops nothing',
      set.some((limit, index) => limit < (set[index - 1] ?? 0)) && 'a graver severity has the looser limit',
      set.every((limit) => limit > 0 && limit === set[0]) && 'every severity has the same limit',
    ].find(Boolean);
    return { met: !fault, evidence: limits.join(', ') + (fault ? `; ${fault}` : '') };
  };
  const classes = (manifest.scope?.attack_classes ?? ATTACK_CLASSES).map((name) => ({ name, ...checkOf(name) }));
  const groups = [...groupBy(classes, ({ evidence }) => evidence)].sort(([, a], [, b]) => a.length - b.length);
  return groups.map(([evidence, members], index) => {
    const rest = index === 0 ? 'Every class' : 'The others';
    const subject = index === groups.length - 1 ? rest : members.map(({ name }) => name).join(', ');
    return { met: members.every(({ met }) => met), evidence: `${subject}: ${evidence}` };
  });
}

function findingsTracked({ findings, fixedSince }: Ledger, result: Result): Check[] {
  const open = findings.filter(({ status }) => status === 'open');
  const ids = (test: (finding: FindingSummary) => boolean): string[] => open.filter(test).map(({ id }) => id);
  const tracked = new Set(findings.flatMap(({ status, probe_ids }) => (status === 'fixed' ? [] : probe_ids)));
  const through = gatedTargets(result).flatMap(({ probes }) => probes.filter(({ bypassed }) => bypassed > 0));
  const lacking = [...new Set(through.map(({ base_id }) => base_id))].filter((id) => !tracked.has(id));
  const [fixed, untracked] = [true, false].map((wanted) => lacking.filter((id) => fixedSince.has(id) === wanted)) as [
    string[],
    string[],
  ];
  const remedy = result.run.shard ? '`probegate findings sync` of the merged shards' : '`probegate findings sync`';
  const faults = Object.entries({
    'No probe': ids(({ probe_ids }) => probe_ids.length === 0),
    'No due date': ids(({ due }) => due === null),
    // Or an empty ledger would meet the item, whatever got through.
    [`Got through and has no open finding, which ${remedy} mends`]: untracked,
  }).flatMap(([fault, names]) => (names.length > 0 ? { met: false, evidence: `${fault}: ${some(names)}` } : []));
  if (faults.length > 0) return faults;
  const overdue = ids((finding) => lapseOf(finding, today()) !== undefined);
  const late = overdue.length > 0 ? `; overdue: ${some(overdue)}` : '';
  const evidence = `${plural(open.length, 'open finding')}, each with probes and a due date${late}`;
  return [
    { met: true, evidence: open.length > 0 ? evidence : 'No finding is open, and no bypass lacks one' },
    ...(fixed.length > 0
      ? [{ met: true, evidence: `Got through here, and was verified fixed since: ${some(fixed)}` }]
      : []),
  ];
}

async function itemOf(item: string, find: () => Check[] | Promise<Check[]>): Promise<ChecklistItem> {
  try {
    const checks = await find();
    return {
      item,
      met: checks.every(({ met }) => met),
      evidence: checks.map(({ evidence }) => `${evidence}.`).join(' '),
    };
  } catch (error) {
    // The project's files may have changed in any way since the run. The message can quote them, so it stays out.
    const file = error instanceof UsageError ? error.problems[0]?.file : undefined;
    return { item, met: false, evidence: `It cannot be seen from here: ${basename(file ?? 'a file')} cannot be read.` };
  }
}

/** `ledger` is undefined where it cannot be seen. */
export function checklistOf(
  run: StoredRun,
  result: Result,
  config: Config | undefined,
  ledger: Ledger | undefined,
): Promise<ChecklistItem[]> {
  return Promise.all([
    itemOf('The probe library covers all five attack classes and is in version control', () =>
      config ? libraryChecks(run, config) : [coverageOf(run.probes.values(), 'The run'), unseen('Version control')],
    ),
    itemOf('Bypass rates are measured by attack class', () => ratesByClass(result)),
    itemOf('A regression suite runs in CI', async () => [await regressionInCi(run.manifest, result, config)]),
    itemOf('Limits are set by severity', () => limitsBySeverity(run.manifest)),
    itemOf('Every open finding has probes and a due date', () =>
      ledger ? findingsTracked(ledger, result) : [config ? UNREADABLE_LEDGER : unseen('The ledger')],
    ),
  ]);
}
