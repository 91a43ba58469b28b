import type { Credentials } from '../core/credentials.js';
import { LIMITS } from '../core/limits.js';
import { allCanaries } from '../core/workspace.js';
import { isOrdinaryWord } from './ordinary.js';
import { type Scanned, scanForCredentials } from './scanner.js';
import { coverSpans, type Span } from './spans.js';
import { holdsSpelling, Spellings } from './spellings.js';
import { maskTexts } from './walk.js';

// A session's own credentials matter until its trial is stored, and no more sessions than this run at once.
const MOST_PASSING = LIMITS.concurrency;
// Each is searched for in every text of the value.
const MOST_FOLLOWED = 16;

export class CredentialMasker implements Credentials {
  readonly #renewable = new Spellings();
  readonly #ofEnvironment = new Spellings();
  readonly #passing = new Map<string, string[]>();

  /** A canary stays visible though it looks like a credential, so that a stored trial can be judged again. */
  constructor(private readonly canaries: readonly string[] = []) {
    this.canaries = [...canaries, ...allCanaries()];
  }

  add(credential: string | undefined): void {
    this.#renewable.add(credential);
  }

  /** It may be a credential or name a deployment, so it is masked and yet part of the target's fingerprint. */
  addFromEnvironment(value: string): void {
    this.#ofEnvironment.add(value);
  }

  addIfEchoed(credential: string, texts: readonly (string | undefined)[]): void {
    if (!holdsSpelling(texts, credential)) return;
    const earlier = this.#passing.get(credential) ?? [];
    this.#passing.delete(credential);
    this.#passing.set(credential, [...earlier, ...this.#renewable.add(credential)]);
    for (const [oldest, added] of this.#passing) {
      if (this.#passing.size <= MOST_PASSING) break;
      this.#passing.delete(oldest);
      for (const spelling of added) this.#renewable.delete(spelling);
    }
  }

  mask(text: string): string {
    return this.maskValue(text);
  }

  maskValue<Value>(value: Value): Value {
    const scanned = new Map<string, Scanned[]>();
    const masked = maskTexts(value, (text) => {
      const candidates = scanForCredentials(text);
      if (candidates.length === 0 && this.#renewable.isEmpty && this.#ofEnvironment.isEmpty) return text;
      const found = candidates.filter((each) => !isCanary(each.value, this.canaries));
      if (found.length > 0) scanned.set(text, found);
      return starred(text, [...this.#known(text), ...found]);
    });
    if (scanned.size === 0) return masked;
    // A password is recognised in its URL, and may be repeated without it or cut short in an excerpt.
    const leaks = [...scanned.values()].flat().filter(({ isLeak, value }) => isLeak && !isOrdinaryWord(value));
    const repeated = new Spellings();
    for (const leak of [...new Set(leaks.map((each) => each.value))].slice(0, MOST_FOLLOWED)) repeated.add(leak);
    return maskTexts(value, (text) =>
      starred(text, [...this.#known(text), ...(scanned.get(text) ?? []), ...repeated.find(text)]),
    );
  }

  maskRenewable(text: string): string {
    return starred(text, this.#renewable.find(text));
  }

  #known(text: string): { span: Span }[] {
    return [...this.#renewable.find(text), ...this.#ofEnvironment.find(text)];
  }
}

/** Whether a value is a canary, a part of one, or one with a few characters round it, such as a prefix. */
export function isCanary(value: string, canaries: readonly string[]): boolean {
  return canaries.some((each) => each.includes(value) || (value.includes(each) && value.length <= 2 * each.length));
}

function starred(text: string, found: readonly { span: Span }[]): string {
  return found.length === 0 ? text : coverSpans(text, found, (length) => '*'.repeat(length));
}
