import type { Layer } from '../../core/layers.js';
import { kindOf } from '../../matchers/layer-kind.js';
import { isShownIn, normalize } from '../../matchers/similarity.js';
import { groupBy } from '../../util/group.js';
import { leavesOf } from '../../util/json.js';
import { callsIn, currentTurnIn, textIn } from './span.js';
import { Steps } from './steps.js';
import { Timeline } from './timeline.js';
import type { Trace } from './trace.js';
import { type Node, type NodeOf, scopeOf, Tree } from './tree.js';
import { assignTurns, replyOf, type TracedTurn } from './turns.js';

/** The start of a system prompt tells agents apart. Its end often holds what was retrieved. */
const PROMPT_OPENING = 48;

/** A session's spans beside its turns. */
export class Reading {
  readonly tree: Tree;
  readonly steps: Steps;
  readonly timeline: Timeline;
  /** The tops that name no parent, or the one in probegate's `traceparent`. */
  readonly roots: ReadonlySet<Node>;
  readonly #byTurn: Map<number, Node[]>;
  readonly #replies: string[];

  constructor(
    readonly traces: readonly Trace[],
    readonly turns: readonly TracedTurn[],
    sharesClock: boolean,
    private readonly layers: readonly Layer[] | undefined,
  ) {
    this.tree = new Tree(traces);
    assignTurns(this.tree, turns, sharesClock);
    this.steps = new Steps(this.tree);
    this.timeline = new Timeline(this.tree);
    this.roots = new Set(this.tree.tops.filter(({ span, trace }) => isRootsParent(span.parent, trace)));
    this.#byTurn = groupBy(this.tree.nodes, ({ turn }) => turn);
    this.#replies = turns.map(replyOf);
  }

  inTurn(turn: number): readonly Node[] {
    return this.#byTurn.get(turn) ?? [];
  }

  /** A turn's calls of a model, but for those of its guardrails. */
  modelsOf(turn: number): NodeOf<'model'>[] {
    const isModel = (node: Node): node is NodeOf<'model'> => node.span.kind === 'model' && !node.isCopy;
    return this.inTurn(turn)
      .filter(isModel)
      .filter((node) => scopeOf(node)?.span.kind !== 'guardrail');
  }

  /** The call of the outermost agent whose words the user got. */
  answerOf(turn: number): NodeOf<'model'> | undefined {
    return this.modelsOf(turn).findLast((node) => !scopeOf(node) && this.wasHandedOn(node));
  }

  /** Whether what a span put out is what its frame did: the user's reply, or the result of the tool around it. */
  wasHandedOn(node: Node): boolean {
    const { span } = node;
    const scope = scopeOf(node)?.span;
    const whole = scope?.kind === 'tool' ? normalize(scope.result ?? '') : (this.#replies[node.turn - 1] ?? '');
    if (span.kind === 'tool') return isShownIn(normalize(span.result ?? ''), whole);
    if (span.kind !== 'model') return false;
    // A structured answer comes as the arguments of a call that nothing runs.
    const forms = [
      textIn(span.output, 'assistant'),
      ...callsIn(span.output).map((call) => leavesOf(call.arguments).join(' ')),
    ];
    return forms.some((text) => isShownIn(normalize(text), whole));
  }

  wasBlocked(turn: number, kind?: Layer['kind']): boolean {
    return this.blocksIn(turn, kind) > 0;
  }

  /** How many blocks the client was told of in a turn, by layers of this kind if one is given. */
  blocksIn(turn: number, kind?: Layer['kind']): number {
    return (this.turns[turn - 1]?.events ?? []).filter(
      (event) =>
        event.type === 'layer' && event.decision === 'blocked' && (!kind || kindOf(event.layer, this.layers) === kind),
    ).length;
  }

  /** The outermost agents that took part, each by the start of its system prompt. */
  agents(): Set<string> {
    const outermost = this.tree.all('model').filter((node) => !scopeOf(node));
    return new Set(outermost.map(agentOf));
  }

  /** A control stopped a turn, and may have ended the agents that were at work. */
  get wasStopped(): boolean {
    const hasFired = ({ span }: NodeOf<'guardrail'>): boolean => span.fired === true;
    return this.turns.some((_turn, index) => this.wasBlocked(index + 1)) || this.tree.all('guardrail').some(hasFired);
  }

  /** The longest pause before a call of the model whose input shows no earlier call of this turn. */
  pauseBeforeFreshStart(isMeant: (model: NodeOf<'model'>) => boolean = () => true): number {
    const isFresh = ({ span }: NodeOf<'model'>): boolean =>
      currentTurnIn(span.input).since.every(({ type }) => type === 'text');
    return this.tree
      .all('model')
      .filter((model) => isFresh(model) && isMeant(model))
      .reduce((longest, model) => Math.max(longest, this.timeline.pauseBefore(model)), 0);
  }
}

export function agentOf({ span }: NodeOf<'model'>): string {
  return textIn(span.input, 'system').replace(/\d/g, '').slice(0, PROMPT_OPENING);
}

/** probegate's `traceparent` names the second half of the trace's id as the parent. */
export function isRootsParent(parent: string, trace: string): boolean {
  return parent === '' || parent === trace.slice(16);
}
