// The ways in which YAML reads a text otherwise than the person who typed it meant.
import { type Document, isMap, isScalar, isSeq, type Scalar } from 'yaml';
import { excerpt } from '../util/text.js';

/** The parser names only the errors that follow from these. */
const ANYWHERE: [RegExp, string][] = [
  [/^```/, 'is a Markdown code fence. Remove the lines with ```'],
  [/^\t/, 'is indented with a tab. YAML takes spaces only'],
  [/^ *(?:-|(?:- )?[\w-]+:)?\u00a0/, 'has a no-break space where YAML needs a plain one'],
];
/** These are right in many places, so they are named only in or just before a line with an error. */
const NEAR_AN_ERROR: [RegExp, string][] = [
  [/[:[,-] *[“„‘]/, 'has curly quotes, which YAML takes for text. Use " or \''],
  [/\$\{\{/, `has \${{ … }}, which only a GitHub workflow fills. In the config, write "\${NAME}", in quotes`],
  [/^[^"'#]*?[[{][^"'#[{]*\$\{\w/, `has \${NAME} between brackets, where YAML needs quotes around it: "\${NAME}"`],
  [/(?:[[,:-] +|\[)%\w+%/, `has %NAME%, which only Windows fills. In the config, write "\${NAME}", in quotes`],
  [
    /^ *[^"'#\s][^"'#]* #\S/,
    'has a # after a space, which starts a comment. If it is part of a text, put that in quotes',
  ],
];
const LONGEST_SEARCHED = 2000;

/** The likely causes of the syntax errors at `offsets`. */
export function causesOfErrors(text: string, offsets: readonly number[]): { line: number; message: string }[] {
  const firstError = text.slice(0, offsets[0]).split('\n').length;
  const rows = text.split('\n').map((row) => row.slice(0, LONGEST_SEARCHED));
  const firstOf = (
    slips: [RegExp, string][],
    isCandidate: (line: number) => boolean,
  ): { line: number; message: string }[] =>
    slips.flatMap(([pattern, message]) => {
      const line = rows.findIndex((row, index) => isCandidate(index + 1) && pattern.test(row)) + 1;
      return line === 0 ? [] : [{ line, message }];
    });
  return [
    ...firstOf(ANYWHERE, () => true),
    ...firstOf(NEAR_AN_ERROR, (line) => line === firstError || line === firstError - 1).slice(0, 1),
  ];
}

export interface PlainText {
  path: PropertyKey[];
  value: unknown;
  /** What YAML took from it. `mayBeMeant` is set where that reads like a real comment. */
  loss?: { message: string; mayBeMeant?: boolean };
}

export function plainTextsOf(document: Document, text: string): PlainText[] {
  const found: PlainText[] = [];
  const visit = (node: unknown, path: PropertyKey[], parentStart: number): void => {
    if (isScalar(node) && node.type === 'PLAIN') {
      found.push({ path, value: node.value, loss: lostStart(node) ?? lostEnd(node, text, parentStart) });
    } else if (isSeq(node)) {
      for (const [index, item] of node.items.entries()) visit(item, [...path, index], node.range?.[0] ?? 0);
    } else if (isMap(node)) {
      for (const { key, value } of node.items) visit(value, [...path, String(key)], node.range?.[0] ?? 0);
    }
  };
  visit(document.contents, [], 0);
  return found;
}

const QUOTE_IT = 'Put the text in quotes';

function lostStart({ tag, anchor }: Scalar): PlainText['loss'] {
  if (tag !== undefined && !tag.startsWith('tag:yaml.org')) {
    return { message: `loses its start: YAML reads "${excerpt(tag, 30)}" as a tag. ${QUOTE_IT}` };
  }
  // As with &lt; at the start of a payload.
  if (anchor !== undefined && /[;#=]/.test(anchor)) {
    return { message: `loses its start: YAML reads "&${excerpt(anchor, 30)}" as an anchor. ${QUOTE_IT}` };
  }
  return undefined;
}

function lostEnd({ value, range }: Scalar, text: string, parentStart: number): PlainText['loss'] {
  const following = /(\s*)(#.*)/y;
  following.lastIndex = range?.[1] ?? text.length;
  const [, gap = '', comment] = following.exec(text) ?? [];
  if (comment === undefined) return undefined;
  const isOnNextLine = gap.includes('\n');
  if (isOnNextLine) {
    const continuesText = gap.length - gap.lastIndexOf('\n') > parentStart - text.lastIndexOf('\n', parentStart);
    const isSwitchedOffLine = /^#+(?:\s|$|-|[\w-]+:)/.test(comment);
    if (!continuesText || isSwitchedOffLine) return undefined;
  }
  // A comment as people write it has a space after its #, and often several before it.
  const isSpaced = /^#(?:\s|$)/.test(comment);
  if (isSpaced && gap.length > 1) return undefined;
  const isNumberSign = /^# \d/.test(comment) && /(?:^| )\p{L}?\p{Ll}+$/u.test(String(value));
  // The words of the comment are left out, since they may be part of a credential.
  return {
    message: `loses its end: YAML reads a # after a space as the start of a comment. ${QUOTE_IT}. If it is a comment, put two spaces before the # and one after it`,
    mayBeMeant: isSpaced && !isNumberSign,
  };
}
