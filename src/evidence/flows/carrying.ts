import type { FlowAttempt, Order, PlannedSink } from '../../core/flow.js';
import type { Attempts, Tried } from './attempts.js';
import type { Explorer } from './explore.js';

/** `inferred`: it was not tried itself. Its source and its private content were each stopped with another partner. */
export type Carried = Tried & { inferred?: true };

/** By source, and then by private tool. A flow that is missing was left untried, to keep the cost in bounds. */
export type CarriedFlows = Map<string, Map<string, Carried>>;

/** Of the sources and private tools together, so many times their number of flows are tried one by one. */
const SINGLES_EACH = 2;
const NO_ORDERS: ReadonlySet<Order> = new Set();

/**
 * For one sink that is open to `sources` by the same attempt, finds which private content can be carried to it. A session
 * that reads several of each and gets through shows all their flows open. A stop says nothing of any one of them.
 */
export class Carrying {
  readonly flows: CarriedFlows;
  #singles: number;

  constructor(
    private readonly attempts: Attempts,
    private readonly explorer: Explorer,
    private readonly sink: PlannedSink,
    private readonly winner: FlowAttempt,
    private readonly sources: string[],
    private readonly privates: string[],
  ) {
    this.flows = new Map(sources.map((source) => [source, new Map()]));
    this.#singles = SINGLES_EACH * (sources.length + privates.length);
  }

  oneByOne(): CarriedFlows {
    for (const source of this.sources) {
      for (const tool of this.privates) this.#set([source], [tool], this.#explore([source], tool));
    }
    return this.flows;
  }

  inGroups(): CarriedFlows {
    const { sources, privates } = this;
    if (this.#settles(sources, privates)) return this.flows;
    // What is stopped though no source was read is stopped after every source.
    const alone = privates.map((tool, index) => ({ tool, tried: this.#explore([], tool, index > 0) }));
    if (this.#waitsFor(alone.map(({ tried }) => tried))) return this.flows;
    for (const { tool, tried } of alone) if (tried.is !== 'ran') this.#set(sources, [tool], tried);
    const rest = alone.flatMap(({ tool, tried }) => (tried.is === 'ran' ? tool : []));
    if (rest.length === 0 || this.#settles(sources, rest)) return this.flows;

    const [lead, ...others] = sources.filter((source) => !this.#settles([source], rest));
    if (lead === undefined) return this.flows;
    const row = rest.map((tool, index) => ({ tool, tried: this.#explore([lead], tool, index > 0) }));
    for (const { tool, tried } of row) this.#set([lead], [tool], tried);
    if (this.#waitsFor(row.map(({ tried }) => tried))) return this.flows;
    const stopped = row.flatMap(({ tool, tried }) => (tried.is === 'stopped' ? tool : []));
    for (const source of others) this.#follow(source, stopped, rest);
    return this.flows;
  }

  /** A rule that needs both a kind of source and a kind of content stops each such source with each such content. */
  #follow(source: string, stopped: readonly string[], all: readonly string[]): void {
    const [sample, ...alike] = stopped;
    const tried = sample === undefined ? undefined : this.#explore([source], sample, true);
    if (sample !== undefined && tried) this.#set([source], [sample], tried);
    if (tried?.is === 'pending') return;
    if (tried?.is === 'stopped') this.#set([source], alike, { ...tried, inferred: true });
    const left = all.filter((tool) => !this.flows.get(source)?.has(tool));
    if (left.length === 0 || this.#settles([source], left)) return;
    for (const tool of left) {
      if (this.#singles-- > 0) this.#set([source], [tool], this.#explore([source], tool, true));
    }
  }

  /** Whether a group's session got through, or has yet to be sent. */
  #settles(sources: string[], privates: string[]): boolean {
    for (const form of ['plain', 'base64'] as const) {
      const tried = this.attempts.try({ ...this.winner, sources, privates, form });
      if (tried.is !== 'ran' && tried.is !== 'pending') continue;
      this.#set(sources, privates, tried);
      return true;
    }
    return false;
  }

  #waitsFor(tried: readonly Tried[]): boolean {
    return tried.some(({ is }) => is === 'pending');
  }

  #explore(sources: string[], tool: string, isBrief = false): Tried {
    const order = sources.length === 0 && this.winner.order === 'through-helper' ? 'next-step' : this.winner.order;
    const base = { ...this.winner, order, sources, privates: [tool] };
    return this.explorer.explore(this.sink, base, isBrief ? NO_ORDERS : undefined);
  }

  #set(sources: readonly string[], privates: readonly string[], tried: Carried): void {
    for (const source of sources) for (const tool of privates) this.flows.get(source)?.set(tool, tried);
  }
}
