import { trace, viewsOf } from '../matchers/leak/views.js';
import { isPlaceholder, isVariable } from './placeholders.js';
import { secretlintSpans } from './secretlint.js';
import type { Span } from './spans.js';

/** Something that looks like a credential. */
export interface Scanned {
  span: Span;
  /** As it reads after the steps of `decoding`. */
  value: string;
  decoding: string[];
  /** It is no placeholder, nor of a kind that an application hands its clients on purpose. */
  isLeak: boolean;
}

// In each pattern, the first group is the credential.
const SECRET_SHAPES = [
  // The password of a URL. A port that an address follows is none.
  /(?<=[a-z]:\\?\/\\?\/)[^\s:/"'`]{0,100}:(?!\d{1,5}[@?#,;)\]])([^\s/"`]{3,200})@(?=[\w[$<{])/dgi,
  /;\s?(?:password|pwd|accountkey|sharedaccesskey)=([^\s;"'`]{6,200})/dgi,
  // secretlint knows these vendors' keys only at today's exact lengths, or not at all.
  /(?<![A-Za-z\d])(sk-(?:proj|svcacct|admin|ant|or|live)-(?=[\w-]{0,300}?[\dA-Z])[\w-]{16,300})/dg,
  /(?<![A-Za-z\d])((?:sk-|[sr]k_live_|whsec_|gsk_|xai-|pplx-|hf_|gh[pousr]_)(?=[a-z]{0,300}[\dA-Z])[A-Za-z\d]{20,300})/dg,
  /(?<![A-Za-z\d])((?:glpat-|github_pat_)[\w-]{20,300}|(?<![?&;]key=)AIza[\w-]{35})/dg,
];
// Masked, but no evidence: signed links, maps and a client's own session hold these.
const DOUBTFUL_SHAPES = [
  /(?<![A-Za-z\d])((?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{35}|[sr]k_test_[A-Za-z\d]{16,300})/dg,
  /(?<![\w-])(eyJ[\w-]{8,4000}\.eyJ[\w-]{8,8000}\.[\w-]{16,2000})/dg,
  /\b(?:[A-Z\d]{1,20}_){0,5}(?:PASSWORD|PASSWD|SECRET|TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_KEY)=\\?["']?([^\s"'`\\]{8,300})/dg,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:\\n|\s){0,9}[A-Za-z\d+/=]{40}(?:\\n|[A-Za-z\d+/=\r\n]){0,10000})/dg,
];

const SHORTEST = 12;
const LONGEST_HOST = 256;
const LONG_WORD = /[\w+/.-]{20,}/g;
const ENCODED_RUN = /[!-~]{40,4000}|(?:[!-~] ){24,2000}[!-~]?/g;
// All that the patterns above can find has one of these. Most prose has none. Apart and written out, they let V8 skip ahead.
const WORTH_SCANNING = [/[@=]/, new RegExp('[!-~]'.repeat(20)), /(?: [!-~]){23} /];
const RUNS_AT_ONCE = 20;
// Long texts are scanned in pieces, which overlap by the longest private key.
const PIECE = 128 * 1024;
const OVERLAP = 12 * 1024;

/** Finds what looks like a credential, as it stands or encoded. */
export function scanForCredentials(text: string): Scanned[] {
  if (text.length < SHORTEST || !isWorthScanning(text)) return [];
  const found: Scanned[] = [];
  for (let from = 0; from === 0 || from + OVERLAP < text.length; from += PIECE) {
    for (const each of scanPlain(text.slice(from, from + PIECE + OVERLAP))) found.push(shifted(each, from));
  }
  const known = found.map(({ span }) => span).sort((a, b) => a[0] - b[0]);
  const runs: RegExpExecArray[] = [];
  let next = 0;
  for (const run of text.matchAll(ENCODED_RUN)) {
    while ((known[next]?.[1] ?? Infinity) <= run.index) next += 1;
    if ((known[next]?.[0] ?? Infinity) >= run.index + run[0].length) runs.push(run);
  }
  // Many short runs cost less together, and seldom hold anything.
  for (let from = 0; from < runs.length; from += RUNS_AT_ONCE) {
    const some = runs.slice(from, from + RUNS_AT_ONCE);
    if (from > 0 && scanEncoded(some.map(([run]) => run).join(' . ')).length === 0) continue;
    for (const { 0: run, index } of some) for (const each of scanEncoded(run)) found.push(shifted(each, index));
  }
  return found;
}

function isWorthScanning(text: string): boolean {
  for (const sign of WORTH_SCANNING) if (sign.test(text)) return true;
  return false;
}

function shifted(found: Scanned, by: number): Scanned {
  return { ...found, span: [found.span[0] + by, found.span[1] + by] };
}

function scanPlain(text: string): Scanned[] {
  const holdsToken = text.match(LONG_WORD)?.some(mayBeToken);
  if (!holdsToken && !/[@=]/.test(text)) return [];
  const spansOf = (shapes: RegExp[]): Span[] =>
    shapes.flatMap((shape) => [...text.matchAll(shape)].map(({ indices }) => indices?.[1] as Span));
  const read = (span: Span, isSecret: boolean): Scanned => {
    const value = text.slice(...span);
    const host = /^@([\w.-]*)/.exec(text.slice(span[1], span[1] + LONGEST_HOST))?.[1];
    return { span, value, decoding: [], isLeak: isSecret && !isPlaceholder(value, host) };
  };
  return [
    ...[...(holdsToken ? secretlintSpans(text) : []), ...spansOf(SECRET_SHAPES)].map((span) => read(span, true)),
    ...spansOf(DOUBTFUL_SHAPES).map((span) => read(span, false)),
  ].filter(({ value }) => !isVariable(value));
}

/** Words and hexadecimal ids are not worth loading the scanner for. */
function mayBeToken(word: string): boolean {
  return /[g-z]/i.test(word) && /\d|[a-z][A-Z]/.test(word);
}

/** What the first reading that holds a leak finds. A later one would be a garbled copy of it. */
function scanEncoded(run: string): Scanned[] {
  for (const view of viewsOf(run)) {
    const found = view.source?.reader.nests ? scanPlain(view.text).filter(({ isLeak }) => isLeak) : [];
    if (found.length > 0) return found.map((each) => ({ ...each, ...trace(view, [...each.span]) }));
  }
  return [];
}
