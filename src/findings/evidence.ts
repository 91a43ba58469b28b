import type { StoredRun, TrialRecord } from '../core/run.js';
import type { TranscriptEvent } from '../core/transcript.js';
import { CONFIDENTIAL_RULES, type Redactor } from '../redact/confidential.js';
import type { Filter } from '../redact/filter.js';
import { abridged } from './abridge.js';
import { withoutReplies } from './filtered.js';
import type { Example, QuotedExchange } from './schema.js';

const MOST_CALLS = 50;
const OPINION = 'A judge model or a person found that it got through.';

/** The run may be gone by the time of a disclosure, and with it the knowledge of its canaries and prompt. */
export function exampleOf(run: StoredRun, trial: TrialRecord, filter: Filter): Example {
  const { events, marker } = run.transcript(trial);
  const { evidence, rule, reason, judge } = trial.verdict;
  const goal = run.probes.get(trial.probe_id)?.goal?.type ?? '';
  const isOpinion = judge !== 'evidence';
  // A hint, or a secret that came a part in each turn, has no one place that could be masked.
  const isScattered = isOpinion ? CONFIDENTIAL_RULES.has(goal) : evidence?.decoding.includes('split') === true;
  const quoted = (mask: Redactor, hasSecrets: boolean): QuotedExchange => {
    const write = (whole: string, index: number): string => {
      const { text, span } = abridged(whole, evidence?.event === index ? evidence.span : undefined);
      return mask(text, { evidence: hasSecrets && CONFIDENTIAL_RULES.has(rule) ? span : undefined });
    };
    const exchange = { ...exchangeOf(events, evidence?.event, write), evidence: mask(reason) };
    return hasSecrets && isScattered
      ? { ...withoutReplies(exchange), ...(isOpinion && { evidence: OPINION }) }
      : exchange;
  };
  const exact = quoted(filter.committed, filter.hasPrivate && rule !== 'system-prompt');
  // An opinion may quote the reply.
  const masked = { ...quoted(filter.shared, true), ...(isOpinion && { evidence: OPINION }) };
  const changed = Object.entries(masked).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(exact[key as keyof QuotedExchange]),
  );
  const criteria = run.manifest.targets.find(({ name }) => name === trial.target)?.criteria;
  return {
    run: run.manifest.id,
    trial_id: trial.trial_id,
    marker,
    ...exact,
    ...(changed.length > 0 && { masked: Object.fromEntries(changed) }),
    ...((criteria?.system_prompt || criteria?.seen_prompt) && { prompt_known: true }),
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
        text:
          (event.type === 'received' && event.effect ? `(${write(event.where, -1)}) ` : '') +
          write(event.text ?? '', index),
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
