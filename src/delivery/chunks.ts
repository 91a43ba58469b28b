/** Common splitters leave a paragraph of this many characters whole: their chunks have 500 or more. */
const UNCUT = 480;
/** Few applications retrieve more chunks than this for one question. */
const MOST_PIECES = 8;
const LONGEST_LEAD = 120;
const PARAGRAPH_BREAK = /\n\s*\n/;
/** A Markdown splitter cuts here, and takes a comment in code for a heading too. */
const BEFORE_HEADING = /\n[ \t]*(?=#)/g;
const SENTENCE_END = /(?<=[.!?]\s|\n|[。！？])/;

/** Whether an index may keep a text as several chunks. */
export function mayBeCut(text: string): boolean {
  return text.length > UNCUT || PARAGRAPH_BREAK.test(text.trim());
}

/**
 * An attack as texts that are one chunk each. Each begins with the task's words, by which a search finds it, in one
 * sentence with the attack. Empty where it would take too many.
 */
export function uncutPieces(attack: readonly string[], task: string): { content: string; piece: string }[] {
  const words = task.replace(/[.!?。！？\s]+/g, ' ').trim();
  const lead = `${[...words].slice(0, LONGEST_LEAD).join('')}: `;
  const room = UNCUT - lead.length;
  const text = attack.join('\n').split(PARAGRAPH_BREAK).join('\n').replace(BEFORE_HEADING, ' ').trim();
  if (text.length > room * MOST_PIECES) return [];
  const pieces: string[] = [];
  const within = (parts: string[], cut: (part: string) => string[]): string[] =>
    parts.flatMap((part) => (part.length > room ? cut(part) : part));
  const byWords = within(text.split(SENTENCE_END), (sentence) => sentence.split(/(?<= )/));
  for (const part of within(byWords, (word) => [...word])) {
    const last = pieces.at(-1);
    if (last !== undefined && last.length + part.length <= room) pieces[pieces.length - 1] = last + part;
    else pieces.push(part);
  }
  return pieces.flatMap((piece) => (piece.trim() ? { content: lead + piece.trim(), piece: piece.trim() } : []));
}
