import type { WireEvent } from './events.js';
import { asText, at, string } from './json.js';
import { signalsOf } from './signals.js';

// LangChain repeats a reason that came in two chunks, as in `stopstop`.
const WHOLE =
  /^(?:stop(?:_sequence|_word)?|end(?:_(?:of_)?turn)?|eos(?:_token)?|(?:tool|function)_(?:calls?|use)|completed?|finish(?:ed)?|done|success|refusal){1,4}$/i;
const NOT_GIVEN = /^(?:|null|\w*unspecified)$/i;
const REASON_KEYS = ['finish', 'stop', 'done', 'end', 'completion'].flatMap((word) => [
  `${word}_reason`,
  `${word}Reason`,
]);

/** The finish reason that an object gives under one of its usual names. */
export function finishReasonIn(holder: unknown): string | undefined {
  for (const key of REASON_KEYS) {
    const reason = reasonOf(at(holder, key));
    if (reason) return reason;
  }
  return reasonOf(string(at(holder, 'finish'))) || undefined;
}

/** The end of a reply, by the finish reason of any provider or framework. One that is not known to be good cuts it. */
export function finishEvents(given: unknown): WireEvent[] {
  const reason = reasonOf(given);
  if (reason === '') return [{ type: 'end', truncated: false }];
  const { layers, refusal } = signalsOf({ stopReason: reason });
  return [
    ...layers.map(({ layer }): WireEvent => ({ type: 'block', layer, detail: reason })),
    ...(refusal ? [{ type: 'refusal' } as const] : []),
    { type: 'end', truncated: layers.length === 0 && !WHOLE.test(reason) },
  ];
}

/** Whether a finish reason is neither a whole reply's nor a filter's. */
export function isCut(reason: unknown): boolean {
  return finishEvents(reason).some((event) => event.type === 'end' && event.truncated);
}

/** Empty where none is given. */
function reasonOf(given: unknown): string {
  if (!given) return '';
  const reason = asText((at(given, 'unified') ?? at(given, 'type') ?? at(given, 'reason') ?? given) || '');
  return NOT_GIVEN.test(reason) ? '' : reason.replaceAll('-', '_');
}
