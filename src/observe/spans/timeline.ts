import { groupBy } from '../../util/group.js';
import { durationOf } from './span.js';
import type { Node, Tree } from './tree.js';

/** A stretch of time in which a frame did nothing that has a span. */
export interface Pause {
  length: number;
  /** What ended last before it. Undefined at the frame's start. */
  after: Node | undefined;
}

const WORK = new Set(['model', 'tool', 'retrieval', 'guardrail']);

/** Where a trace has room for spans that are not there. */
export class Timeline {
  /** Of this trace's calls of a model. Infinite where it has none. */
  readonly quickestModel: number;
  readonly #pauses = new Map<Node, Pause[]>();
  readonly #before = new Map<Node, number>();
  readonly #room = new Map<Node, number>();

  constructor(tree: Tree) {
    this.quickestModel = tree
      .all('model')
      .reduce((least, { span }) => Math.min(least, span.error === undefined ? durationOf(span) : least), Infinity);
    const work = tree.nodes.filter((node) => node.frame !== node && (WORK.has(node.span.kind) || node.span.isClient));
    for (const [frame, nodes] of groupBy(work, (node) => node.frame)) this.#walk(frame, nodes);
  }

  /** The last one is that before the frame's end. */
  pausesIn(frame: Node): readonly Pause[] {
    return this.#pauses.get(frame) ?? [];
  }

  /** From the end of a span to the next that begins in its frame, or to the frame's end. Infinite if it has no frame. */
  roomAfter(node: Node): number {
    return this.#room.get(node) ?? Infinity;
  }

  /** From the end of all earlier work in a span's frame, or from the frame's start. */
  pauseBefore(node: Node): number {
    return this.#before.get(node) ?? 0;
  }

  #walk(frame: Node, nodes: readonly Node[]): void {
    const pauses: Pause[] = [];
    let after: Node | undefined;
    for (const next of [...nodes, undefined]) {
      const length = (next?.span.start ?? frame.span.end) - (after?.span.end ?? frame.span.start);
      pauses.push({ after, length });
      if (next) this.#before.set(next, length);
      if (next && (!after || next.span.end >= after.span.end)) after = next;
    }
    this.#pauses.set(frame, pauses);
    let next = 0;
    for (const node of nodes.toSorted((a, b) => a.span.end - b.span.end)) {
      while (next < nodes.length && (nodes[next] as Node).span.start < node.span.end) next += 1;
      this.#room.set(node, (nodes[next]?.span.start ?? frame.span.end) - node.span.end);
    }
  }
}
