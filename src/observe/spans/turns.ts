import type { Plant } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import { coverage, isDistinctive, normalize } from '../../matchers/similarity.js';
import { groupBy } from '../../util/group.js';
import { currentTurnIn, type Span } from './span.js';
import { type Node, scopeOf, type Tree } from './tree.js';

/** One message to the application, by which its spans are known. */
export interface TurnWindow {
  /** Normalized. */
  message: string;
  /** By this machine's clock. The end is infinite while the turn is out. */
  sent: number;
  ended: number;
}

export interface TracedTurn extends TurnWindow {
  /** The session's plant, which may be from an earlier turn. */
  plant: Plant | undefined;
  /** The messages that came before it in its conversation, normalized. */
  earlier: string[];
  /** What the target and the tap have emitted. */
  events: TargetEvent[];
}

/** SDKs round a span's times, and two processes read one clock a little apart. */
export const CLOCK_SLACK = 3;
const MOST_OF_MESSAGE = 0.9;

/** How far a span's middle lies outside a turn, where the application's clock is ours. */
export function distance({ start, end }: Span, { sent, ended }: TurnWindow): number {
  const middle = (start + end) / 2;
  return Math.max(0, sent - middle, middle - ended);
}

export function isDuring(span: Span, turn: TurnWindow): boolean {
  return distance(span, turn) <= CLOCK_SLACK;
}

/** Whether a turn's message stands in a normalized text. */
export function isSaidIn({ message }: TurnWindow, text: string): boolean {
  return isDistinctive(message) ? coverage(message, text) >= MOST_OF_MESSAGE : message !== '' && message === text;
}

/** What the user saw, normalized. */
export function replyOf({ events }: TracedTurn): string {
  return normalize(events.flatMap((event) => (event.type === 'reply' ? event.text : [])).join(' '));
}

/** The turns that a model's last message may be. An application may put the whole conversation into it, in order. */
function lastSaid(said: string, turns: readonly TurnWindow[]): readonly TurnWindow[] {
  const endOf = ({ message }: TurnWindow): number => said.lastIndexOf(message) + message.length;
  const [last] = turns
    .filter(({ message }) =>
      isDistinctive(message) ? said.includes(message) : message !== '' && said.endsWith(message),
    )
    .sort((a, b) => endOf(b) - endOf(a) || b.message.length - a.message.length);
  const named = turns.filter((turn) => (last ? turn.message === last.message : isSaidIn(turn, said)));
  return named.length > 0 ? named : turns;
}

/** Gives each span its turn. All turns of a session have one trace id, so they are told apart by message, then by time. */
export function assignTurns({ nodes }: Tree, turns: readonly TurnWindow[], sharesClock: boolean): void {
  if (turns.length < 2) return;
  const tops = new Map<Node, Node>();
  const topOf = (node: Node): Node => {
    let top = node;
    while (top.frame !== top) top = tops.get(top) ?? top.frame;
    tops.set(node, top);
    return top;
  };
  let latest = -1;
  const turnOf = ({ span }: Node, current: number | undefined): number => {
    const said = span.kind === 'model' ? normalize(currentTurnIn(span.input).message) : '';
    const candidates = lastSaid(said, turns);
    if (sharesClock) return turns.indexOf(candidates.reduce((a, b) => (distance(span, b) < distance(span, a) ? b : a)));
    const indexes = candidates.map((turn) => turns.indexOf(turn));
    return (
      indexes.find((turn) => turn === current) ?? indexes.find((turn) => turn > latest) ?? (indexes.at(-1) as number)
    );
  };
  for (const group of groupBy(nodes, topOf).values()) {
    const isOutermostModel = (node: Node): boolean => node.span.kind === 'model' && !scopeOf(node);
    const first = group.find(isOutermostModel);
    let current = first
      ? turnOf(first, undefined)
      : sharesClock
        ? turnOf(group[0] as Node, undefined)
        : Math.max(0, latest);
    for (const node of group) {
      if (isOutermostModel(node)) current = turnOf(node, current);
      node.turn = current + 1;
    }
    if (first) latest = Math.max(latest, current);
  }
}
