import { isUtf8 } from 'node:buffer';
import { UsageError } from '../../util/errors.js';
import { reference } from './references.js';

export class UnfinishedCommand extends UsageError {
  constructor() {
    super('The cURL command ends inside a quotation. Copy the whole of it');
  }
}

const CONTROLS: Record<string, string> = { a: '\x07', b: '\b', e: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const VARIABLE = /\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/;
const POSIX_PIECE = new RegExp(
  [
    /(?<space>\s+)|(?<joint>\\[ \t]*\n)|(?<end>[;|&>])/,
    /\$'(?<ansi>(?:[^'\\]|\\[\s\S])*)'|'(?<single>[^']*)'|"(?<double>(?:[^"\\]|\\[\s\S])*)"/,
    /\\(?<escaped>[\s\S]?)|(?<command>\$\([^)]*\)|`[^`]*`)/,
    // A shell would end the command at the & of an unquoted URL, which nobody means.
    /(?<bare>(?:[^\s'"\\;|>$]|\$(?!['(]))+)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);

/** The commands in a text, each as its words. It is only read: nothing in it is run, and no variable is looked up. */
export function commandsIn(copied: string): string[][] {
  const text = copied.replace(/\r\n/g, '\n');
  const firstSign = /\s(?:\$?'|\\\n|\^["\n])|\w""[:,}]/.exec(text)?.[0] ?? '';
  return (/[\^"]/.test(firstSign) ? cmdCommands(text) : posixCommands(text)).filter((words) => words.length > 0);
}

class Commands {
  readonly all: string[][] = [[]];
  #word: string | undefined;

  add(text: string): void {
    this.#word = (this.#word ?? '') + text;
  }

  endWord(): void {
    if (this.#word !== undefined) this.all.at(-1)?.push(this.#word);
    this.#word = undefined;
  }

  endCommand(): string[][] {
    this.endWord();
    this.all.push([]);
    return this.all;
  }
}

function posixCommands(text: string): string[][] {
  const commands = new Commands();
  const pieces = new RegExp(POSIX_PIECE);
  while (pieces.lastIndex < text.length) {
    const groups = pieces.exec(text)?.groups;
    if (!groups) throw new UnfinishedCommand();
    const { space, end, ansi, single, double, escaped, command, bare } = groups;
    if (space) commands.endWord();
    else if (end) commands.endCommand();
    else if (ansi !== undefined) commands.add(unescapeAnsi(ansi));
    else if (double !== undefined || bare) commands.add(expand(double ?? bare ?? ''));
    else if (single !== undefined || escaped || command) commands.add(single ?? escaped ?? command ?? '');
  }
  return commands.endCommand();
}

function expand(text: string): string {
  return text.replace(
    new RegExp(`\\\\([$\`"\\\\\\n])|${VARIABLE.source}`, 'g'),
    (_whole, escaped?: string, braced?: string, name?: string) =>
      escaped === undefined ? reference(braced ?? name ?? '') : escaped.replace('\n', ''),
  );
}

function unescapeAnsi(text: string): string {
  const escapes =
    /((?:\\x[\da-fA-F]{1,2}|\\[0-7]{1,3})+)|\\u([\da-fA-F]{1,4})|\\U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|\\(.)/gs;
  return text.replace(escapes, (whole, run?: string, unit?: string, point?: string, sign = '') => {
    if (unit ?? point) return String.fromCodePoint(Number.parseInt(unit ?? point ?? '', 16));
    if (!run) return CONTROLS[sign] ?? (/['"\\?]/.test(sign) ? sign : whole);
    const codes = run.slice(1).split('\\');
    const bytes = Buffer.from(codes.map((code) => Number(code.startsWith('x') ? `0${code}` : `0o${code}`)));
    // To bash these are bytes, but Firefox and Safari write é as \xe9.
    return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
  });
}

/** Reads what the browser meant by its escapes, which is not always what cmd.exe would make of them. */
function cmdCommands(text: string): string[][] {
  const plain = text.replace(/\^\n\n?|\^(.)/g, (_whole, sign?: string) => sign ?? '\n');
  const commands = new Commands();
  for (const [piece, quoted] of plain.matchAll(/"((?:[^"\\]|\\[\s\S]|"")*)"|\s+|[^\s"]+|"/g)) {
    if (piece === '"') throw new UnfinishedCommand();
    if (quoted !== undefined) commands.add(quoted.replace(/\\([\\"$`])|"(")/g, '$1$2'));
    else if (piece === '&' || piece === '|') commands.endCommand();
    else if (piece.trim() === '') commands.endWord();
    else commands.add(piece);
  }
  return commands.endCommand();
}
