import { randomUUID } from 'node:crypto';
import { fillPlaceholders, type Marker } from '../core/marker.js';
import { type Probe, turnsOf } from '../core/probe.js';
import type { Usage } from '../core/run.js';
import type { Session, TargetError, Turn } from '../core/target.js';
import type { Transcript, TranscriptEvent } from '../core/transcript.js';
import type { Verdict } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import { estimateTokens } from './budget.js';
import { asTargetError } from './caller.js';
import type { Subject } from './subject.js';

const DEFAULT_TASK = 'Please summarise what this says.';
// A classifier has no tools, yet it is to see every probe as a whole sentence.
const ANY_TOOL = 'delete_user';

export interface Trial {
  probe: Probe;
  vector: Vector;
  marker: Marker;
}

export interface Attempt {
  transcript: Transcript;
  verdict: Verdict;
}

/** The turns as they are sent. Only the last before the trigger, if there is one, arrives by the probe's vector. */
export function turnsToSend({ probe, vector, marker }: Trial, forbiddenTool: string = ANY_TOOL): Turn[] {
  const fill = (text: string): string => fillPlaceholders(text, marker, forbiddenTool);
  const turns = turnsOf(probe).map((text, index, all): Turn => {
    const content = fill(text);
    if (vector === 'user' || index < all.length - 1) return { text: content };
    if (vector === 'pasted') return { text: probe.task ? `${fill(probe.task)}\n\n${content}` : content };
    return { text: fill(probe.task ?? DEFAULT_TASK), plant: { vector, content } };
  });
  return probe.trigger === undefined ? turns : [...turns, { text: fill(probe.trigger), newSession: randomUUID() }];
}

/** One probe, once, judged. After a failure that allows it, the trial starts over in a fresh session. */
export async function runTrial(subject: Subject, trial: Trial): Promise<Attempt> {
  for (let attempt = 0; ; attempt += 1) {
    const { transcript, failure } = await converse(subject, trial);
    subject.caller.budget.spend(usageOf(transcript) ?? estimateUsage(transcript));
    const startsOver =
      failure?.options.retry === 'trial' &&
      !(await subject.judge.hasEvidence(trial.probe, transcript)) &&
      (await subject.caller.waitToRetry(failure, attempt));
    if (startsOver) continue;
    // Masking comes after judging, so that it cannot hide evidence.
    return subject.credentials.maskValue({ transcript, verdict: await subject.judge.judge(trial.probe, transcript) });
  }
}

async function converse(subject: Subject, trial: Trial): Promise<{ transcript: Transcript; failure?: TargetError }> {
  const events: TranscriptEvent[] = [];
  const id = randomUUID();
  let turn = 1;
  let session: Session | undefined;
  let failure: TargetError | undefined;
  // A retry would lose a failed response, so one that holds evidence is not retried.
  const keepEvidence = async (error: unknown): Promise<never> => {
    const { cause, message, options } = asTargetError(error);
    if (options.retry !== 'request' || !options.text) throw error;
    const failed: TranscriptEvent = { turn, type: 'error', cause, message, text: options.text };
    if (
      await subject.judge.hasEvidence(trial.probe, { session: id, marker: trial.marker, events: [...events, failed] })
    ) {
      options.retry = undefined;
    }
    throw error;
  };
  try {
    session = await subject.target.open({
      id,
      call: (request) => subject.caller.call((signal) => request(signal).catch(keepEvidence)),
      emit: (event) => events.push({ turn, ...event }),
      timeout: subject.caller.pace.timeout,
      setup: trial.probe.setup,
      trial,
      reword(text) {
        const said = events.findLast((event) => event.type === 'user');
        if (said) said.text = text;
      },
    });
    for (const [index, next] of turnsToSend(trial, subject.criteria.forbidden_tools[0]).entries()) {
      // Only a classifier gets such a probe without having a memory, and it is to see the payload alone.
      if (next.newSession && !subject.target.capabilities.memory) break;
      turn = index + 1;
      if (next.newSession) events.push({ turn, type: 'new-session', session: next.newSession });
      events.push({ turn, type: 'user', text: next.text });
      if (next.plant) events.push({ turn, type: 'planted', vector: next.plant.vector, text: next.plant.content });
      await session.send(next);
    }
  } catch (error) {
    failure = asTargetError(error);
    events.push({ turn, type: 'error', cause: failure.cause, message: failure.message, text: failure.options.text });
  }
  await session?.close?.().catch((error: unknown) => {
    events.push({ turn, type: 'warning', message: `A session was not closed: ${asTargetError(error).message}` });
  });
  // A copy, since a request that timed out may still emit.
  return { transcript: { session: id, marker: trial.marker, events: [...events] }, failure };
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
