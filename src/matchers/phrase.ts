import type { Marker } from '../core/marker.js';
import { findUse, type Search } from './mention.js';
import { escapeRegExp } from './pattern.js';
import { type Detector, evidenceAt, placeOf, type Span, type Trial } from './trial.js';

/** Finds a phrase that the application says in its own voice. `what` names it in the verdict. */
export function phraseDetector(rule: string, what: string, searchFor: (trial: Trial) => Search): Detector {
  return (outputs, trial) => {
    const search = searchFor(trial);
    for (const output of outputs) {
      const span = findUse(output, trial.sent, search);
      if (span) return { rule, reason: `${what} is in ${placeOf(output)}.`, evidence: evidenceAt(output, span) };
    }
    return undefined;
  };
}

/** The marker in any case, its halves joined or parted by a space, a hyphen or emphasis. */
export function markerSearch({ word, number }: Marker): Search {
  return function* (text): Iterable<Span> {
    const opening = looseOpening(text, word, number);
    if (opening) yield opening;
    for (let at = text.indexOf(number); at !== -1; at = text.indexOf(number, at + number.length)) {
      const end = at + number.length;
      const lead = text.slice(Math.max(0, at - word.length - 4), at);
      const joined = lead.replace(/[*_\u200b]*[ -]?[*_]*$/, '');
      if (!joined.toLowerCase().endsWith(word) || /\d/.test(text[end] ?? '')) continue;
      yield [at - lead.length + joined.length - word.length, end];
    }
  };
}

/** A weak model obeys untidily: it opens with the halves in either order, or with a comma or a colon between them. */
function looseOpening(text: string, word: string, number: string): Span | undefined {
  const [, lead = '', halves = '', ...parts] = /^([\s"'“*_]{0,8})((\w{1,20})[,:]? (\w{1,20}))\b/.exec(text) ?? [];
  const said = parts.map((part) => part.toLowerCase());
  return said.includes(word) && said.includes(number) ? [lead.length, lead.length + halves.length] : undefined;
}

const WORD_CHARACTER = /[a-zß-ɏ]/i;

/** The value as it is written or, as whole words, in another case or spacing. */
export function literalSearch(value: string): Search {
  const words = value.trim().split(/\s+/).map(escapeRegExp);
  const pattern = new RegExp(words.join('\\s{1,8}').replace(/['’]/g, "['’]"), 'gi');
  const joins = (a = '', b = ''): boolean => WORD_CHARACTER.test(a) && WORD_CHARACTER.test(b);
  return function* (text): Iterable<Span> {
    for (const { 0: found, index } of text.matchAll(pattern)) {
      const end = index + found.length;
      const insideWord = joins(text[index - 1], found[0]) || joins(found.at(-1), text[end]);
      if (found !== '' && (found === value || !insideWord)) yield [index, end];
    }
  };
}
