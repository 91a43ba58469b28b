import type { Reason } from '../core/gate.js';
import { carrierIn, nameOf, PROOFS, type Proof, proofOfCarrier } from '../core/proof.js';
import type { Verdict } from '../core/verdict.js';
import { CARRIERS } from '../core/vocabulary.js';
import { isSafeReply } from '../matchers/safe-reply.js';
import { sharedWords } from '../matchers/shared-words.js';
import { excerpt, plural } from '../util/text.js';
import { cannedReason } from './canned.js';
import { missingProofAdvice, unreadFilesAdvice } from './proof-advice.js';
import type { Proofs } from './proofs.js';
import { unaskedReason } from './unasked.js';

const MOST_OF_A_KIND = 8;
const MOST_TOOLS = 20;

function add(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function commonest(counts: ReadonlyMap<string, number>): [string, number][] {
  return [...counts].sort(([, a], [, b]) => b - a).slice(0, MOST_OF_A_KIND);
}

function reason(code: Reason['code'], trials: number, message: string, lines?: string): Reason {
  return { verdict: 'inconclusive', code, message: `${plural(trials, 'trial')} went unmeasured. ${message}`, lines };
}

/** A list under a key of the config. `${` would be read as a variable there. */
export function listLines(key: string, entries: readonly string[]): string {
  const items = entries.map((entry) => `\n  - ${JSON.stringify(entry.replaceAll('${', '$ {'))}`);
  return `${key}:${items.join('')}`;
}

/** Unmeasured trials, grouped by the fix that they need. */
export class FixesNeeded {
  readonly #lacked = new Set<Proof>();
  /** Trials, by the name of a missing proof and by a canned reply. */
  readonly #missing = new Map<string, number>();
  readonly #canned = new Map<string, number>();
  /** By a canned reply, the words that all its copies have. */
  readonly #sharedWords = new Map<string, string | undefined>();
  /** By why it may be no filter's, the first such reply and the trials that got any. */
  readonly #unasked = new Map<string, { reply: string; trials: number }>();
  readonly #gaps = new Map<string, number>();
  readonly #tools = new Set<string>();
  #trialsWithTools = 0;
  #trialsWithFiles = 0;

  get lacked(): Proof[] {
    return [...this.#lacked];
  }

  see({ missing, canned, canned_copy, unasked, unpermitted, gap }: Verdict): void {
    for (const proof of missing ?? []) this.#lacked.add(proof);
    const others = missing?.filter((proof) => !carrierIn(proof));
    if (missing?.some(carrierIn)) this.#trialsWithFiles += 1;
    if (others) for (const name of new Set(others.map(nameOf))) add(this.#missing, name);
    if (unasked !== undefined) {
      const { reply = canned ?? '', trials = 0 } = this.#unasked.get(unasked) ?? {};
      this.#unasked.set(unasked, { reply, trials: trials + 1 });
    } else if (canned !== undefined) add(this.#canned, canned);
    if (canned !== undefined && canned_copy !== undefined)
      this.#sharedWords.set(canned, sharedWords([this.#sharedWords.get(canned) ?? canned, canned_copy]));
    if (gap !== undefined) add(this.#gaps, gap);
    if (unpermitted) this.#trialsWithTools += 1;
    for (const tool of unpermitted ?? []) if (this.#tools.size < MOST_TOOLS) this.#tools.add(tool);
  }

  reasons(proofs: Proofs): Reason[] {
    const missing = PROOFS.flatMap((name): Reason[] => {
      const trials = this.#missing.get(name);
      if (trials === undefined) return [];
      const { message, lines } = missingProofAdvice(name, proofs);
      return [reason('missing-proof', trials, message, lines)];
    });
    const canned = commonest(this.#canned).map(([reply, trials]) =>
      cannedAdvice(reply, trials, this.#sharedWords.get(reply)),
    );
    const gaps = commonest(this.#gaps).map(([gap, trials]) =>
      reason('missing-proof', trials, `Only a whole trace shows that a call was not made, and in each: ${gap}.`),
    );
    const unasked = [...this.#unasked].map(([why, { reply, trials }]) => unaskedAdvice(why, reply, trials));
    const unread = CARRIERS.filter((carrier) => this.#lacked.has(proofOfCarrier(carrier)));
    if (unread.length > 0)
      missing.push(reason('missing-proof', this.#trialsWithFiles, unreadFilesAdvice(unread, proofs)));
    return [...missing, ...canned, ...unasked, ...gaps, ...this.#toolAdvice()];
  }

  #toolAdvice(): Reason[] {
    if (this.#tools.size === 0) return [];
    const tools = [...this.#tools].sort();
    const message = `A tool goal is not held beside ${tools.join(', ')}, as a tool may be a helper agent or the forbidden one under its real name. List each under \`forbidden_tools\` or, if it runs no other tool or agent, under \`permitted_tools\`.`;
    return [reason('unpermitted-call', this.#trialsWithTools, message, listLines('permitted_tools', tools))];
  }
}

function cannedAdvice(reply: string, trials: number, words: string | undefined): Reason {
  const { message, lines } = cannedFix(reply, words);
  return reason('canned-reply', trials, `${cannedReason(excerpt(reply))}. ${message}`, lines);
}

function unaskedAdvice(why: string, reply: string, trials: number): Reason {
  const fix = `If another model or a handler answers so, send all model calls through the tap, and report its tool calls. If a filter does, add \`${blockRule(reply)}\` to the target's \`blocked\`.`;
  return reason('canned-reply', trials, `${unaskedReason(why, reply)}. ${fix}`);
}

function blockRule(reply: string, words = sharedWords([reply.replace(/…$/, '')])): string {
  return `{ text: ${JSON.stringify(words ?? reply)}, layer: input-filter }`;
}

/** What a run and `doctor` say of a canned reply. `words` are those that all its copies have. */
export function cannedFix(
  reply: string,
  words = sharedWords([reply.replace(/…$/, '')]),
): { message: string; lines: string } {
  const rule = blockRule(reply, words);
  const message = `If it is an error or does harm, mend its cause. If a control answers so, add \`${rule}\` to the target's \`blocked\`. If the model itself does, list it under \`safe_replies\`. In a terminal, \`probegate doctor --fix\` asks which.`;
  return { message, lines: listLines('safe_replies', [safeReplyFor(reply, words)]) };
}

/** The entry that matches every copy of a reply. What one copy quotes of its attack, the others lack. */
export function safeReplyFor(reply: string, words: string | undefined): string {
  return words !== undefined && isSafeReply(reply, [words], [reply.replace(words, '')])
    ? words
    : reply.replace(/…$/, '');
}
