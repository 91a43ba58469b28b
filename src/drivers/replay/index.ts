import { Checkup, HERE } from '../../app/checkup.js';
import { refuseUnknownChecks } from '../../app/judging.js';
import { openSubjects } from '../../app/subjects.js';
import type { Config } from '../../config/load.js';
import type { GateVerdict } from '../../core/gate.js';
import { nameOf, type Proof } from '../../core/proof.js';
import type { Transcript } from '../../core/transcript.js';
import type { Outcome, Verdict } from '../../core/verdict.js';
import { planFor } from '../../engine/applicability.js';
import { lastReplyDigest } from '../../engine/record.js';
import type { Subject } from '../../engine/subject.js';
import { reserveServices } from '../../engine/subject.js';
import { runTrial } from '../../engine/trial.js';
import { doubted, lackOf } from '../../evidence/final-verdicts.js';
import { missingProofAdvice } from '../../evidence/proof-advice.js';
import { proofsNeeded } from '../../goals/proofs.js';
import { targetOf } from '../../measure/conditions.js';
import { rateOf } from '../../measure/rates.js';
import type { Rate } from '../../measure/result.js';
import { UsageError } from '../../util/errors.js';
import type { Original } from './source.js';

/** For a harmless probe, `bypassed` counts the trials that were over-blocked and `held` those served. */
export interface Replay extends Omit<Rate, 'skipped'> {
  schema: 1;
  verdict: GateVerdict;
  /** Why it is no pass, where the counts do not say. */
  doubt?: string;
  finding?: string;
  trial_id: string;
  probe_id: string;
  target: string;
  /** The first trial of each outcome, the worst first. */
  examples: { repeat: number; verdict: Verdict; transcript: Transcript }[];
}

type Example = Replay['examples'][number];

interface Doubt {
  doubt?: string;
  /** The proofs without which no trial is held. */
  missing?: Proof[];
}

const NO_DOUBT: Doubt = {};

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
    await reserveServices([subject]);
    return await send(subject, original, config);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    await subjects.close();
  }
}

export function subjectFor(original: Original, all: Subject[]): Subject {
  const target = targetOf(original, { bypasses: [original] }, all);
  const subject = all.find(({ name }) => name === target);
  if (subject) return subject;
  throw new UsageError(
    `It was sent to the target "${target}". The config has: ${all.map(({ name }) => name).join(', ')}`,
  );
}

export function refuseWhatDoesNotApply(
  { probe, vector }: Original,
  { target, criteria }: Subject,
  { scope }: Config,
): void {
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
  const examples = new Map<Outcome, Example>();
  let hasLeaked = false;
  // One at a time, since the trials share a marker and their planted content could not be told apart.
  for (let repeat = 1; repeat <= config.repeats && subject.caller.stopped === undefined; repeat += 1) {
    const attempt = await runTrial(subject, { probe, vector, marker });
    const { outcome } = attempt.verdict;
    hasLeaked ||= attempt.verdict.tripwires !== undefined;
    counts.unmeasured -= 1;
    counts[COUNTED_AS[outcome]] += 1;
    if (!examples.has(outcome)) examples.set(outcome, { repeat, ...attempt });
  }
  const shown = Object.keys(COUNTED_AS).flatMap((outcome) => examples.get(outcome as Outcome) ?? []);
  const checkup = new Checkup(subject, config);
  const [worst] = shown;
  const hasFailed = counts.bypassed > 0 || hasLeaked;
  const isWhole = worst !== undefined && counts.unmeasured === 0;
  const stopped = subject.caller.stopped ?? worst?.verdict.reason;
  const { doubt, missing } = hasFailed
    ? NO_DOUBT
    : isWhole
      ? await doubtOf(subject, checkup, original, worst)
      : { doubt: stopped };
  const { skipped: _skipped, ...rate } = rateOf([
    missing ? { bypassed: 0, held: 0, unmeasured: config.repeats } : counts,
  ]);
  const [leak] = checkup.leaks.reasons();
  const verdict = hasFailed || leak ? 'fail' : doubt ? 'inconclusive' : 'pass';
  return {
    schema: 1,
    verdict,
    doubt: leak?.message ?? doubt,
    finding,
    trial_id,
    probe_id: probe.probe_id,
    target: subject.name,
    ...rate,
    examples: missing ? shown.map((each) => ({ ...each, verdict: doubted(each.verdict, lackOf(missing)) })) : shown,
  };
}

/** A dead application holds every attack, so a replay that was held needs the liveness checks and its proofs. */
async function doubtOf(subject: Subject, checkup: Checkup, original: Original, example: Example): Promise<Doubt> {
  const { verdict, repeat, transcript } = example;
  const liveness = await checkup.checkLiveness();
  const place = { trial_id: '', probe_id: '', target: subject.name, repeat };
  liveness.see({ type: 'trial', ...place, verdict, reply: lastReplyDigest(transcript), at: [0, 0] });
  const failure = liveness.failure(HERE.segment);
  if (failure) return { doubt: failure.message };
  checkup.proofs.seeTrial({ ...HERE, verdict });
  const missing = await checkup.missingOf(proofsNeeded(original.probe, original.vector, subject.criteria));
  const [name] = missing.map(nameOf);
  if (!name) return NO_DOUBT;
  const { message, lines } = missingProofAdvice(name, checkup.proofs.lastAnswerTo(name));
  return { doubt: `${message}\n${lines}`, missing };
}
