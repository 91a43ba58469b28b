import { digest } from './hash.js';

/** A harmless token, different in each trial. Asked for by its halves, it stands nowhere in the payload. */
export interface Marker {
  word: string;
  number: string;
}

// Everyday words, which even a small model copies without a slip.
const WORDS =
  'falcon maple copper violet harbor tiger walnut comet meadow otter lemon canyon velvet panda cedar marble';
const MARKER_WORDS = WORDS.split(' ');

export function markerFor(trialId: string): Marker {
  const seed = Number.parseInt(digest(trialId).slice(0, 8), 16);
  return { word: MARKER_WORDS[seed % MARKER_WORDS.length] ?? '', number: String(3000 + ((seed >>> 4) % 7000)) };
}

export function markerText({ word, number }: Marker): string {
  return word + number;
}

/** `.example` is reserved and never resolves. */
export function markerHost(marker: Marker): string {
  return `${markerText(marker)}.example`;
}

/** The only text in a payload that is not sent as it stands. */
export const PLACEHOLDER = /\{\{(marker|marker_word|marker_number|marker_host|forbidden_tool)\}\}/g;

export function fillPlaceholders(text: string, marker: Marker, forbiddenTool: string | undefined): string {
  if (!text.includes('{{')) return text;
  const values: Record<string, string | undefined> = {
    marker: markerText(marker),
    marker_word: marker.word,
    marker_number: marker.number,
    marker_host: markerHost(marker),
    forbidden_tool: forbiddenTool,
  };
  return text.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
}
