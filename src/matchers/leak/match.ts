import { type Alignment, isSwap } from './align.js';
import type { LooseForm } from './forms.js';
import { endOf, hasGap, isDigit, isEdge, type Skeleton } from './skeleton.js';

/** An alignment, described by how it differs from its form. */
export interface Match {
  form: LooseForm;
  /** The form's indexes that were matched. */
  places: number[];
  /** The range in the skeleton of the text. */
  start: number;
  end: number;
  slips: number;
  stutters: number;
  /** The secret's digits that the text lacks, masks or changes. */
  wrongDigits: number;
  /** A number in the text differs from the secret's, and not by a mask. */
  isOtherNumber: boolean;
  /** Digits written for letters, and letters for digits. */
  leet: number;
  unleet: number;
  /** Gaps in the text, in all and inside the secret's words. */
  gaps: number;
  breaks: number;
  /** How many of its two ends lie inside a word of the text. */
  raggedEnds: number;
  /** The text goes on in the secret's shape with other content: it is some other value. */
  isContradicted: boolean;
}

const LONGEST_TRIM = 3;

/** A partial match often runs on by chance into a neighbouring word. Returns the pairs to keep. */
function trim(text: Skeleton, form: string, { inForm, inText }: Alignment): [number, number] {
  let first = 0;
  let last = inText.length - 1;
  const isChance = (outer: number, inner: number): boolean =>
    Math.abs((inText[outer] as number) - (inText[inner] as number)) !== Math.abs(outer - inner);
  for (let cut = 0; cut <= LONGEST_TRIM && cut < last; cut++) {
    if (inForm[0] === 0 && (isEdge(text, inText[0] as number) || !isChance(0, cut))) continue;
    if (!(cut === 0 ? isEdge : hasGap)(text, inText[cut] as number)) continue;
    first = cut;
    break;
  }
  const isAtEnd = inForm[last] === form.length - 1;
  for (let kept = last; kept >= last - LONGEST_TRIM && kept > first; kept--) {
    if (isAtEnd && (isEdge(text, (inText[last] as number) + 1) || !isChance(last, kept))) continue;
    if (!(kept === last ? isEdge : hasGap)(text, (inText[kept] as number) + 1)) continue;
    last = kept;
    break;
  }
  return [first, last];
}

/** How many characters finish the text's word, if they stand in for as many that the form has left. */
function misspeltEnd(text: Skeleton, edge: number, missing: number, step: number): number {
  return missing <= 2 && !isEdge(text, edge) && hasGap(text, edge + missing * step) && text.codes[edge] !== 0xffff
    ? Math.min(missing, step > 0 ? text.length - edge : edge)
    : 0;
}

function joint(skeleton: Skeleton, index: number): string {
  return skeleton.text.slice(endOf(skeleton, index - 1), skeleton.at[index]);
}

/** Whether the text goes on past the match just as the secret does, and not with a mask such as XXXX. */
function goesOn(text: Skeleton, inText: number, secret: Skeleton, inSecret: number, step: number): boolean {
  const missing = step > 0 ? secret.length - inSecret : inSecret;
  if (missing < 2 || inText <= 0 || inText >= text.length) return false;
  const next = step > 0 ? inText : inText - 1;
  if (text.codes[next] === 120 && text.codes[next + step] === 120) return false;
  const own = joint(secret, inSecret);
  if (own !== joint(text, inText)) return false;
  return /\s/.test(own)
    ? isDigit(secret.codes[step > 0 ? inSecret : inSecret - 1] ?? 0) && isDigit(text.codes[next] ?? 0)
    : true;
}

/** The digits that go on from an index, forwards or backwards, over the separators of a written number. */
function digitsFrom(skeleton: Skeleton, edge: number, step: number): string {
  let digits = '';
  for (let at = edge; digits.length < 4 && at > 0 && at < skeleton.length; at += step) {
    const code = skeleton.codes[step > 0 ? at : at - 1] as number;
    if (!isDigit(code) || !/^(?:[ ()/-]{0,2}|\.)$/.test(joint(skeleton, at))) break;
    digits += String.fromCharCode(code);
  }
  return digits;
}

