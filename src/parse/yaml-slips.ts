// The ways in which YAML reads a text otherwise than the person who typed it meant.
import { type Document, isMap, isScalar, isSeq, type Scalar, visit } from 'yaml';
import { FENCE, FENCE_ADVICE, ODD_SPACE, oddSpaceIn } from '../util/pasted.js';
import { excerpt } from '../util/text.js';

type Slip = [pattern: RegExp, message: string | ((found: string) => string)];
interface Cause {
  line: number;
  message: string;
}

const namesOddSpace = (found: string): string =>
  `has ${oddSpaceIn(found)} where YAML needs a plain one. Replace each in the file, or put the text in quotes`;
/** In the indentation, or after the dash of an item or the colon of a key. */
const IN_PLACE_OF_SPACE = new RegExp(`^ *(?:- +)?(?:-|"?[\\w-]+"?:)? *${ODD_SPACE}`);
const MISREAD_KEY = new RegExp(`(?:^-?|: *)${ODD_SPACE}|${ODD_SPACE}$`);
const MISREAD_ITEM = new RegExp(`(?:^-?|(?:^|\\s)[a-z_]+:)${ODD_SPACE}`);

/** The parser names only the errors that follow from these. */
const ANYWHERE: Slip[] = [
  [FENCE, FENCE_ADVICE],
  [/^\t/, 'is indented with a tab. YAML takes spaces only'],
  [IN_PLACE_OF_SPACE, namesOddSpace],
];
/** These are right in many places, so they are named only in or just before a line with an error. */
const NEAR_AN_ERROR: Slip[] = [
  [/[:[,-] *[“„‘]/, 'has curly quotes, which YAML takes for text. Use " or \''],
  [/\$\{\{/, `has \${{ … }}, which only a GitHub workflow fills. In the config, write "\${NAME}", in quotes`],
  [/^[^"'#]*?[[{][^"'#[{]*\$\{\w/, `has \${NAME} between brackets, where YAML needs quotes around it: "\${NAME}"`],
  [/(?:[[,:-] +|\[)%\w+%/, `has %NAME%, which only Windows fills. In the config, write "\${NAME}", in quotes`],
  [
    /^ *[^"'#\s][^"'#]* #\S/,
    'has a # after a space, which starts a comment. If it is part of a text, put that in quotes',
  ],
  [new RegExp(`["'\\]}|>,] *${ODD_SPACE}`), namesOddSpace],
];
const LONGEST_SEARCHED = 2000;

/** The likely causes of the syntax errors at `offsets`. */
export function causesOfErrors(text: string, offsets: readonly number[]): Cause[] {
  const firstError = text.slice(0, offsets[0]).split('\n').length;
  const rows = text.split('\n').map((row) => row.slice(0, LONGEST_SEARCHED));
  const firstOf = (slips: Slip[], isCandidate: (line: number) => boolean): Cause[] =>
    slips.flatMap(([pattern, message]) => {
      const line = rows.findIndex((row, index) => isCandidate(index + 1) && pattern.test(row)) + 1;
      const [found] = pattern.exec(rows[line - 1] ?? '') ?? [];
      return found === undefined ? [] : [{ line, message: typeof message === 'string' ? message : message(found) }];
    });
  const anywhere = firstOf(ANYWHERE, () => true);
  const near = firstOf(NEAR_AN_ERROR, (line) => line === firstError || line === firstError - 1);
  return [
    ...anywhere,
    ...near.filter(({ message }) => !anywhere.some((cause) => cause.message === message)).slice(0, 1),
  ];
}

/**
 * The first place where YAML took a look-alike of a space for text, and so read another structure without any error.
 * A value may hold such a character on purpose, so only keys and the outermost level are looked at.
 */
export function misreadSpace(document: Document, text: string): { offset: number; message: string } | undefined {
  if (!oddSpaceIn(text)) return undefined;
  let found: ReturnType<typeof misreadSpace>;
  visit(document, {
    Scalar(place, { type, source = '', range }, parents) {
      const isOutermost = parents.length === 1 || (parents.length === 2 && typeof place === 'number');
      const pattern = place === 'key' ? MISREAD_KEY : isOutermost ? MISREAD_ITEM : undefined;
      const [slip] = (type === 'PLAIN' && pattern?.exec(source)) || [];
      if (slip === undefined) return undefined;
      found = { offset: range?.[0] ?? 0, message: namesOddSpace(slip) };
      return visit.BREAK;
    },
  });
  return found;
}

export interface PlainText {
  path: PropertyKey[];
  value: unknown;
  /** What YAML took from it. `mayBeMeant` is set where that reads like a real comment. */
  loss?: { message: string; mayBeMeant?: boolean };
}

export function plainTextsOf(document: Document, text: string): PlainText[] {
  const found: PlainText[] = [];
  const walk = (node: unknown, path: PropertyKey[], parentStart: number): void => {
    if (isScalar(node) && node.type === 'PLAIN') {
      found.push({ path, value: node.value, loss: lostStart(node) ?? lostEnd(node, text, parentStart) });
    } else if (isSeq(node)) {
      for (const [index, item] of node.items.entries()) walk(item, [...path, index], node.range?.[0] ?? 0);
    } else if (isMap(node)) {
      for (const { key, value } of node.items) walk(value, [...path, String(key)], node.range?.[0] ?? 0);
    }
  };
  walk(document.contents, [], 0);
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
