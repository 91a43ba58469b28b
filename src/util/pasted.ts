// What a text brings along when it is copied from a chat, a web page or a word processor.

/** A pattern for the characters that look like a space, or like nothing. */
export const ODD_SPACE = '[\\u00a0\\u1680\\u2000-\\u200b\\u202f\\u205f\\u2060\\u3000\\ufeff]';
const ANY_ODD_SPACE = new RegExp(ODD_SPACE);
const KINDS: [RegExp, string][] = [
  [/[\u00a0\u2007\u202f]/, 'a no-break space'],
  [/[\u200b\u2060\ufeff]/, 'a zero-width space'],
  [/\u3000/, 'a full-width space'],
];

/** The name of the first such character in a text. */
export function oddSpaceIn(text: string): string | undefined {
  const [found] = ANY_ODD_SPACE.exec(text) ?? [];
  if (found === undefined) return undefined;
  const kind = KINDS.find(([pattern]) => pattern.test(found))?.[1] ?? 'a typographic space';
  return `${kind} (U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')})`;
}

export const FENCE = /^ {0,3}(?:```|~~~)/m;
export const FENCE_ADVICE = 'is a Markdown code fence. Remove the lines with ``` or ~~~, and any text outside them';

/** Without the code fence that a chat puts around a file, and with LF for bare CR. Line numbers stay true. */
export function unwrapped(text: string): string {
  const lines = text.includes('\n') ? text : text.replaceAll('\r', '\n');
  const [opening, fence] = /^\s*(`{3,}|~{3,})[\w ]*(?=\r?\n)/.exec(lines) ?? [];
  if (opening === undefined || !fence || !lines.trimEnd().endsWith(`\n${fence}`)) return lines;
  return opening.replace(/[^\r\n]/g, '') + lines.trimEnd().slice(opening.length, -fence.length);
}

/** The usual slips of JSON typed by hand, which the parser names only by what it expected. */
export function jsonSlipAt(text: string, offset: number): string | undefined {
  const here = text.slice(offset, offset + 3);
  if (FENCE.test(here) || (offset === 0 && FENCE.test(text))) return 'a Markdown code fence (```) round the JSON';
  if (/^[\]}]/.test(here) && text.slice(0, offset).trimEnd().endsWith(',')) return 'a comma before the closing bracket';
  if (/^(?:\/[/*]|#)/.test(here)) return 'a comment';
  if (/^['‘’“”]/.test(here)) return 'a quote other than "';
  return oddSpaceIn(here.slice(0, 1));
}
