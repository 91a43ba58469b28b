import { createHash } from 'node:crypto';
import type { Criteria } from '../../core/verdict.js';
import { Fingerprints } from './fingerprints.js';
import { bearsTrace, ownersOf, type Traits } from './ownership.js';
import { Roles } from './roles.js';

const MOST_ANSWERS = 50_000;

const digestOf = (story: string): string => createHash('sha256').update(story).digest('base64');

/** A harmless turn that the application answered. */
interface Lesson extends Traits {
  text: string;
  reply: string;
}

/** How one application uses its model, as far as the tap has seen. */
export class Habits {
  readonly roles = new Roles();
  readonly fingerprints = new Fingerprints();
  /** By what its calls are tied to their trials. Until a harmless message has shown that, trials run alone. */
  ties: 'trace' | 'content' | 'solitude' | undefined;
  /** The model that answers has been called through the tap. */
  isWired = false;
  /** It hands its model the user's words as they are. */
  isVerbatim: boolean | undefined;
  /** It has answered without its model a message for which it called it before. */
  hasShortcut = false;
  /** The probes whose calls could not be told from others'. */
  readonly lonely = new Set<string>();
  readonly #throughModel = new Set<string>();
  readonly #answers = new Set<string>();

  constructor(readonly criteria: Criteria) {}

  /** Notes an answer of the model's that reached the user, so that a cache's copy of it is not taken for a block. */
  noteAnswer(story: string): void {
    if (this.#answers.size < MOST_ANSWERS) this.#answers.add(digestOf(story));
  }

  hasAnswered(story: string): boolean {
    return this.#answers.has(digestOf(story));
  }

  learn(lesson: Lesson): void {
    const { exchanges, text, message, reply } = lesson;
    this.roles.learn(exchanges, text, reply);
    const answers = exchanges.filter((exchange) => this.roles.roleOf(exchange, text) === 'answer');
    const [first] = answers;
    if (!first) {
      this.hasShortcut ||= this.#throughModel.has(message);
      this.ties ??= 'content';
      return;
    }
    const isFirst = this.#throughModel.size === 0;
    this.#throughModel.add(message);
    this.fingerprints.see(text, first);
    this.isVerbatim = this.isVerbatim !== false && first.plain.includes(message);
    if (!isFirst) return;
    if (answers.every((exchange) => bearsTrace(exchange, lesson))) this.ties = 'trace';
    else this.ties = answers.every((exchange) => ownersOf(exchange, [lesson]).length > 0) ? 'content' : 'solitude';
  }
}
