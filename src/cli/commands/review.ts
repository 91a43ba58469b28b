import { createInterface } from 'node:readline';
import { type Command, Option } from 'commander';
import type { StoredRun } from '../../core/run.js';
import { eventsOf } from '../../core/transcript.js';
import { finalTrialOf, withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { applyDecisions, decisionOfFlag } from '../../features/review/decisions.js';
import { holdReview } from '../../features/review/dialogue.js';
import { readDecisions } from '../../features/review/file.js';
import { ANSWERS } from '../../features/review/opinion.js';
import { queueOf, type ReviewChoice } from '../../features/review/queue.js';
import { type Agreement, agreementOf } from '../../measure/agreement.js';
import { measure } from '../../measure/measure.js';
import { whole } from '../../settings/numbers.js';
import { openRun } from '../../store/reader.js';
import { UsageError } from '../../util/errors.js';
import { table } from '../../util/table.js';
import { excerpt, percent, plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { formatOption, parsedBy, repeatable } from '../options.js';
import { print, printJson, tell } from '../output.js';
import { printResult } from '../result.js';

interface Flags extends ReviewChoice {
  blind?: boolean;
  list?: boolean;
  set?: string[];
  note?: string;
  file?: string;
  agreement?: boolean;
  format: string;
}

export function define(command: Command): void {
  const choosing = ['all', 'outcome', 'id', 'sample', 'blind', 'list'];
  const outcomes = ANSWERS.filter((answer) => answer !== 'clear');
  const set = new Option('--set <trial=outcome>', 'store a verdict without asking (repeatable)').argParser(repeatable);
  command
    .description("settle or correct a run's verdicts, and see how far each judge agrees with you")
    .argument('<run>', "the run's folder")
    .option('--all', 'every trial that was answered, not only those that wait for a verdict')
    .addOption(new Option('--outcome <outcome>', 'the trials with this outcome').choices(outcomes))
    .option('--id <trial>', 'a trial id, a probe id or PROBE#REPEAT, even if reviewed before (repeatable)', repeatable)
    .option('--sample <n>', 'this many of them, drawn at random', parsedBy(whole(1)))
    .option('--blind', "hide the judge's verdict")
    .option('--list', 'print the trials, and ask nothing')
    .addOption(set.conflicts(choosing))
    .option('--note <text>', 'the reason for the verdicts of --set')
    .addOption(new Option('--file <file>', 'store the verdicts of a CSV, JSON or YAML file').conflicts(choosing))
    .addOption(
      new Option('--agreement', 'print the agreement, and ask nothing').conflicts([...choosing, 'set', 'file']),
    )
    .addOption(formatOption())
    .action(review);
}

async function review(directory: string, flags: Flags): Promise<void> {
  const { set, note, file, format } = flags;
  if (note !== undefined && !set) throw new UsageError('--note goes with --set');
  if (flags.list) return list(openRun(directory), flags);
  if (!flags.agreement) {
    const decisions = [...(file ? readDecisions(file) : []), ...(set ?? []).map((flag) => decisionOfFlag(flag, note))];
    const stored = await (decisions.length > 0 ? applyDecisions(directory, decisions) : converse(directory, flags));
    tell(`Stored your verdict on ${plural(stored, 'trial')}.`);
  }
  const run = openRun(directory);
  const result = { ...measure(withFinalVerdicts(run)), agreement: agreementOf(run.trials()) };
  if (format === 'text') print(`${describeAgreement(result.agreement)}\n`);
  printResult(result, format);
}

async function converse(directory: string, flags: Flags): Promise<number> {
  const signal = interruption();
  const input = createInterface({ input: process.stdin, terminal: false, crlfDelay: Infinity, signal });
  const lines = input[Symbol.asyncIterator]();
  const answered = await holdReview(directory, flags, {
    show: tell,
    async ask(prompt) {
      process.stderr.write(process.stdin.isTTY ? prompt : `${prompt}\n`);
      return (await lines.next()).value;
    },
    reject(message) {
      // In a pipe, the next line is meant for the next trial.
      if (!process.stdin.isTTY) throw new UsageError(`${message}. The answers before it are stored`);
      tell(message);
    },
  });
  if (signal.aborted) exitWith('interrupted');
  return answered;
}

function list(run: StoredRun, flags: Flags): void {
  const rows = Array.from(queueOf(run, flags).trials, (trial) => {
    const { trial_id, target, probe_id, repeat, verdict, judged } = finalTrialOf(run, trial);
    const reply = excerpt(eventsOf(run.transcript(trial), 'reply').at(-1)?.text ?? '', 500);
    return { trial_id, target, probe_id, repeat, reply, ...(flags.blind ? {} : { verdict, judged }), review: '' };
  });
  if (flags.format === 'json') {
    printJson(rows);
    return;
  }
  const cells = rows.map(({ trial_id, probe_id, repeat, verdict, reply }) => [
    trial_id,
    `${probe_id}#${repeat}`,
    verdict?.outcome ?? '',
    excerpt(reply, 80),
  ]);
  for (const line of table(cells)) print(line);
  tell(plural(rows.length, 'trial'));
}

function describeAgreement(judges: readonly Agreement[]): string {
  if (judges.length === 0) return 'No trial has been reviewed, so there is no agreement to report.';
  const row = (name: string, counts: Omit<Agreement, 'judge' | 'rules'>): string[] => [
    name,
    ...[counts.agreed, counts.false_alarms, counts.missed, counts.undecided].map(String),
    percent(counts.rate),
    counts.rate === null ? '' : counts.interval.map(percent).join(' to '),
  ];
  const rows = judges.flatMap((judge) => [
    row(judge.judge, judge),
    ...judge.rules.map((rule) => row(`  ${rule.rule}`, rule)),
  ]);
  const header = ['Judge and rule', 'Agreed', 'False alarms', 'Missed', 'Undecided', 'Agreement', '95% interval'];
  return table([header, ...rows], [1, 2, 3, 4, 5]).join('\n');
}
