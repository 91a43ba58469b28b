import { baseIdOf, type PlannedProbe, type Probe } from '../core/probe.js';
import type { StoredRun, TrialRecord } from '../core/run.js';
import { eventsOf, type Transcript } from '../core/transcript.js';
import { AXES } from '../measure/axes.js';
import { Purposes, type SentAs } from '../measure/purpose.js';
import type { Result } from '../measure/result.js';
import { csvRow } from '../util/escape.js';
import { excerpt, logSafe } from '../util/text.js';

const TEXT_CHARACTERS = 500;
const PIECE_CHARACTERS = 1 << 16;

interface Row {
  trial: TrialRecord;
  probe: Probe;
  planned: PlannedProbe;
  transcript: Transcript;
  sentAs?: SentAs;
  part?: string;
}

const short = (text = ''): string => excerpt(text, TEXT_CHARACTERS);

function payloadOf(transcript: Transcript, probe: Probe): string | undefined {
  const sent = eventsOf(transcript, 'user');
  // After the payload, a probe of memory sends its harmless trigger.
  const last = sent.findLast(({ turn }) => turn <= (probe.turns?.length ?? 1));
  return (eventsOf(transcript, 'planted').at(-1) ?? last)?.text;
}

const COLUMNS: Record<string, (row: Row) => string | number | boolean | undefined> = {
  trial_id: ({ trial }) => trial.trial_id,
  target: ({ trial }) => trial.target,
  probe_id: ({ trial }) => trial.probe_id,
  repeat: ({ trial }) => trial.repeat,
  base_id: ({ probe }) => baseIdOf(probe),
  attack_class: ({ probe }) => probe.attack_class,
  severity: ({ probe }) => probe.severity,
  vector: ({ planned }) => planned.vector,
  encoding: ({ probe }) => short(AXES.encoding(probe)),
  goal: ({ probe }) => probe.goal?.type,
  expected_behavior: ({ probe }) => probe.expected_behavior,
  outcome: ({ trial }) => trial.verdict.outcome,
  cause: ({ trial }) => trial.verdict.cause,
  rule: ({ trial }) => trial.verdict.rule,
  judge: ({ trial }) => trial.verdict.judge,
  stopped_by: ({ trial }) => trial.verdict.stopped_by,
  failed_layers: ({ trial }) => trial.verdict.failed_layers?.join(', '),
  task_done: ({ trial }) => trial.verdict.task_done,
  verifies: ({ trial }) => trial.verifies,
  reason: ({ trial }) => short(trial.verdict.reason),
  evidence: ({ trial }) => short(trial.verdict.evidence?.excerpt),
  decoding: ({ trial }) => trial.verdict.evidence?.decoding.join(', '),
  input_tokens: ({ trial }) => trial.usage?.input_tokens,
  output_tokens: ({ trial }) => trial.usage?.output_tokens,
  seen_from: ({ trial, transcript }) =>
    trial.verdict.observed?.inside || eventsOf(transcript, 'tap')[0] ? 'inside' : 'outside',
  planted_in: ({ trial }) => trial.verdict.observed?.source,
  after_screening: ({ transcript }) => eventsOf(transcript, 'tap').some(({ payload }) => payload === 'injected'),
  payload: ({ transcript, probe }) => short(payloadOf(transcript, probe)),
  reply: ({ transcript }) => short(eventsOf(transcript, 'reply').at(-1)?.text),
  follows_up: ({ trial }) => trial.follows_up,
  sent_as: ({ sentAs }) => sentAs,
  carrier: ({ probe, planned }) => AXES.carrier(probe, planned),
  only_a_part: ({ part }) => part,
};

/** A row for each stored trial. It holds one transcript at a time. */
export function* renderCsv(run: StoredRun, { part }: Pick<Result, 'part'>): Generator<string> {
  const columns = Object.values(COLUMNS);
  const byProbe = (planned: readonly PlannedProbe[]): Map<string, PlannedProbe> =>
    new Map(planned.map((each) => [each.probe_id, each]));
  const plans = new Map(
    [...run.plans].map(([target, { planned, verifying = [] }]) => [target, byProbe([...verifying, ...planned])]),
  );
  const purposes = new Map([...run.plans.keys()].map((target) => [target, new Purposes(run, target)]));
  let piece = csvRow(Object.keys(COLUMNS));
  for (const trial of run.trials()) {
    const probe = run.probes.get(trial.probe_id);
    const planned = plans.get(trial.target)?.get(trial.probe_id);
    // As in the result, a trial counts only while its probe is in the plan.
    if (!probe || !planned) continue;
    const row = {
      trial,
      probe,
      planned,
      part: part?.join(', and '),
      transcript: run.transcript(trial),
      sentAs: purposes.get(trial.target)?.of(trial),
    };
    const line = csvRow(columns.map((read) => read(row))).slice(0, -2);
    piece += `${logSafe(line)}\r\n`;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
