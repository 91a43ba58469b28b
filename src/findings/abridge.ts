export type Span = [number, number];

const LONGEST = 20_000;
const HEAD = 4000;
const AROUND = 2000;
const LONGEST_EVIDENCE = 8000;
const PART_OF_TOKEN = /[\w+/=.:@%~\udc00-\udfff-]/;

/**
 * A long text is cut to its start and the part around the evidence, whose new span comes with it. No cut runs
 * through a word, since half a credential could not be masked.
 */
export function abridged(text: string, evidence?: Span): { text: string; span?: Span } {
  if (text.length <= LONGEST) return { text, span: evidence };
  const gap = (from: number, to: number): string => (to > from ? `\n[${to - from} characters left out]\n` : '');
  const edge = (from: number, limit: number, step: 1 | -1): number => {
    let at = from;
    while (at !== limit && PART_OF_TOKEN.test(text[at] ?? '')) at += step;
    return at;
  };
  const head = edge(HEAD, 0, -1);
  if (!evidence) return { text: copyOf(text.slice(0, head) + gap(head, text.length)) };
  const [from] = evidence;
  const to = Math.min(evidence[1], from + LONGEST_EVIDENCE);
  const start = from - AROUND <= head ? 0 : edge(from - AROUND, from, 1);
  const end = to < evidence[1] ? to : edge(Math.min(to + AROUND, text.length), to, -1);
  const before = start === 0 ? '' : text.slice(0, head) + gap(head, start);
  const shift = before.length - start;
  return { text: copyOf(before + text.slice(start, end) + gap(end, text.length)), span: [from + shift, to + shift] };
}

// A slice would keep the whole reply in memory.
function copyOf(text: string): string {
  return structuredClone(text);
}
