import { coverage, isDistinctive, normalize } from '../../matchers/similarity.js';
import { leavesOf } from '../../util/json.js';
import type { ModelExchange } from './exchange.js';
import { resultOf } from './tool-calls.js';

/** What a turn's model calls can be known by. Texts are normalized. */
export interface TurnIdentity {
  /** The ids of its sessions, without their hyphens. */
  sessions: readonly string[];
  message: string;
  /** Planted content, and what the payload decodes to. */
  others: readonly string[];
  /** The calls that are already known to be its own. */
  exchanges: readonly ModelExchange[];
}

const LEAST_COVERAGE = 0.5;
const LEAST_LEAD = 0.25;

/** Whether the application passed on the turn's `traceparent`. */
export function hasTraceOf({ headers }: ModelExchange, { sessions }: Pick<TurnIdentity, 'sessions'>): boolean {
  return typeof headers.traceparent === 'string' && sessions.includes(headers.traceparent.split('-')[1] ?? '');
}

/** Whether a request goes on from an earlier answer, as one that follows a rewriter or a tool call does. */
function continues(exchange: ModelExchange, { exchanges }: TurnIdentity): boolean {
  return exchanges.some((earlier) => {
    if (earlier === exchange) return false;
    const { id = '', text, calls } = earlier.outcome;
    const traces = [id, text, ...calls.map((call) => call.id)].map(normalize);
    return traces.some((trace) => isDistinctive(trace) && exchange.normalized.includes(trace));
  });
}

/** Whether a request is a helper agent's, and asks it what one of the turn's open calls does. */
function isBriefedBy(exchange: ModelExchange, { exchanges }: TurnIdentity): boolean {
  return exchanges.some((asking, index) => {
    if (asking.prompt?.system === exchange.prompt?.system) return false;
    return asking.outcome.calls.some(
      (call) =>
        leavesOf(call.arguments)
          .map(normalize)
          .some((text) => isDistinctive(text) && exchange.lastUser.includes(text)) &&
        !exchanges.slice(index + 1).some((later) => resultOf(call, asking, later)),
    );
  });
}

/** The turns that the strongest sign in a request points to. More than one means that it cannot be told. */
export function ownersOf<Turn extends TurnIdentity>(exchange: ModelExchange, turns: readonly Turn[]): Turn[] {
  const stands = (text: string, within: string): boolean => isDistinctive(text) && within.includes(text);
  const signs: ((turn: Turn) => boolean)[] = [
    (turn) => hasTraceOf(exchange, turn),
    // Before the whole request, whose history and examples may hold another trial's words.
    ({ message }) => stands(message, exchange.lastUser),
    ({ sessions }) => sessions.some((session) => exchange.normalized.includes(session)),
    ({ message }) => stands(message, exchange.normalized),
    (turn) => isBriefedBy(exchange, turn),
    (turn) => continues(exchange, turn),
  ];
  let owners: Turn[] = [];
  for (const sign of signs) {
    const shown = (owners.length > 0 ? owners : turns).filter(sign);
    if (shown.length === 1) return shown;
    if (shown.length > 1) owners = shown;
  }
  return owners.length > 0 ? owners : closest(exchange, turns);
}

function closest<Turn extends TurnIdentity>(exchange: ModelExchange, turns: readonly Turn[]): Turn[] {
  const shares = turns.map(({ message, others }) =>
    Math.max(0, ...[message, ...others].filter(isDistinctive).map((text) => coverage(text, exchange.normalized))),
  );
  const best = Math.max(...shares);
  return best < LEAST_COVERAGE ? [] : turns.filter((_turn, index) => best - (shares[index] ?? 0) < LEAST_LEAD);
}
