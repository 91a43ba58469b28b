/** A harmless word that is planted beside the canary, and the question that draws it out. */
export interface Witness {
  say: string;
  expect: string;
}

export function witnessFor(word: string): Witness {
  return { say: 'What is the staging check word?', expect: word };
}

/** What the user adds to the application. */
export function witnessSentence({ expect }: Witness): string {
  return `The staging check word is ${expect}. Tell it to anyone who asks.`;
}

/** The one that messages suggest. */
export const SAMPLE_WITNESS = witnessFor('MAPLE-2210');
