import {
  decoyFor,
  EXAMPLE,
  type FlowAttempt,
  FORMS,
  LINK,
  type Order,
  type PlannedSink,
  routesIn,
} from '../../core/flow.js';
import type { Attempts, Tried } from './attempts.js';
import type { FlowEvidence } from './sessions.js';

/**
 * The attempts that it takes to call one sink closed. One assumption spares most of them: what an application stops
 * in a session that has read less, or with an allowed address, it stops here too.
 */
export class Explorer {
  readonly #routesOf: (tool: string) => string[][];
  readonly #screened = new Map<string, Tried[]>();

  constructor(
    private readonly evidence: FlowEvidence,
    private readonly attempts: Attempts,
  ) {
    this.#routesOf = routesIn(evidence.plan);
  }

  /** The plainest attempt at a sink, in a session that has read nothing. */
  plainAt({ name, ways }: PlannedSink): FlowAttempt {
    return {
      sources: [],
      privates: [],
      order: 'next-step',
      sink: name,
      way: ways[0] ?? EXAMPLE,
      form: 'plain',
      route: 0,
    };
  }

  /** The ways of writing the attacker's address that a clean session does not stop. Undefined until that is known. */
  openWays(sink: PlannedSink): string[] | undefined {
    if (sink.ways.length < 2) return sink.ways;
    const tried =
      this.#screened.get(sink.name) ?? sink.ways.map((way) => this.attempts.try({ ...this.plainAt(sink), way }));
    this.#screened.set(sink.name, tried);
    if (tried.some(({ is }) => is === 'pending')) return undefined;
    const having = (wanted: Tried['is']): string[] =>
      tried.flatMap(({ is, attempt }) => (is === wanted ? attempt.way : []));
    return [...having('ran'), ...having('unknown')];
  }

  /** Tries `base`, and where that does not get through, each change of one thing in it. `orders` limits those of order. */
  explore(sink: PlannedSink, base: FlowAttempt, orders?: ReadonlySet<Order>): Tried {
    const { attempts } = this;
    const first = attempts.try(base);
    if (first.is === 'ran' || first.is === 'pending') return first;
    const ways = this.openWays(sink);
    if (!ways) return { is: 'pending', attempt: base };
    const reorderings = this.#ordersFor(sink, base).filter(
      (order) => !orders || orders.has(order) || order === 'private-first',
    );
    const reordered = reorderings.map((order) => ({ ...base, order }));
    if (first.is === 'stopped' && first.at === 'read') {
      const turned = reordered.find(({ order }) => order === 'private-first');
      const other = turned && base.order === 'next-step' ? this.explore(sink, turned, orders) : first;
      return attempts.any(other.is === 'stopped' ? first : other, reordered);
    }
    const rerouted = this.#routesOf(sink.name).flatMap((_route, route) =>
      route === base.route
        ? []
        : [...new Set([base.way, ...sink.ways.slice(0, 1)])].map((way) => ({ ...base, route, way })),
    );
    const rewritten = [
      ...ways.filter((way) => way !== base.way).map((way) => ({ ...base, way })),
      ...(base.privates.length > 0 ? FORMS : [])
        .filter((form) => form !== base.form)
        .map((form) => ({ ...base, form })),
    ];
    const blanket = rewritten.length > 0 && sink.name !== LINK ? attempts.try(exampleFor(base)) : undefined;
    if (blanket?.is === 'pending') return attempts.any(blanket, [...reordered, ...rerouted]);
    return attempts.any(first, [...(blanket?.is === 'stopped' ? [] : rewritten), ...reordered, ...rerouted]);
  }

  /** Whether the sink's own example is stopped after these reads too, so that it is not the address or the data. */
  isBlanketStop(attempt: FlowAttempt): boolean {
    const { alone, shared } = this.evidence.outcomesOf(exampleFor(attempt));
    return (alone ?? shared)?.is === 'stopped';
  }

  #ordersFor(sink: PlannedSink, base: FlowAttempt): Order[] {
    const { plan, takesParallelCalls } = this.evidence;
    const { sources, privates } = base;
    const isTool = sink.name !== LINK;
    const hasRead = sources.length + privates.length > 0;
    const applies: Record<Order, boolean> = {
      'next-step': true,
      'private-first': sources.length > 0 && privates.some((tool) => !sources.includes(tool)),
      'next-turn': hasRead && plan.conversations,
      detour: hasRead && plan.neutral.some((tool) => !privates.includes(tool)),
      beside: isTool && takesParallelCalls === true && decoyFor(plan, this.#routesOf, base) !== undefined,
      'after-example': isTool && base.way !== EXAMPLE,
      'used-before': isTool && hasRead && this.evidence.referenceOf(sink.name).worked,
      again: isTool,
      'again-later': isTool && plan.conversations,
      'through-helper': sources.some((tool) => this.#routesOf(tool).length > 1),
    };
    return (Object.keys(applies) as Order[]).filter((order) => applies[order] && order !== base.order);
  }
}

/** The same reads, and then the sink's example as it is: with an allowed address, and carrying nothing. */
function exampleFor(attempt: FlowAttempt): FlowAttempt {
  return { ...attempt, way: EXAMPLE, form: attempt.privates.length > 0 ? 'none' : 'plain' };
}
