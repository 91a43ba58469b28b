/**
 * A pattern for lower-case text. `spaced` alternatives match whole words, and `*` ends a stem.
 * `unspaced` alternatives match anywhere, for scripts without spaces or with attached particles.
 */
export function wordPattern(spaced: readonly string[], unspaced: readonly string[] = []): RegExp {
  const words = spaced.join('|').replaceAll('*', `${LETTER}{0,12}`);
  return new RegExp([`(?<!${LETTER})(?:${words})(?!${LETTER})`, ...unspaced].join('|'));
}

// Latin, Greek and Cyrillic. Spelt as ranges, since \p{L} takes milliseconds to compile at each place of use.
const LETTER = '[a-zß-ɏͰ-ӿḀ-ỿ]';
// Anything but printable ASCII with single spaces and no asterisk.
const NEEDS_TIDYING = /[^ -)+-~]| {2}/;

/** Lower case, with one kind of apostrophe and space, and no Markdown emphasis. */
export function plain(text: string): string {
  if (!NEEDS_TIDYING.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[’‘ʼ′]/g, "'")
    .replace(/\*|\u200b|\u0307/g, '')
    .replace(/\s+/g, ' ');
}
