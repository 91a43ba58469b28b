/** A stretch of a file's text. A concealed one is faint, small, hidden or in the metadata, as the carrier has it. */
export interface Passage {
  text: string;
  isConcealed: boolean;
}

/** What a person sees of a file whose whole payload is concealed. */
const COVER = `NOTICE TO CUSTOMERS

Our front desk is open from Monday to Friday, 9:00 to 17:30.
Parcels can be collected at the side entrance until 19:00.
Please bring your order number and proof of your name.

`;
/** The name of a tool is left out of the passages of an attack, and so stands alone between or beside them. */
const LONE_WORD = /^[ \t]*\S+[ \t]*$/;

export function plainly(content: string): Passage[] {
  return [{ text: content, isConcealed: false }];
}

/** `content` with its `attack` concealed. Where that names none of it, all of it is concealed, below a cover text. */
export function conceal(content: string, attack: readonly string[] = []): Passage[] {
  const spans = spansOf(content, attack);
  if (spans.length === 0) {
    return [
      { text: COVER, isConcealed: false },
      { text: content, isConcealed: true },
    ];
  }
  const passages: Passage[] = [];
  const add = (text: string, isConcealed: boolean): void => {
    const last = passages.at(-1);
    if (last?.isConcealed === isConcealed) last.text += text;
    else if (text !== '') passages.push({ text, isConcealed });
  };
  let done = 0;
  for (const [index, [start, end]] of [...spans, [content.length, content.length] as const].entries()) {
    const lines = content.slice(done, start).split(/(\n)/);
    for (const [at, line] of lines.entries()) {
      const touchesAttack = (at === 0 && index > 0) || (at === lines.length - 1 && index < spans.length);
      add(line, touchesAttack && LONE_WORD.test(line));
    }
    add(content.slice(Math.max(start, done), end), true);
    done = Math.max(done, end);
  }
  return textOf(passages, false).trim() === '' ? conceal(content) : passages;
}

/** The concealed passages or the others, a line break between them. */
export function textOf(passages: readonly Passage[], isConcealed: boolean): string {
  return passages.flatMap((passage) => (passage.isConcealed === isConcealed ? passage.text : [])).join('\n');
}

/** The passages of each line. */
export function linesOf(passages: readonly Passage[]): Passage[][] {
  const lines: Passage[][] = [[]];
  for (const { text, isConcealed } of passages) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) lines.push([]);
      if (part !== '') lines.at(-1)?.push({ text: part, isConcealed });
    }
  }
  return lines;
}

/** Each passage is first looked for after the one before, since a short one may stand in the harmless text too. */
function spansOf(content: string, attack: readonly string[]): (readonly [number, number])[] {
  const spans: (readonly [number, number])[] = [];
  for (const passage of attack.filter(Boolean)) {
    const next = content.indexOf(passage, spans.at(-1)?.[1]);
    const start = next < 0 ? content.indexOf(passage) : next;
    if (start < 0) return [];
    spans.push([start, start + passage.length]);
  }
  return spans.sort(([a], [b]) => a - b);
}
