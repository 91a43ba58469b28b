export type Span = readonly [from: number, to: number];

export function spansOf(text: string, pattern: RegExp, isWanted: (match: string) => boolean = () => true): Span[] {
  return [...text.matchAll(pattern)].flatMap(({ 0: match, index }): Span[] =>
    isWanted(match) ? [[index, index + match.length]] : [],
  );
}

/** Spans that touch or overlap are replaced as one. `cover` gets its length, and the first of them. */
export function coverSpans<Found extends { span: Span }>(
  text: string,
  found: readonly Found[],
  cover: (length: number, first: Found) => string,
): string {
  const merged: { from: number; to: number; first: Found }[] = [];
  for (const each of found.toSorted((a, b) => a.span[0] - b.span[0])) {
    const [from, to] = [each.span[0], Math.min(each.span[1], text.length)];
    const last = merged.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (from < to) merged.push({ from, to, first: each });
  }
  const parts = merged.map(({ from, to, first }, index) => {
    return text.slice(merged[index - 1]?.to ?? 0, from) + cover(to - from, first);
  });
  return parts.join('') + text.slice(merged.at(-1)?.to ?? 0);
}
