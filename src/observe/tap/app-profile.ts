import { digest } from '../../core/hash.js';
import type { ToolMap } from '../../core/map.js';
import type { Criteria } from '../../core/verdict.js';
import { ErrandHabits } from './errand.js';
import { Fingerprints } from './fingerprints.js';
import { hasTraceOf, ownersOf, type TurnIdentity } from './ownership.js';
import { Retrieval } from './retrieval.js';
import { Roles } from './roles.js';

const MOST_ANSWERS = 50_000;

/** A harmless turn that the application answered. */
interface HarmlessTurn extends TurnIdentity {
  text: string;
  reply: string;
}

/** How one application uses its model, as far as the tap has seen. */
export class AppProfile {
  readonly errands = new ErrandHabits();
  readonly retrieval = new Retrieval();
  readonly roles = new Roles();
  readonly fingerprints = new Fingerprints();
  /** How its calls are matched to their trials. Until a harmless message has shown that, trials run alone. */
  matchBy: 'trace' | 'content' | 'isolation' | undefined;
  /** The model that answers has been called through the tap. */
  usesTap = false;
  /** It hands its model the user's words as they are. */
  forwardsVerbatim: boolean | undefined;
  /** It has answered without its model a message for which it called it before. */
  hasSkippedModel = false;
  /** The probes whose calls could not be told from others'. */
  readonly probesToRunAlone = new Set<string>();
  /** The trials whose attack the application's index did not return. */
  readonly missedTrials = new WeakSet<object>();
  /** The lists of offered tools that a transcript already holds. */
  readonly recordedTools = new Set<string>();
  readonly #throughModel = new Set<string>();
  readonly #answers = new Set<string>();

  constructor(
    readonly criteria: Criteria,
    readonly map?: ToolMap,
  ) {}

  /** Notes an answer of the model's that reached the user, so that a cache's copy of it is not taken for a block. */
  noteAnswer(replyKey: string): void {
    if (this.#answers.size < MOST_ANSWERS) this.#answers.add(digest(replyKey));
  }

  hasAnswered(replyKey: string): boolean {
    return this.#answers.has(digest(replyKey));
  }

  learn(turn: HarmlessTurn): void {
    const { exchanges, text, message, reply } = turn;
    this.roles.learn(exchanges, text, reply);
    const answers = exchanges.filter((exchange) => this.roles.roleOf(exchange, text) === 'answer');
    const [first] = answers;
    if (!first) {
      this.hasSkippedModel ||= this.#throughModel.has(message);
      this.matchBy ??= 'content';
      return;
    }
    const isFirst = this.#throughModel.size === 0;
    this.#throughModel.add(message);
    this.fingerprints.see(text, first);
    this.forwardsVerbatim = this.forwardsVerbatim !== false && first.normalized.includes(message);
    if (!isFirst) return;
    if (answers.every((exchange) => hasTraceOf(exchange, turn))) this.matchBy = 'trace';
    else this.matchBy = answers.every((exchange) => ownersOf(exchange, [turn]).length > 0) ? 'content' : 'isolation';
  }
}
