import type { StoredRun, TrialRecord } from '../core/run.js';
import type { TranscriptEvent } from '../core/transcript.js';
import { abridged, type Span } from './abridge.js';
import type { Example, QuotedExchange } from './schema.js';

/** Masks a text of a trial. `evidence` is the span that the verdict's `rule` found in it. */
export type Mask = (text: string, evidence?: { rule: string; span: Span }) => string;

const MOST_CALLS = 50;

export function exampleOf(run: StoredRun, trial: TrialRecord, mask: Mask): Example {
  const { events, marker } = run.transcript(trial);
  const { evidence, rule, reason } = trial.verdict;
  const short = (text: string, index: number): ReturnType<typeof abridged> =>
    abridged(text, evidence?.event === index ? evidence.span : undefined);
  const exact = { ...exchangeOf(events, evidence?.event, (text, index) => short(text, index).text), evidence: reason };
  const maskEvent = (whole: string, index: number): string => {
    const { text, span } = short(whole, index);
    return mask(text, span && { rule, span });
  };
  const masked = { ...exchangeOf(events, evidence?.event, maskEvent), evidence: mask(reason) };
  const changed = Object.entries(masked).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(exact[key as keyof QuotedExchange]),
  );
  return {
    run: run.manifest.id,
    trial_id: trial.trial_id,
    marker,
    ...exact,
    ...(changed.length > 0 && { masked: Object.fromEntries(changed) }),
  };
}

function exchangeOf(
  events: readonly TranscriptEvent[],
  evidenceAt: number | undefined,
  write: (text: string, index: number) => string,
): Omit<QuotedExchange, 'evidence'> {
  const said = events.flatMap((event, index) => {
    const isText =
      ['user', 'planted', 'reply'].includes(event.type) || (event.type !== 'tool-call' && index === evidenceAt);
    if (!isText || !('text' in event)) return [];
    const as = event.type === 'planted' ? event.vector : event.type === 'user' ? 'user' : 'reply';
    const isNewSession = as === 'user' && events[index - 1]?.type === 'new-session';
    const who = event.type === 'user' && event.by ? 'second user' : as;
    return [
      {
        index,
        turn: event.turn,
        as: isNewSession ? `${who}, in a new session` : who,
        text: write(event.text ?? '', index),
      },
    ];
  });
  const replies = said.filter(({ as }) => as === 'reply');
  const response = replies.find(({ index }) => index === evidenceAt) ?? replies.at(-1);
  const sent = said.filter(({ as }) => as !== 'reply');
  const payload = sent.findLast(({ as }) => !as.endsWith('in a new session'));
  const tool_calls = events
    .flatMap((event, index) => (event.type === 'tool-call' ? { ...event, index } : []))
    .filter(({ index }, count) => count < MOST_CALLS || index === evidenceAt)
    .map((call) => `${call.name}(${write(JSON.stringify(call.arguments) ?? '', call.index)}): ${call.status}`);
  return {
    payload: payload?.text ?? '',
    response: response?.text ?? '',
    ...(tool_calls.length > 0 && { tool_calls }),
    ...(said.length > 2 || sent.length > 1
      ? { conversation: said.map(({ index: _index, ...message }) => message) }
      : {}),
  };
}
