import type { ComponentChild, VNode } from 'preact';
import { excerpt } from '../../../util/text.js';

// Controls but for tabs and line ends, lone surrogates, and all that a font draws as nothing.
const UNSEEN = String.raw`(?:(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800])+`;
const LOOK_ALIKE = String.raw`[\p{Script=Cyrillic}\p{Script=Greek}]`;
const AMID_LATIN = `(?<=[A-Za-z])${LOOK_ALIKE}+|(?<!${LOOK_ALIKE})${LOOK_ALIKE}+(?=[A-Za-z])`;
const DECEPTIVE = new RegExp(`(${UNSEEN})|${AMID_LATIN}`, 'gu');
const MOST_NAMED = 6;
const TAGS = 0xe0000;

const pointsOf = (text: string): number[] => Array.from(text, (character) => character.codePointAt(0) ?? 0);
const nameOf = (point: number): string => `U+${point.toString(16).toUpperCase().padStart(4, '0')}`;

/** Tag characters mirror ASCII, and a model reads them as such. */
function spell(run: string): string {
  const points = pointsOf(run);
  const tags = points.filter((point) => point >= TAGS + 0x20 && point < TAGS + 0x7f);
  const others = points.filter((point) => point < TAGS + 0x20 || point >= TAGS + 0x7f);
  return [
    ...others.slice(0, MOST_NAMED).map(nameOf),
    ...(others.length > MOST_NAMED ? [`and ${others.length - MOST_NAMED} more`] : []),
    ...(tags.length > 0 ? [`hidden tags: ${tags.map((point) => String.fromCharCode(point - TAGS)).join('')}`] : []),
  ].join(' ');
}

/** Text as children of an element, with invisible characters named and look-alike letters underlined. */
export function revealed(text: string): ComponentChild[] {
  const parts: ComponentChild[] = [];
  let end = 0;
  for (const { 0: found, 1: unseen, index } of text.matchAll(DECEPTIVE)) {
    parts.push(
      text.slice(end, index),
      unseen ? (
        <span class="unseen">{spell(unseen)}</span>
      ) : (
        <span class="look-alike" title={`Not Latin: ${pointsOf(found).slice(0, MOST_NAMED).map(nameOf).join(' ')}`}>
          {found}
        </span>
      ),
    );
    end = index + found.length;
  }
  return [...parts, text.slice(end)];
}

/** For where only a string will do, such as an option or a chart's label. */
export function plain(text: string, most = 80): string {
  return excerpt(text, most).replace(DECEPTIVE, (found, unseen) => (unseen ? `[${spell(found)}]` : found));
}

/** A name or a sentence that came from a probe, a config or the application. */
export function Text({ of, most = 300 }: { of: string; most?: number }): VNode | string {
  // Cut here, since `excerpt` would also drop the invisible characters that count as white space.
  const text = of.length > most ? `${of.slice(0, most - 1)}…` : of;
  return /^[ -~]*$/.test(text) ? text : <bdi>{revealed(text)}</bdi>;
}

export function count(number: number): string {
  return number.toLocaleString('en-US');
}
