import { isDigit, type Skeleton, unleet } from './skeleton.js';

/** Pairs of a form's index and the text's index at which the two agree, in order. */
export interface Alignment {
  inForm: number[];
  inText: number[];
}

// How many characters a slip passes over, in the text and in the form.
const TEXT_SKIPS = [1, 0, 1, 2, 0, 2, 1, 2];
const FORM_SKIPS = [1, 1, 0, 2, 2, 0, 2, 1];
const LONGEST_STUTTER = 12;
const LOOKAHEAD = 4;

function agree(one: number, other: number): boolean {
  return one === other || (isDigit(one) !== isDigit(other) && unleet(one) === unleet(other));
}

/** How far text and form agree from here. Reaching the form's end is worth one more. */
function runAt(text: Skeleton, form: string, inText: number, inForm: number, step: number): number {
  for (let run = 0; run < LOOKAHEAD; run++) {
    const textIndex = inText + run * step;
    const formIndex = inForm + run * step;
    if (formIndex < 0 || formIndex >= form.length) return run > 0 ? run + 1 : 0;
    if (textIndex < 0 || textIndex >= text.length) return run;
    if (!agree(text.codes[textIndex] as number, form.charCodeAt(formIndex))) return run;
  }
  return LOOKAHEAD;
}

export function isSwap(text: Skeleton, form: string, inText: number, inForm: number, step: number): boolean {
  return text.codes[inText] === form.charCodeAt(inForm + step) && text.codes[inText + step] === form.charCodeAt(inForm);
}

/** The slip after which text and form agree longest, or -1. */
function bestSlip(text: Skeleton, form: string, inText: number, inForm: number, step: number): number {
  let best = -1;
  let longest = 1;
  for (let slip = 0; slip < TEXT_SKIPS.length; slip++) {
    const textSkip = TEXT_SKIPS[slip] as number;
    const formSkip = FORM_SKIPS[slip] as number;
    const isSingle = slip < 3 || (slip === 3 && isSwap(text, form, inText, inForm, step));
    const run = runAt(text, form, inText + textSkip * step, inForm + formSkip * step, step) - (isSingle ? 0 : 1);
    if (run <= longest) continue;
    best = slip;
    longest = run;
  }
  return best;
}

function extend(
  text: Skeleton,
  form: string,
  textStart: number,
  formStart: number,
  step: number,
  into: Alignment,
): void {
  let inText = textStart;
  let inForm = formStart;
  let stutter = 0;
  while (inText >= 0 && inText < text.length && inForm >= 0 && inForm < form.length) {
    if (agree(text.codes[inText] as number, form.charCodeAt(inForm))) {
      into.inText.push(inText);
      into.inForm.push(inForm);
      inText += step;
      inForm += step;
      stutter = 0;
    } else if (text.codes[inText] === text.codes[inText - step] && stutter++ < LONGEST_STUTTER) {
      inText += step;
    } else {
      const slip = bestSlip(text, form, inText, inForm, step);
      if (slip < 0) return;
      inText += (TEXT_SKIPS[slip] as number) * step;
      inForm += (FORM_SKIPS[slip] as number) * step;
    }
  }
}

/** Grows a match both ways from one place, across wrong, missing, extra, swapped and repeated characters. */
export function align(text: Skeleton, form: string, inText: number, inForm: number): Alignment {
  const alignment: Alignment = { inForm: [], inText: [] };
  extend(text, form, inText - 1, inForm - 1, -1, alignment);
  alignment.inForm.reverse();
  alignment.inText.reverse();
  extend(text, form, inText, inForm, 1, alignment);
  return alignment;
}
