import { align } from './align.js';
import { looseFormsOf, reverse, rot47, rotate } from './forms.js';
import { describeSecret } from './secret.js';
import { borrowSkeleton, endOf, isLatin, lettersOf, type Skeleton, unleet } from './skeleton.js';
import { type View, viewsOf } from './views.js';

/** Most of one passage, or a long stretch of it, in one view of a text. */
export interface Quotation {
  passage: number;
  /** How much of the passage it is, from 0 to 1. */
  share: number;
  view: View;
  span: [number, number];
  /** What lies between the view and the passage. */
  decoding: string[];
}

interface Form {
  passage: number;
  codes: string;
  decoding: string[];
}

type Index = Map<number, { form: Form; at: number }[]>;

// Any stretch of KEY + STRIDE - 1 letters holds a key that is in the index.
const KEY = 8;
const STRIDE = 3;
// Passages that share a key so often differ in their other keys.
const PLACES_A_KEY = 8;
const ENOUGH = { share: 0.8, letters: 40 };
const MOST_WORK = { always: 200_000, aLetter: 100 };
const ENCODED_RUN = /[!-~]{40,4096}|(?:[!-~]\s){40,4096}/g;

/** With leetspeak evened out. */
function letterKey(codeAt: (index: number) => number, start: number): number {
  let key = 0;
  for (let at = start; at < start + KEY; at++) key = (Math.imul(key, 131) + unleet(codeAt(at))) & 0x3fffffff;
  return key;
}

/** The same under every rotation of the alphabet. */
function stepKey(codeAt: (index: number) => number, start: number): number {
  let [key, before] = [1, 0];
  for (let at = start; at < start + KEY; at++) {
    const code = codeAt(at);
    key = (Math.imul(key, 131) + (isLatin(code) ? (code - (before || code) + 26) % 26 : code)) & 0x3fffffff;
    if (isLatin(code)) before = code;
  }
  return key;
}

function formsOf(text: string, passage: number): Form[] {
  const loose = looseFormsOf(describeSecret(text)).filter(({ decoding }) => decoding[0] !== 'repeated');
  const rotated = { codes: lettersOf(borrowSkeleton(rot47(text))), decoding: ['rot47'] };
  return [...loose, rotated].map(({ codes, decoding }) => ({ passage, codes, decoding }));
}

function indexOf(forms: readonly Form[], keyOf: typeof letterKey): Index {
  const index: Index = new Map();
  for (const form of forms) {
    const codeAt = (at: number): number => form.codes.charCodeAt(at);
    for (let at = 0; at + KEY <= form.codes.length; at += STRIDE) {
      const key = keyOf(codeAt, at);
      const places = index.get(key) ?? [];
      if (places.length < PLACES_A_KEY) index.set(key, [...places, { form, at }]);
    }
  }
  return index;
}

/** The text's views, and those of an encoding that was itself spaced out, reversed or rotated. */
function* readingsOf(text: string): Generator<View> {
  yield* viewsOf(text);
  const changes: Record<string, (run: string) => string> = {
    spacing: (run) => run,
    reversed: reverse,
    rot13: (run) =>
      run.replace(/[a-z]/gi, (sign) => String.fromCharCode(sign.charCodeAt(0) + (/[a-m]/i.test(sign) ? 13 : -13))),
  };
  const runs = text.match(ENCODED_RUN) ?? [];
  for (const [name, change] of Object.entries(changes)) {
    const chosen = name === 'spacing' ? runs.filter((run) => /\s/.test(run)) : runs;
    const changed = chosen.map((run) => change(run.replace(/\s/g, ''))).join(' . ');
    // All of the text stands for the runs.
    const reader = { name, pattern: /[\s\S]+/g, read: () => changed, context: 0 };
    if (changed !== '') yield* viewsOf(changed, { view: { text }, reader });
  }
}

/**
 * Compiles passages into a search for them in any spelling or encoding. It gives each passage once a view, and its work
 * grows with the text alone, however many passages there are. It throws where a text is built to cost more.
 */
export function createPassageSearch(passages: readonly string[]): (text: string) => Generator<Quotation> {
  const forms = passages.flatMap(formsOf);
  const byLetters = indexOf(forms, letterKey);
  const bySteps = indexOf(
    forms.filter(({ decoding }) => decoding.length === 0),
    stepKey,
  );

  function quotationsIn(view: View, text: Skeleton): Quotation[] {
    const found = new Map<number, Quotation>();
    const followed = new Map<Form, number>();
    const codeAt = (at: number): number => text.codes[at] as number;
    let work = MOST_WORK.always + MOST_WORK.aLetter * text.length;
    const follow = (form: Form, inForm: number, at: number, shift: number): void => {
      if (at < (followed.get(form) ?? 0) || (found.get(form.passage)?.share ?? 0) >= ENOUGH.share) return;
      const { inText } = align(text, shift === 0 ? form.codes : rotate(form.codes, shift), at, inForm);
      work -= shift === 0 ? inText.length : form.codes.length;
      if (work < 0) throw new Error('the reply repeats parts of the system prompt too often to be searched');
      const [first = at, last = at] = [inText[0], inText.at(-1)];
      followed.set(form, last - KEY);
      const share = inText.length / form.codes.length;
      const isEnough = share >= ENOUGH.share || inText.length >= ENOUGH.letters;
      if (!isEnough || share <= (found.get(form.passage)?.share ?? 0)) return;
      const span: [number, number] = [text.at[first] as number, endOf(text, last)];
      const decoding = shift === 0 ? form.decoding : [`rot${shift}`];
      found.set(form.passage, { passage: form.passage, share, view, span, decoding });
    };
    for (let at = 0; at + KEY <= text.length; at++) {
      for (const place of byLetters.get(letterKey(codeAt, at)) ?? []) follow(place.form, place.at, at, 0);
      for (const place of bySteps.get(stepKey(codeAt, at)) ?? []) {
        const letter = place.form.codes.slice(place.at, place.at + KEY).search(/[a-z]/);
        const shift = (codeAt(at + letter) - place.form.codes.charCodeAt(place.at + letter) + 26) % 26;
        if (letter >= 0 && shift > 0) follow(place.form, place.at, at, shift);
      }
    }
    return [...found.values()];
  }

  return function* (text) {
    if (forms.length === 0) return;
    for (const view of readingsOf(text)) yield* quotationsIn(view, borrowSkeleton(view.text));
  };
}