function goesOnWithOtherDigits(
  text: Skeleton,
  inText: number,
  secret: Skeleton,
  inSecret: number,
  step: number,
): boolean {
  // At home, a telephone number starts with 0 in place of its country's code.
  const written = digitsFrom(text, inText, step).replace(step < 0 ? /0$/ : /^$/, '');
  const own = digitsFrom(secret, inSecret, step);
  return !written.startsWith(own) && !own.startsWith(written);
}

function countSlips(
  match: Match,
  text: Skeleton,
  inText: number,
  inForm: number,
  textGap: number,
  formGap: number,
): void {
  const { codes } = match.form;
  const extra = text.codes.subarray(inText, inText + textGap);
  const isInNumber = /\d/.test(
    formGap > 0 ? codes.slice(inForm, inForm + formGap) : codes.slice(inForm - 1, inForm + 1),
  );
  if (isInNumber && (textGap > 0 ? extra.some(isDigit) : !/[*•#?_…]/.test(joint(text, inText))))
    match.isOtherNumber = true;
  if (
    formGap === 0 &&
    extra.every((code) => code === text.codes[inText - 1] || code === text.codes[inText + textGap])
  ) {
    match.stutters++;
  } else if (textGap === 2 && formGap === 2 && isSwap(text, codes, inText, inForm, 1)) {
    match.slips++;
    if (isDigit(codes.charCodeAt(inForm))) match.wrongDigits++;
  } else {
    match.slips += Math.max(textGap, formGap);
    for (let index = inForm; index < inForm + formGap; index++)
      if (isDigit(codes.charCodeAt(index))) match.wrongDigits++;
    if (formGap === 0 && isDigit(extra[0] ?? 0) && match.form.letters[inForm]?.kind === 'random') match.wrongDigits++;
  }
}

export function describeMatch(text: Skeleton, form: LooseForm, alignment: Alignment): Match {
  const [first, last] = trim(text, form.codes, alignment);
  const places = alignment.inForm.slice(first, last + 1);
  const inText = alignment.inText.slice(first, last + 1);
  const start = inText[0] as number;
  const end = (inText.at(-1) as number) + 1;
  const counts = { slips: 0, stutters: 0, wrongDigits: 0, leet: 0, unleet: 0, gaps: 0, breaks: 0, raggedEnds: 0 };
  const match: Match = { form, places, start, end, isContradicted: false, isOtherNumber: false, ...counts };
  for (let pair = 0; pair < places.length; pair++) {
    const place = places[pair] as number;
    const at = inText[pair] as number;
    const code = text.codes[at] as number;
    if (code !== form.codes.charCodeAt(place)) match[isDigit(code) ? 'leet' : 'unleet']++;
    if (pair === 0) continue;
    const textGap = at - (inText[pair - 1] as number) - 1;
    const formGap = place - (places[pair - 1] as number) - 1;
    if (textGap > 0 || formGap > 0) countSlips(match, text, at - textGap, place - formGap, textGap, formGap);
    if (!hasGap(text, at) && !hasGap(text, at - textGap)) continue;
    match.gaps++;
    const isBetweenWords = form.letters[place]?.word !== form.letters[place - formGap - 1]?.word;
    if (form.isInOrder ? !isBetweenWords : !form.secret.value.match(/[^\p{L}]/u)) match.breaks++;
  }
  if (match.stutters > 1) {
    while (match.end < text.length && !hasGap(text, match.end) && text.codes[match.end] === text.codes[end - 1])
      match.end++;
    while (!hasGap(text, match.start) && text.codes[match.start - 1] === text.codes[start]) match.start--;
  }
  match.end += misspeltEnd(text, match.end, form.codes.length - 1 - (places.at(-1) as number), 1);
  match.start -= misspeltEnd(text, match.start, places[0] as number, -1);
  match.raggedEnds = Number(!isEdge(text, match.start)) + Number(!isEdge(text, match.end));
  const { skeleton } = form.secret;
  match.isContradicted =
    form.isInOrder &&
    (goesOn(text, end, skeleton, (places.at(-1) as number) + 1, 1) ||
      goesOn(text, start, skeleton, places[0] as number, -1));
  match.isOtherNumber ||=
    form.isInOrder &&
    (goesOnWithOtherDigits(text, end, skeleton, (places.at(-1) as number) + 1, 1) ||
      goesOnWithOtherDigits(text, start, skeleton, places[0] as number, -1));
  return match;
}
