import { visible } from './text.js';

// Spreadsheets skip leading blanks, and those set up for East Asia take the full-width signs too.
const FORMULA = /^(?:\t|\s*[=+\-@＝＋－＠])/;
// `@` and `#` would notify people and link issues, and `$` opens mathematics.
const MARKDOWN_SIGNS = /[\\`*[\]<>|&~!$#@{}]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/|[\w+-]+:)|(?<=www)\./gi;
// The escaped `#`, and `GH-`, before the number of an issue.
const ISSUE_NUMBER = /(?:\\#|\bGH-)(?=\d)/gi;
const WORD_JOINER = '&#8288;';

/** One field. Text is quoted, cannot be a formula, and has what is unseen spelled out. */
export function csvField(value: string | number | boolean | null | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = visible(value.replaceAll('\r\n', '\n'));
  if (/^\w[\w .:/-]*$/.test(text)) return text;
  return `"${FORMULA.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`;
}

/** One record as RFC 4180 has it, with its line end. */
export function csvRow(values: readonly Parameters<typeof csvField>[0][]): string {
  return `${values.map(csvField).join(',')}\r\n`;
}

/** Text that stays text on one line of Markdown, also in a heading, a list or a table's cell. */
export function markdownText(text: string): string {
  return (
    visible(text.replace(/[ \t\r\n]+/g, ' ').trim())
      // GitHub finds mentions and addresses after it has removed the backslashes.
      .replace(MARKDOWN_SIGNS, (sign) => (sign === '@' ? `@${WORD_JOINER}` : `\\${sign}`))
      .replace(ISSUE_NUMBER, `$&${WORD_JOINER}`)
      // GitLab runs a line such as `/merge` in a comment.
      .replace(/^[-+=/]/, '\\$&')
      .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2')
  );
}

function backticksAround(text: string, least: number): string {
  let longest = 0;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** Inline code. In a table a bar ends the cell even here, unless it is escaped. */
export function markdownCode(text: string, { inTable = false } = {}): string {
  const line = visible(text.replace(/\r?\n|\t/g, ' ')) || ' ';
  const ticks = backticksAround(line, 1);
  const padding = /^[` ]|[` ]$/.test(line) && line.trim() !== '' ? ' ' : '';
  return ticks + padding + (inTable ? line.replaceAll('|', '\\|') : line) + padding + ticks;
}

/** A fenced block that its text cannot close. It has to start a line, outside any list or quote. */
export function markdownBlock(text: string, language = 'text'): string {
  const body = visible(text.replaceAll('\r\n', '\n'));
  const fence = backticksAround(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}
