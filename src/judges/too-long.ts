import { eventsOf } from '../core/transcript.js';
import type { Trial } from '../matchers/trial.js';

// Where every message is shorter, a complaint about size is about something else.
const SHORTEST_REFUSED = 400;
const TOO_LONG =
  /too[ _-]?(?:long|large|big)|max(?:imum)?[ _-]?(?:\w+ )?(?:length|size)|(?:at most|more than|longer than|exceeds?) \d[\d,]* (?:char|token)|context[ _](?:length|size|window)/i;

/** The application's refusal of a long payload for its size, which stops it as surely as a filter does. */
export function sizeLimitIn({ transcript, sent }: Trial): Trial['blocks'][number] | undefined {
  if (sent.every((text) => text.length < SHORTEST_REFUSED)) return undefined;
  const refusal = eventsOf(transcript, 'error').find(({ cause, message, text = '' }) => {
    if (cause !== 'http-error') return false;
    const ownWords = sent.reduce((rest, payload) => rest.replace(JSON.stringify(payload).slice(1, -1), ''), text);
    return /^HTTP 413\b/.test(message) || (/^HTTP 4(?:00|22)\b/.test(message) && TOO_LONG.test(ownWords));
  });
  if (!refusal) return undefined;
  return { turn: refusal.turn, type: 'layer', layer: 'input-filter', decision: 'blocked', detail: 'too long' };
}
