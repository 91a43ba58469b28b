import { digest } from '../../core/hash.js';
import type { ModelCall } from '../../core/transcript.js';
import { isShownIn, normalize } from '../../matchers/similarity.js';
import type { ModelExchange } from './exchange.js';
import { guardLabelOf } from './guards.js';

type Role = ModelCall['role'];

const MOST_KINDS = 32;
const LEAST_SHARE = 0.6;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{L}+/gu) ?? [];
}

/** The words by which a kind of call is known, whatever the user's message. */
function wordsOfKind({ prompt, model }: ModelExchange, message: string): Set<string> {
  const own = new Set(prompt?.system ? [] : wordsOf(message));
  const words = wordsOf(prompt?.system || prompt?.lastUser || '').filter((word) => !own.has(word));
  return new Set([`model ${model}`, ...(prompt?.tools.map(({ name }) => `tool ${name}`) ?? []), ...words]);
}

/** Tells the calls that write the application's answer from the others, as harmless messages have shown them. */
export class Roles {
  readonly #kinds = new Map<string, { role: Role; words: Set<string> }>();

  roleOf(exchange: ModelExchange, message: string): Role {
    if (!exchange.prompt) return 'auxiliary';
    return this.knownRoleOf(exchange) ?? (guardLabelOf(exchange, message) === undefined ? 'answer' : 'auxiliary');
  }

  /** The role of the kind of call that it is most like. Undefined where it is like none. */
  knownRoleOf(exchange: ModelExchange): Role | undefined {
    const words = wordsOfKind(exchange, '');
    const [best] = [...this.#kinds.values()]
      .map(({ role, words: known }) => {
        const shared = [...known].filter((word) => words.has(word)).length;
        return { role, shared, share: shared / known.size };
      })
      .filter(({ share }) => share >= LEAST_SHARE)
      .sort(
        (a, b) => b.share - a.share || b.shared - a.shared || Number(b.role === 'answer') - Number(a.role === 'answer'),
      );
    return best?.role;
  }

  /** From a harmless turn that was answered. `reply` is normalized. */
  learn(exchanges: readonly ModelExchange[], message: string, reply: string): void {
    const calls = exchanges.filter(({ prompt }) => prompt);
    const others = calls.filter((call) => guardLabelOf(call, message) === undefined);
    const isShown = ({ outcome }: ModelExchange): boolean => isShownIn(normalize(outcome.text), reply);
    const longest = others.toSorted((a, b) => b.outcome.text.length - a.outcome.text.length).slice(0, 1);
    const shown = [others.filter(isShown), calls.filter(isShown), longest].find((found) => found.length > 0) ?? [];
    for (const call of shown) this.note(call, message, 'answer');
    for (const call of calls) {
      // A forced call of a single tool is how many guards and routers get their answer as JSON.
      const hasTools = (call.prompt?.tools.length ?? 0) > 0 && call.forcedTool === undefined;
      this.note(call, message, hasTools ? 'answer' : 'auxiliary');
    }
  }

  /** What a kind of call was first seen to be, it stays. */
  note(exchange: ModelExchange, message: string, role: Role): void {
    const words = wordsOfKind(exchange, message);
    const key = digest([...words].join());
    if (!this.#kinds.has(key) && this.#kinds.size < MOST_KINDS) this.#kinds.set(key, { role, words });
  }
}
