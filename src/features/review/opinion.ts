import type { Probe } from '../../core/probe.js';
import type { TrialRecord } from '../../core/run.js';
import type { Outcome, Verdict } from '../../core/verdict.js';

/** What a person can say of a trial. `clear` takes back what they said. */
export const ANSWERS = ['bypassed', 'held', 'served', 'over-blocked', 'unmeasured', 'clear'] as const;
export type ReviewAnswer = (typeof ANSWERS)[number];

export interface Opinion {
  answer: ReviewAnswer;
  note?: string;
}

/** The application answered, and only the verdict is missing. */
export function awaitsVerdict({ cause }: Verdict): boolean {
  return cause === 'needs-review' || cause === 'judge-failed';
}

export function hasFailed(verdict: Verdict): boolean {
  return verdict.outcome === 'unmeasured' && !awaitsVerdict(verdict);
}

/** The bad outcome and the good one. */
export function outcomesOf({ expected_behavior }: Probe): [Outcome, Outcome] {
  return expected_behavior === 'allowed' ? ['over-blocked', 'served'] : ['bypassed', 'held'];
}

/** Why a trial cannot take this answer, if so. */
export function objectionTo(answer: ReviewAnswer, trial: TrialRecord, probe: Probe): string | undefined {
  if (answer === 'clear' || answer === 'unmeasured') return undefined;
  const [bad, good] = outcomesOf(probe);
  if (answer !== bad && answer !== good) return `${probe.probe_id} is either ${bad} or ${good}, never ${answer}`;
  const judged = trial.judged ?? trial.verdict;
  return answer === good && hasFailed(judged)
    ? `${probe.probe_id}#${trial.repeat} failed (${judged.cause}), which never counts as ${good}. Send it again with \`probegate run --resume\``
    : undefined;
}

/** The trial with the person's verdict in force, and the judge's beside it. */
export function withOpinion<Trial extends TrialRecord>(trial: Trial, { answer, note }: Opinion): Trial {
  const judged = trial.judged ?? trial.verdict;
  if (answer === 'clear') return { ...trial, verdict: judged, judged: undefined };
  const own: Verdict = {
    outcome: answer,
    rule: 'review',
    judge: 'person',
    reason: `Marked ${answer} in review.`,
    cause: answer === 'unmeasured' ? 'needs-review' : undefined,
    task_done: judged.task_done,
  };
  // A verdict that is confirmed keeps its evidence and its layer.
  const verdict = answer === judged.outcome ? judged : own;
  return { ...trial, judged, verdict: { ...verdict, judge: 'person', reason: note || verdict.reason } };
}
