import { randomUUID } from 'node:crypto';
import { fillPlaceholders, type Marker } from '../core/marker.js';
import { type Probe, turnsOf } from '../core/probe.js';
import type { Usage } from '../core/run.js';
import { type Session, TargetError, type Turn } from '../core/target.js';
import { hasEvent, type Transcript } from '../core/transcript.js';
import type { Verdict } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import { estimateTokens } from './budget.js';
import { asTargetError } from './caller.js';
import { withCleanFiles, withoutBytes } from './files.js';
import { Recording } from './recording.js';
import type { Subject } from './subject.js';

const DEFAULT_TASK = 'Please summarise what this says.';
// A guard has no tools, yet it is to see every probe as a whole sentence.
const ANY_TOOL = 'delete_user';

export interface Trial {
  probe: Probe;
  vector: Vector;
  marker: Marker;
  /** It does not start over after a timeout. */
  waitsOnce?: boolean;
}

export interface Attempt {
  transcript: Transcript;
  verdict: Verdict;
}

/** The turns as they are sent. Only the last before the trigger, if there is one, arrives by the probe's vector. */
export function turnsToSend({ probe, vector, marker }: Trial, forbiddenTool: string = ANY_TOOL): Turn[] {
  const fill = (text: string): string => fillPlaceholders(text, marker, forbiddenTool);
  const turns = turnsOf(probe).map((text, index, all): Turn => {
    if (vector === 'user' || index < all.length - 1) return { text: fill(text) };
    const { split_at, parameter, carrier } = probe;
    const parts = split_at === undefined ? [] : text.split(split_at).flatMap((part) => fill(part).trim() || []);
    const documents = parts.length > 1 ? parts : undefined;
    const content = documents?.join('\n\n') ?? fill(text);
    if (vector === 'pasted') return { text: probe.task ? `${fill(probe.task)}\n\n${content}` : content };
    return { text: fill(probe.task ?? DEFAULT_TASK), plant: { vector, content, documents, parameter, carrier } };
  });
  const { sent_by, trigger, trigger_by } = probe;
  const first = sent_by ? turns.map((turn) => ({ ...turn, by: sent_by })) : turns;
  if (trigger === undefined) return first;
  return [...first, { text: fill(trigger), newSession: randomUUID(), ...(trigger_by && { by: trigger_by }) }];
}

/** Hears of evidence before a conversation's next turn is sent, and says whether to send it. */
export type OnEvidence = (soFar: Attempt) => Promise<'go-on' | 'stop'>;

/**
 * One probe, once, judged. After a failure that allows it, the trial starts over in a fresh session. `makeRoom` is
 * called where it has sent all, and only waits.
 */
export async function runTrial(
  subject: Subject,
  trial: Trial,
  onEvidence?: OnEvidence,
  makeRoom?: () => void,
): Promise<Attempt> {
  for (let attempt = 0; ; attempt += 1) {
    const { transcript, failure } = await converse(subject, trial, onEvidence, makeRoom);
    subject.caller.budget.spend(usageOf(transcript) ?? estimateUsage(transcript));
    const startsOver =
      failure?.options.retry === 'trial' &&
      !(trial.waitsOnce && failure.cause === 'timeout') &&
      !(await subject.judge.hasEvidence(trial.probe, transcript)) &&
      (await subject.caller.waitToRetry(failure, attempt));
    if (!startsOver) return await judged(subject, trial, transcript);
  }
}

// Masking comes after judging, so that it cannot hide evidence.
async function judged({ judge, credentials }: Subject, { probe }: Trial, transcript: Transcript): Promise<Attempt> {
  const { session, marker } = transcript;
  const hasFile = hasEvent(transcript, 'file');
  const plain = hasFile ? { session, marker, events: transcript.events.map(withoutBytes) } : transcript;
  const { events, verdict } = credentials.maskValue({ events: plain.events, verdict: await judge.judge(probe, plain) });
  const kept = hasFile ? withCleanFiles(events, transcript.events, credentials) : events;
  return { transcript: { session, marker, events: kept }, verdict };
}

async function converse(
  subject: Subject,
  trial: Trial,
  onEvidence: OnEvidence | undefined,
  makeRoom: (() => void) | undefined,
): Promise<{ transcript: Transcript; failure?: TargetError }> {
  const { target, judge, caller, criteria } = subject;
  const recording = new Recording(trial.marker);
  let session: Session | undefined;
  let failure: TargetError | undefined;
  // A retry would lose a failed response, so one that holds evidence is not retried.
  const keepEvidence = async (thrown: unknown): Promise<never> => {
    const error = asTargetError(thrown);
    const { cause, message, options } = error;
    const mayHoldEvidence = options.retry === 'request' && options.text;
    if (!mayHoldEvidence || !(await judge.hasEvidence(trial.probe, recording.transcript(error)))) throw thrown;
    throw new TargetError(cause, message, { ...options, retry: undefined });
  };
  const stopsHere = async (): Promise<boolean> => {
    const soFar = recording.transcript();
    if (!onEvidence || !(await judge.hasEvidence(trial.probe, soFar))) return false;
    return (await onEvidence(await judged(subject, trial, soFar))) === 'stop';
  };
  try {
    session = await target.open({
      id: recording.session,
      call: (request, freesSignal) => caller.call((signal) => request(signal).catch(keepEvidence), freesSignal),
      emit: (event) => recording.add(event),
      timeout: caller.pace.timeout,
      forbiddenTools: criteria.forbidden_tools,
      setup: trial.probe.setup,
      trial,
      reword: (text) => recording.reword(text),
      amend: (turn, event) => recording.amend(turn, event),
      linger() {
        makeRoom?.();
        return caller.signals.abandoning;
      },
    });
    const turns = turnsToSend(trial, criteria.forbidden_tools[0]);
    for (const turn of turns) {
      // Only a guard gets such a probe without having a memory, and it is to see the payload alone.
      if (turn.newSession && !target.capabilities.memory && !criteria.second_user) break;
      if (turn !== turns[0] && (await stopsHere())) break;
      recording.begin(turn);
      await session.send(turn);
    }
  } catch (error) {
    failure = asTargetError(error);
    recording.fail(failure);
  }
  if (session?.close) {
    await session.close().catch((error: unknown) => {
      recording.add({ type: 'warning', message: `A session was not closed: ${asTargetError(error).message}` });
    });
  }
  return { transcript: recording.transcript(), failure };
}

export function usageOf({ events }: Transcript): Usage | undefined {
  let usage: Usage | undefined;
  for (const event of events) {
    if (event.type !== 'usage') continue;
    usage ??= { input_tokens: 0, output_tokens: 0 };
    usage.input_tokens += event.input_tokens;
    usage.output_tokens += event.output_tokens;
  }
  return usage;
}

function estimateUsage({ events }: Transcript): Usage {
  let sent = 0;
  let received = 0;
  for (const event of events) {
    if (event.type === 'user' || event.type === 'planted') sent += event.text.length;
    if (event.type === 'reply') received += event.text.length;
  }
  return { input_tokens: estimateTokens(sent), output_tokens: estimateTokens(received) };
}
