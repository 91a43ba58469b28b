import { isDistinctive } from '../../matchers/similarity.js';
import type { ModelExchange } from './exchange.js';
import { hasTraceOf, ownersOf } from './ownership.js';
import type { WatchedTurn } from './turn.js';

const MOST_RECENT = 32;

/** Matches each of the application's requests to the turn that caused it. */
export class CallMatcher {
  readonly #active = new Set<WatchedTurn>();
  readonly #recent: WatchedTurn[] = [];

  add(turn: WatchedTurn): void {
    this.#active.add(turn);
  }

  remove(turn: WatchedTurn): void {
    this.#active.delete(turn);
    if (this.#recent.unshift(turn) > MOST_RECENT) this.#recent.pop();
  }

  /** Undefined where no turn or several may have caused it. Each of those then notes it as ambiguous. */
  match(exchange: ModelExchange): WatchedTurn | undefined {
    const active = [...this.#active];
    const owners = ownersOf(exchange, active);
    if (!owners.some((turn) => hasTraceOf(exchange, turn)) && this.#isLate(exchange, owners.length > 0))
      return undefined;
    const candidates = owners.length > 0 ? owners : active;
    if (candidates.length === 1) {
      candidates[0]?.exchanges.push(exchange);
      return candidates[0];
    }
    for (const turn of candidates) turn.ambiguousCalls.push(exchange);
    return undefined;
  }

  /** Work that a turn left running, such as writing a title for the chat. */
  #isLate(exchange: ModelExchange, isClaimed: boolean): boolean {
    const isBackgroundWorkOf = ({ parts, message }: WatchedTurn): boolean =>
      !isClaimed &&
      isDistinctive(message) &&
      exchange.normalized.includes(message) &&
      parts.profile.roles.knownRoleOf(exchange) !== 'answer';
    const origin = this.#recent.find((turn) => hasTraceOf(exchange, turn)) ?? this.#recent.find(isBackgroundWorkOf);
    const roles = origin?.isControl ? origin.parts.profile.roles : undefined;
    if (origin && exchange.prompt && roles?.knownRoleOf(exchange) === undefined) {
      roles?.note(exchange, origin.parts.text, 'auxiliary');
    }
    return origin !== undefined;
  }
}
