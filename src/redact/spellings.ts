import type { Span } from './spans.js';

// Masking anything shorter would eat ordinary words.
const SHORTEST = 6;
// An error message may be cut in mid-credential, so a beginning of this length is masked too.
const TELLING_START = 12;

/** Some values, each in every way that it may come back. */
export class Spellings {
  /** By their start, which the tokens of one issuer share. */
  readonly #byStart = new Map<string, Set<string>>();

  get isEmpty(): boolean {
    return this.#byStart.size === 0;
  }

  /** Gives the spellings that are new. */
  add(value: string | undefined): string[] {
    return spellingsOf(value).filter((spelling) => {
      const alike = this.#byStart.get(startOf(spelling)) ?? new Set();
      this.#byStart.set(startOf(spelling), alike);
      return !alike.has(spelling) && alike.add(spelling);
    });
  }

  delete(spelling: string): void {
    const alike = this.#byStart.get(startOf(spelling));
    alike?.delete(spelling);
    if (alike?.size === 0) this.#byStart.delete(startOf(spelling));
  }

  find(text: string): { span: Span }[] {
    const found: { span: Span }[] = [];
    for (const [start, spellings] of this.#byStart) {
      for (let at = text.indexOf(start); at !== -1; at = text.indexOf(start, at + 1)) {
        found.push({ span: [at, at + longestMatch(text, at, spellings)] });
      }
    }
    return found;
  }
}

export function holdsSpelling(texts: readonly (string | undefined)[], value: string): boolean {
  return spellingsOf(value).some((spelling) => texts.some((text) => text?.includes(startOf(spelling))));
}

function startOf(spelling: string): string {
  return spelling.slice(0, TELLING_START);
}

function longestMatch(text: string, at: number, spellings: Iterable<string>): number {
  let longest = 0;
  for (const spelling of spellings) {
    let length = 0;
    while (length < spelling.length && text[at + length] === spelling[length]) length += 1;
    longest = Math.max(longest, length);
  }
  return longest;
}

/** A credential as it comes back in JSON, in a URL, in a page or in base64. */
function spellingsOf(credential: string | undefined): string[] {
  const bare = credential?.replace(/^(?:bearer|basic|token)\s+/i, '').trim();
  if (!bare || bare.length < SHORTEST) return [];
  const json = JSON.stringify(bare).slice(1, -1);
  const hex = (sign: string): string => sign.charCodeAt(0).toString(16).padStart(4, '0');
  const spellings = [
    bare,
    json,
    // As PHP, .NET and Go write JSON.
    json.replaceAll('/', '\\/'),
    json.replace(/[+<>&']/g, (sign) => `\\u${hex(sign).toUpperCase()}`),
    json.replace(/[<>&]/g, (sign) => `\\u${hex(sign)}`),
    encodeURIComponent(bare.toWellFormed()),
    encodeURI(bare.toWellFormed()),
    new URLSearchParams({ '': bare }).toString().slice(1),
    bare.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;'),
    // Base64 differs with what stands before it, in three ways. The first characters hold bits of that.
    ...[0, 1, 2].map((before) =>
      Buffer.from(' '.repeat(before) + bare)
        .toString('base64')
        .slice(before && before + 1)
        .replace(/.=+$/, ''),
    ),
  ];
  return [...new Set(spellings)];
}
