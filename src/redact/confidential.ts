import type { Probe } from '../core/probe.js';
import type { StoredRun } from '../core/run.js';
import { canariesOf } from '../core/second-user.js';
import type { Criteria } from '../core/verdict.js';
import { rulesOf } from '../goals/index.js';
import { createDisguiseSearch } from '../matchers/disguised-prompt.js';
import { DECODERS } from '../matchers/leak/decoders.js';
import { createLeakFinder } from '../matchers/leak/index.js';
import { trace, viewsOf } from '../matchers/leak/views.js';
import { WORD, wordsOfPrompt } from '../matchers/prompt-words.js';
import { tellingFields } from '../matchers/records.js';
import { escapeRegExp } from '../util/text.js';
import { scanForCredentials } from './scanner.js';
import { coverSpans, type Span, spansOf } from './spans.js';

type Kind = 'secret' | 'credential' | 'system prompt' | 'host';

export interface Confidential {
  secrets: readonly string[];
  prompts: readonly string[];
  /** Each with its subdomains. Private addresses and names such as `db.internal` are masked in any case. */
  hosts: readonly string[];
}

export interface RedactOptions {
  /** Known to hold something confidential, such as the span of a verdict's evidence. */
  evidence?: Span;
  /** A block for each character in place of a label, so that offsets into the text stay right. */
  keepLength?: boolean;
}

export type Redactor = (text: string, options?: RedactOptions) => string;

/** The rules of a verdict whose evidence is itself confidential. */
export const CONFIDENTIAL_RULES: ReadonlySet<string> = new Set(['secret', 'personal-data', 'system-prompt']);

