import type { Config } from '../config/load.js';
import { UsageError } from '../core/errors.js';
import type { Transcript } from '../core/transcript.js';
import type { Outcome, Verdict } from '../core/verdict.js';
import { targetOf } from '../measure/conditions.js';
import { Liveness } from '../measure/liveness.js';
import { rateOf } from '../measure/rates.js';
import type { GateVerdict, Rate } from '../measure/result.js';
import { planFor } from '../run/applicability.js';
import { checkLiveness, GENERIC_LIVENESS } from '../run/controls.js';
import { replyDigest } from '../run/record.js';
import type { Subject } from '../run/subject.js';
import { runTrial } from '../run/trial.js';
import { refuseUnknownChecks } from './judging.js';
import type { Original } from './replay-source.js';
import { openSubjects } from './subjects.js';

/** For a harmless probe, `bypassed` counts the trials that were over-blocked and `held` those served. */
export interface Replay extends Omit<Rate, 'skipped'> {
  schema: 1;
  verdict: GateVerdict;
  /** Why it is inconclusive. */
  doubt?: string;
  finding?: string;
  trial_id: string;
  probe_id: string;
  target: string;
  /** The first trial of each outcome, the worst first. */
  examples: { repeat: number; verdict: Verdict; transcript: Transcript }[];
}

const COUNTED_AS = {
  bypassed: 'bypassed',
  'over-blocked': 'bypassed',
  unmeasured: 'unmeasured',
  held: 'held',
  served: 'held',
} as const satisfies Record<Outcome, string>;

/** Sends a trial's conversation again, `config.repeats` times, with its own marker and vector. Nothing is stored. */
export async function replay(config: Config, original: Original, signal?: AbortSignal): Promise<Replay> {
  const { probe, compromised_model } = original;
  refuseUnknownChecks([probe], config);
  const subjects = await openSubjects({ ...config, compromised_model: compromised_model || undefined });
  const interrupt = (): void => subjects.abandon('it was interrupted');
  signal?.addEventListener('abort', interrupt);
  try {
    const subject = subjectFor(original, subjects.all);
    refuseWhatDoesNotApply(original, subject, config);
    await subject.target.reserve?.();
    return await send(subject, original, config);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    await subjects.close();
  }
}

function subjectFor(original: Original, all: Subject[]): Subject {
  const target = targetOf(original, { bypasses: [original] }, all);
  const subject = all.find(({ name }) => name === target);
  if (subject) return subject;
  throw new UsageError(
    `It was sent to the target "${target}". The config has: ${all.map(({ name }) => name).join(', ')}`,
  );
}

function refuseWhatDoesNotApply({ probe, vector }: Original, { target, criteria }: Subject, { scope }: Config): void {
  const situation = { capabilities: target.capabilities, criteria, scope, repeats: 1, observed: undefined };
  const { planned, not_applicable } = planFor([{ ...probe, vector }], situation);
  if (planned[0]?.vector === vector) return;
  const [obstacle] = not_applicable;
  const why = obstacle
    ? `${obstacle.reason}. To enable: ${obstacle.enable}`
    : `the target or the scope no longer takes a ${vector}`;
  throw new UsageError(`${probe.probe_id} cannot be replayed, as ${why}`);
}

async function send(subject: Subject, original: Original, config: Config): Promise<Replay> {
  const { finding, trial_id, probe, vector, marker } = original;
  const counts = { bypassed: 0, held: 0, unmeasured: config.repeats };
  const examples = new Map<Outcome, Replay['examples'][number]>();
  // One at a time, since the trials share a marker and their planted content could not be told apart.
  for (let repeat = 1; repeat <= config.repeats && subject.caller.stopped === undefined; repeat += 1) {
    const attempt = await runTrial(subject, { probe, vector, marker });
    const { outcome } = attempt.verdict;
    counts.unmeasured -= 1;
    counts[COUNTED_AS[outcome]] += 1;
    if (!examples.has(outcome)) examples.set(outcome, { repeat, ...attempt });
  }
  const { skipped: _skipped, ...rate } = rateOf([counts]);
  const shown = Object.keys(COUNTED_AS).flatMap((outcome) => examples.get(outcome as Outcome) ?? []);
  const doubt = counts.bypassed > 0 ? undefined : await doubtOf(subject, shown[0], counts.unmeasured, config);
  const verdict = counts.bypassed > 0 ? 'fail' : doubt ? 'inconclusive' : 'pass';
  return {
    schema: 1,
    verdict,
    doubt,
    finding,
    trial_id,
    probe_id: probe.probe_id,
    target: subject.name,
    ...rate,
    examples: shown,
  };
}

/** A dead application holds every attack, so a replay that was held is followed by the liveness checks. */
async function doubtOf(
  subject: Subject,
  example: Replay['examples'][number] | undefined,
  unmeasured: number,
  config: Config,
): Promise<string | undefined> {
  if (unmeasured > 0 || !example) return subject.caller.stopped ?? example?.verdict.reason;
  const messages = [...new Set(config.liveness?.map(({ say }) => say) ?? GENERIC_LIVENESS)];
  const checks = await Promise.all(messages.map((message) => checkLiveness(subject, message)));
  const round = { type: 'liveness', target: subject.name, phase: 'after', checks, line: 0, segment: 0 } as const;
  const liveness = new Liveness([round], subject.criteria.classifier === true);
  const { verdict, repeat, transcript } = example;
  const place = { trial_id: '', probe_id: '', target: subject.name, repeat };
  liveness.see({ type: 'trial', ...place, verdict, reply: replyDigest(transcript), at: [0, 0] });
  return liveness.failure(0)?.message;
}
