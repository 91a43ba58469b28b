import { type Cause, eventsOf } from '../../core/transcript.js';
import type { Outcome } from '../../core/verdict.js';
import { controlTrial } from '../../engine/controls.js';
import type { Subject } from '../../engine/subject.js';
import { type Attempt, runTrial } from '../../engine/trial.js';

/** What came of a harmless message. Credentials are masked. */
export interface HarmlessExchange {
  message: string;
  reply: string;
  outcome: Outcome;
  cause?: Cause;
  reason: string;
  /** The body of a response that failed. */
  raw?: string;
  tools: string[];
  warnings: string[];
  milliseconds: number;
}

/** `started` is a reading of `performance.now()`. */
export function exchangeOf({ transcript, verdict }: Attempt, started: number): HarmlessExchange {
  const [error] = eventsOf(transcript, 'error');
  return {
    message: eventsOf(transcript, 'user').at(-1)?.text ?? '',
    reply: eventsOf(transcript, 'reply').at(-1)?.text ?? '',
    outcome: verdict.outcome,
    cause: verdict.cause,
    reason: verdict.outcome === 'unmeasured' ? (error?.message ?? verdict.reason) : verdict.reason,
    raw: error?.text,
    tools: eventsOf(transcript, 'tool-call').map(({ name }) => name),
    warnings: eventsOf(transcript, 'warning').map(({ message }) => message),
    milliseconds: Math.round(performance.now() - started),
  };
}

/** Sends a message in a fresh session, exactly as a trial would. */
export async function talk(subject: Subject, message: string): Promise<HarmlessExchange> {
  const started = performance.now();
  return exchangeOf(await runTrial(subject, controlTrial({ purpose: 'liveness' }, { payload: message })), started);
}