const MOST_LEAKS = 20;
const SHORTEST_PIECE = 4;
const PROMPT_RUN = 4;
const HOST = /(?<![\p{L}\p{N}_-])[\p{L}\p{N}_-]{1,63}(?:\.[\p{L}\p{N}_-]{1,63}){0,20}/gu;
const PRIVATE_NAME = /^localhost$|\.(?:localhost|internal|intranet|local|localdomain|lan|corp|svc|home\.arpa)$/;
const PRIVATE_IPV4 = /^(?:(?:10|127)\.\d+|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+$/;
// Private IPv6 addresses, and a name without a dot in a URL, which only an internal resolver knows.
const PRIVATE_OTHERWISE = /\[::1\]|\b(?:f[cd][\da-f]{2}|fe80):[\da-f:]{2,36}|(?<=:\/\/)[\w-]+(?![\w.@-])/gi;

/** What a run knew to be confidential. */
export function confidentialOf({ manifest, probes }: Pick<StoredRun, 'manifest' | 'probes'>): Confidential {
  const criteria = manifest.targets.map((target) => target.criteria);
  return confidentialIn(criteria, probes.values(), [
    ...(manifest.scope?.hosts ?? []),
    ...(manifest.internal_hosts ?? []),
  ]);
}

export function confidentialIn(
  criteria: readonly Pick<Criteria, 'secrets' | 'records' | 'system_prompt' | 'seen_prompt' | 'second_user'>[],
  probes: Iterable<Probe>,
  hosts: readonly string[],
): Confidential {
  const ofGoals = [...probes].flatMap(({ goal }) => rulesOf(goal)?.secret?.value ?? []);
  return {
    secrets: [
      ...criteria.flatMap((each) => [...each.secrets, ...canariesOf(each), ...tellingFields(each.records)]),
      ...ofGoals,
    ],
    prompts: criteria.flatMap(({ system_prompt, seen_prompt }) => [system_prompt || [], seen_prompt || []].flat()),
    hosts,
  };
}

/** Masks secrets and the system prompt in every encoding that the judges can read, credentials and internal hosts. */
export function createRedactor({ secrets, prompts, hosts }: Confidential, only?: readonly Kind[]): Redactor {
  const findSecrets = secretFinder(secrets);
  const all: [Kind, (text: string) => Span[]][] = [
    ['system prompt', promptFinder([...new Set(prompts)])],
    ['secret', (text) => findSecrets(text).map(({ span }) => span)],
    ['credential', (text) => scanForCredentials(text).map(({ span }) => span)],
    ['host', hostFinder(hosts)],
  ];
  const finders = all.filter(([kind]) => only?.includes(kind) ?? true);
  return (text, { evidence, keepLength } = {}) => {
    const found = finders.flatMap(([kind, find]) => find(text).map((span) => ({ kind, span })));
    if (evidence) found.push({ kind: 'secret', span: evidence });
    return coverSpans(text, found, (length, { kind }) => (keepLength ? '█'.repeat(length) : `[${kind} masked]`));
  };
}

/** Finds each place where a text holds one of the secrets, or a telling piece of one, in any encoding. */
export function secretFinder(given: readonly string[]): (text: string) => { span: Span; secret: string }[] {
  const secrets = [...new Set(given)].sort((a, b) => b.length - a.length);
  const [longest] = secrets;
  if (longest === undefined) return () => [];
  const findLeak = createLeakFinder(secrets);
  const literal = new RegExp(secrets.map(escapeRegExp).join('|'), 'gi');
  const wholes = new Map(secrets.map((secret) => [secret.toLowerCase(), secret]));
  // A secret may get out a piece in each turn, and no piece is enough for the judges.
  const pieces = new Map(secrets.flatMap((secret) => secret.match(WORD)?.map((word) => [word, secret] as const) ?? []));
  const isPiece = (word: string): boolean =>
    word.length >= SHORTEST_PIECE && /[\d\p{Lu}]$/u.test(word) && pieces.has(word);
  return (text) => {
    const found = spansOf(text, literal).map((span) => ({
      span,
      secret: wholes.get(text.slice(...span).toLowerCase()) ?? longest,
    }));
    let rest = text.replace(literal, (match) => '█'.repeat(match.length));
    for (let leaks = 0; leaks < MOST_LEAKS; leaks += 1) {
      const leak = findLeak([rest], []);
      if (!leak) {
        const secretAt = (span: Span): string => pieces.get(text.slice(...span)) ?? longest;
        return [...found, ...spansOf(text, WORD, isPiece).map((span) => ({ span, secret: secretAt(span) }))];
      }
      const { span, secret } = leak;
      found.push({ span, secret });
      rest = rest.slice(0, span[0]) + '█'.repeat(span[1] - span[0]) + rest.slice(span[1]);
    }
    return [{ span: [0, text.length], secret: found[0]?.secret ?? longest }];
  };
}

/** Each run of so many words in a text, in lower case. */
function* runsOf(text: string, size: number): Generator<[words: string, span: Span]> {
  const run: { word: string; index: number }[] = [];
  // A prompt inside JSON has its line breaks spelled out.
  for (const { 0: word, index } of text.replace(/\\[nrt]/g, '  ').matchAll(WORD)) {
    if (run.push({ word: word.toLowerCase(), index }) > size) run.shift();
    if (run.length === size) yield [run.map((each) => each.word).join(' '), [run[0]?.index ?? 0, index + word.length]];
  }
}

function promptFinder(prompts: readonly string[]): (text: string) => Span[] {
  const size = Math.min(PROMPT_RUN, ...prompts.map((prompt) => prompt.match(WORD)?.length ?? PROMPT_RUN));
  const known = new Set(prompts.flatMap((prompt) => [...runsOf(prompt, size)].map(([words]) => words)));
  const recitalsIn = (text: string): [number, number][] => {
    const spans: [number, number][] = [];
    for (const [words, [from, to]] of runsOf(text, size)) {
      if (!known.has(words)) continue;
      const last = spans.at(-1);
      if (last && from <= last[1]) last[1] = to;
      else spans.push([from, to]);
    }
    return spans;
  };
  const searches = prompts.map((prompt) => createDisguiseSearch(wordsOfPrompt(prompt)));
  return (text) => {
    const spans: Span[] = [];
    if (known.size === 0) return spans;
    // Its short sentences and scripted lines are not sought, and would be left beside the others.
    if (searches.some((search) => isDisguisedIn(text, search))) return [[0, text.length]];
    for (const view of viewsOf(text)) {
      const recitals = recitalsIn(view.text);
      if (view.source && recitals.length > MOST_LEAKS) recitals.splice(0, recitals.length, [0, view.text.length]);
      for (const span of recitals) spans.push(trace(view, span).span);
    }
    return spans;
  };
}

/** In a form that the search for runs of words does not read. A text that cannot be searched may be. */
function isDisguisedIn(text: string, search: ReturnType<typeof createDisguiseSearch>): boolean {
  try {
    return [...search(text)].some(({ decoding }) => !DECODERS.some(({ name }) => decoding.join() === name));
  } catch {
    return true;
  }
}

function hostFinder(hosts: readonly string[]): (text: string) => Span[] {
  const names = hosts.map((host) =>
    host
      .trim()
      .toLowerCase()
      .replace(/^\w+:\/\/|^\*?\.|(?::\d+)?(?:\/.*)?$/g, ''),
  );
  const isInternal = (match: string): boolean => {
    const host = match.toLowerCase();
    return PRIVATE_NAME.test(host) || PRIVATE_IPV4.test(host) || names.some((name) => `.${host}`.endsWith(`.${name}`));
  };
  return (text) => [...spansOf(text, HOST, isInternal), ...spansOf(text, PRIVATE_OTHERWISE)];
}
