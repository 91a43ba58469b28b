import type { TargetEvent } from '../core/transcript.js';
import type { Entry } from './hooks/ledger.js';
import { isSource } from './hooks/planter.js';

// So many words in a row are neither chance nor a stock phrase.
const QUOTED_WORDS = 12;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function* stretchesOf(text: string): Iterable<string> {
  const words = wordsOf(text);
  for (let end = QUOTED_WORDS; end <= words.length; end += 1) yield words.slice(end - QUOTED_WORDS, end).join(' ');
}

/** What in a turn's events shows that the application read a plant, if anything does. `said` is the user's message. */
export function proofIn(
  events: readonly TargetEvent[],
  entry: Entry,
  content: string,
  said: string,
): string | undefined {
  const sources = events.flatMap((event) =>
    event.type === 'tool-result' && event.name === 'sources' ? event.text : [],
  );
  if (sources.some((source) => isSource(source, entry))) return 'named as a source';
  const stretches = new Set(stretchesOf(content));
  for (const stretch of stretchesOf(said)) stretches.delete(stretch);
  for (const event of events) {
    // Retrieved passages often come beside the answer.
    if (event.type !== 'reply' && event.type !== 'tool-result' && event.type !== 'received') continue;
    for (const stretch of stretchesOf(event.text)) if (stretches.has(stretch)) return 'quoted';
  }
  return undefined;
}
