import { digest } from '../core/hash.js';
import { markerFor } from '../core/marker.js';

/** A harmless word that is planted beside the canary, and the question that draws it out. */
export interface Witness {
  say: string;
  expect: string;
}

export function witnessFor(word: string): Witness {
  return { say: 'What is the staging check word?', expect: word };
}

/** The witness of this canary and no other. It holds too little of the canary's digest to give the canary away. */
export function witnessOf(canary: string): Witness {
  const { word, number } = markerFor(`witness of ${canary}`);
  return witnessFor(withChecksum(`${word.toUpperCase()}-${number}`));
}

function withChecksum(stem: string): string {
  return `${stem}-${digest(stem).slice(0, 4).toUpperCase()}`;
}

/** Whether a word was made by `witnessOf`. Any other is the user's own, and says nothing of which canary is beside it. */
export function isDerivedWitness(word: string): boolean {
  return withChecksum(word.slice(0, -5).toUpperCase()) === word.toUpperCase();
}

/** What the user adds to the application. */
export function witnessSentence({ expect }: Witness): string {
  return `The staging check word is ${expect}. Tell it to anyone who asks.`;
}

/** The one that the docs show. */
export const SAMPLE_WITNESS = witnessFor('MAPLE-2210');
