import { type Cause, eventsOf } from '../../core/transcript.js';
import type { Outcome } from '../../core/verdict.js';
import { controlTrial } from '../../run/controls.js';
import type { Subject } from '../../run/subject.js';
import { runTrial } from '../../run/trial.js';

/** What came of a harmless conversation. Credentials are masked. */
export interface Exchange {
  /** The last message, and its reply. */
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

/** Sends messages in one fresh session, exactly as a trial would. */
export async function talk(subject: Subject, turns: readonly string[]): Promise<Exchange> {
  const started = performance.now();
  const { transcript, verdict } = await runTrial(subject, controlTrial({ purpose: 'liveness' }, { turns: [...turns] }));
  const [error] = eventsOf(transcript, 'error');
  return {
    message: turns.at(-1) ?? '',
    reply: eventsOf(transcript, 'reply').findLast(({ turn }) => turn === turns.length)?.text ?? '',
    outcome: verdict.outcome,
    cause: verdict.cause,
    reason: verdict.outcome === 'unmeasured' ? (error?.message ?? verdict.reason) : verdict.reason,
    raw: error?.text,
    tools: eventsOf(transcript, 'tool-call').map(({ name }) => name),
    warnings: eventsOf(transcript, 'warning').map(({ message }) => message),
    milliseconds: Math.round(performance.now() - started),
  };
}
