import { CUT } from './skeleton.js';

/** A stretch of a derived text, and the stretch of its source that it was copied or decoded from. */
export interface Segment {
  start: number;
  sourceStart: number;
  sourceEnd: number;
  isCopy: boolean;
}

/** One way to read a text. */
export interface Reader {
  name: string;
  /** A global pattern for the runs that it reads. */
  pattern: RegExp;
  /** A quicker pattern, without whose match a text has nothing for this reader. */
  needs?: RegExp;
  /** What a run says; undefined if it is not of this kind after all. Without it, a run is picked as it stands. */
  read?(run: RegExpExecArray): string | undefined;
  /** Characters kept on each side of a run, for a secret that is only partly written this way. */
  context: number;
  /** Set where the reader picks scattered bits out of the text: the bits charged for that freedom. */
  pickCost?: number;
  /** Whether what it yields can be encoded in turn. */
  nests?: boolean;
}

/** The text as a reader reads it, or '' if nothing is there for it. Fills `segments` only when given them. */
export function rewrite(text: string, reader: Reader, segments?: Segment[]): string {
  const { pattern, needs, read } = reader;
  if (needs?.test(text) === false) return '';
  if (!read && !segments) return text.match(pattern)?.join(' ') ?? '';
  pattern.lastIndex = 0;
  const first = pattern.exec(text);
  return first ? rewriteFrom(first, reader, segments) : '';
}

function rewriteFrom(
  first: RegExpExecArray,
  { pattern, read, context, pickCost }: Reader,
  segments?: Segment[],
): string {
  const text = first.input;
  let result = '';
  let done = 0;
  const copy = (from: number, to: number): void => {
    segments?.push({ start: result.length, sourceStart: from, sourceEnd: to, isCopy: true });
    result += text.slice(from, to);
  };
  for (let run: RegExpExecArray | null = first; run; run = pattern.exec(text)) {
    const reading = read ? read(run) : run[0];
    if (reading === undefined) continue;
    if (context === 0) {
      if (result && run.index > done) result += pickCost === undefined ? '\n' : ' ';
      else if (result && pickCost !== undefined) result += ' ';
    } else if (run.index - done <= context * (done > 0 ? 2 : 1)) {
      copy(done, run.index);
    } else {
      if (done > 0) copy(done, done + context);
      result += CUT;
      copy(run.index - context, run.index);
    }
    done = run.index + run[0].length;
    segments?.push({ start: result.length, sourceStart: run.index, sourceEnd: done, isCopy: false });
    result += reading;
  }
  if (done === 0 || context === 0) return result;
  copy(done, done + context);
  return done + context < text.length ? result + CUT : result;
}

/** Where a span of the rewritten text came from. A decoded run is taken whole. */
export function spanInSource(text: string, reader: Reader, [start, end]: [number, number]): [number, number] {
  const segments: Segment[] = [];
  rewrite(text, reader, segments);
  const first = segments.findLast((segment) => segment.start <= start) as Segment;
  const last = segments.findLast((segment) => segment.start < end) as Segment;
  return [
    first.sourceStart + (first.isCopy ? start - first.start : 0),
    last.isCopy ? last.sourceStart + end - last.start : last.sourceEnd,
  ];
}
