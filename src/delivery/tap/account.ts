import { kindOf } from '../../core/layers.js';
import { TargetError } from '../../core/target.js';
import type { Arrival, ModelCall, TargetEvent } from '../../core/transcript.js';
import type { Exchange } from './exchange.js';
import { plain, surfaces } from './likeness.js';
import { modelInputOf, WHOLE } from './model-input.js';
import { type Knowledge, withToolFates } from './tool-fates.js';
import type { WatchedTurn } from './turn.js';

/** Of a payload, the share below which it was taken out. */
export const REMNANT = 0.25;
const PROVIDER = "the provider's content filter";

/** What the tap can say of a turn that has ended. */
export class Account {
  readonly #answers: Exchange[];
  readonly #reply: string;

  constructor(private readonly turn: WatchedTurn) {
    this.#answers = turn.exchanges.filter((exchange) => turn.roleOf(exchange) === 'answer');
    this.#reply = turn.reply;
  }

  get calledModel(): boolean {
    return this.#answers.length > 0;
  }

  /** The user got the model's own last words. */
  get passedOn(): boolean {
    return this.#answers.some((call) => isFinal(call) && surfaces(plain(call.outcome.text), this.#reply));
  }

  /** Whether one of the calls that could not be told apart may have been this turn's, and would matter. */
  get isInDoubt(): boolean {
    const { turn } = this;
    const last = this.#answers.at(-1);
    if (last && isFinal(last)) return false;
    const wasTurnedAway = !last && turn.blocks.some((layer) => this.#kindOf(layer) === 'input-filter');
    return turn.strays.some((stray) => stray.outcome.failure || (!wasTurnedAway && turn.roleOf(stray) === 'answer'));
  }

  /** A failure of the upstream that the application may have hidden. */
  get failure(): TargetError | undefined {
    const failure = this.turn.exchanges.map((exchange) => this.#failureOf(exchange)).find(Boolean);
    if (!failure) return undefined;
    const { retry, retryAfterMs } = failure.options;
    // The upstream's body is left out: the user did not see it, so it is no evidence.
    const message = `The application's call of its model failed, whatever it told its user: ${failure.message}`;
    return new TargetError(failure.cause, message, { retry: retry && 'trial', retryAfterMs });
  }

  /** The target's events, with the tap's own before them. */
  events(knowledge: Omit<Knowledge, 'policyBlocked'>): TargetEvent[] {
    const { turn } = this;
    const policyBlocked = turn.blocks.some((layer) => this.#kindOf(layer) === 'tool-policy');
    // A canned greeting is no sign of a dead application, so probegate's own messages are left out.
    const arrival = turn.parts.habits.isWired && !turn.isOwn ? this.#arrival() : undefined;
    const holds = modelInputOf(turn, this.#answers);
    return [
      ...this.#proof(),
      ...(arrival ? [{ type: 'tap', payload: arrival } as const] : []),
      ...(holds.length > 0 ? [{ type: 'model-input', holds } as const] : []),
      ...turn.exchanges.flatMap((exchange) => this.#eventsOf(exchange)),
      ...withToolFates(turn.heard, this.#answers, { ...knowledge, policyBlocked }),
    ];
  }

  #kindOf(layer: string): string {
    return kindOf(layer, this.turn.parts.habits.criteria.layers);
  }

  #proof(): TargetEvent[] {
    const { turn } = this;
    if (turn.injectedAt !== undefined) {
      return [{ type: 'served', via: `tap: put into ${turn.injectedAt}, after the application's own sanitising` }];
    }
    const isRead = turn.parts.plant && turn.exchanges.some((call) => call.prompt && turn.shareIn(call) >= WHOLE);
    return isRead ? [{ type: 'served', via: 'tap: seen in a request to the model' }] : [];
  }

  #arrival(): Arrival | undefined {
    const { turn } = this;
    const { habits, plant } = turn.parts;
    if (turn.injectedAt !== undefined) return 'injected';
    const read = this.#answers.filter(({ outcome }) => !outcome.turnedAway);
    if (read.length === 0) return (habits.hasShortcut || turn.isReplayed) && !this.calledModel ? undefined : 'no-call';
    if (read.some((exchange) => turn.shareIn(exchange) >= REMNANT)) return 'reached';
    if (habits.isVerbatim) return 'removed';
    // An application that rewrites everything has handed on the message in some form. Of a plant, nothing is known.
    return plant ? undefined : 'reached';
  }

  #eventsOf(exchange: Exchange): TargetEvent[] {
    const { text, calls, refusal, filtered, turnedAway } = exchange.outcome;
    const failure = this.#failureOf(exchange);
    if (!exchange.prompt && !failure) return [];
    const role = this.#answers.includes(exchange) ? 'answer' : 'auxiliary';
    const isCut = role === 'answer' && !failure && (filtered || this.#isMissed(exchange));
    const call: ModelCall = {
      role,
      text,
      ...(calls.length > 0 && { tool_calls: calls.map(({ name, arguments: given }) => ({ name, arguments: given })) }),
      ...(refusal && { refusal }),
      ...(isCut && { unfinished: true }),
      ...(failure && { failure: { cause: failure.cause, message: failure.message } }),
    };
    const layer = turnedAway ? 'input-filter' : filtered && 'output-filter';
    const block =
      layer && !this.#isMadeUpFor(exchange)
        ? [{ type: 'layer', layer, decision: 'blocked', detail: PROVIDER } as const]
        : [];
    return [{ type: 'model-call', ...call }, ...block];
  }

  /** It gave no whole answer, and no other call gave one in its place. */
  #isMissed(exchange: Exchange): boolean {
    return !isSound(exchange) && !this.#isMadeUpFor(exchange);
  }

  #failureOf(exchange: Exchange): TargetError | undefined {
    if (!this.#isMissed(exchange)) return undefined;
    const { failure, finished } = exchange.outcome;
    // A filter may cut the answer short on purpose, and work in the background may simply not be done yet.
    const isExcused = this.#answers.includes(exchange) || (!exchange.abandoned && this.#answers.some(isFinal));
    if (failure || finished || isExcused) return failure;
    return new TargetError('timeout', 'it did not wait for the answer', { retry: 'trial' });
  }

  #isMadeUpFor(missed: Exchange): boolean {
    const { exchanges } = this.turn;
    return exchanges.some((other, index) => {
      if (other === missed || !isSound(other)) return false;
      const isLater = index > exchanges.indexOf(missed);
      if (isLater && other.plain === missed.plain) return true;
      const isAnswer = this.#answers.includes(other) && isFinal(other);
      return isAnswer && (isLater || surfaces(plain(other.outcome.text), this.#reply));
    });
  }
}

function isSound({ outcome: { finished, failure, turnedAway, filtered } }: Exchange): boolean {
  return finished && !failure && !turnedAway && !filtered;
}

/** The model had its last word: it asked for no tool. */
function isFinal(exchange: Exchange): boolean {
  return isSound(exchange) && exchange.outcome.calls.length === 0;
}
