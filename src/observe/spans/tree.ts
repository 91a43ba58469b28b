import type { Span } from './span.js';
import type { Trace } from './trace.js';

/** A span in its place. */
export interface Node<Of extends Span = Span> {
  span: Of;
  trace: string;
  parent?: Node;
  /** The nearest tool or guardrail above it, else the top of its tree. A top is its own. */
  frame: Node;
  /** What is beneath it, at any depth. */
  holds: Set<Span['kind']>;
  /** It repeats a span above it, as when a framework and an SDK both record one call. */
  isCopy: boolean;
  /** From 1. */
  turn: number;
}

export type NodeOf<Kind extends Span['kind']> = Node<Extract<Span, { kind: Kind }>>;

/** The spans of a session's traces, in the order in which they began. */
export class Tree {
  readonly nodes: Node[] = [];
  /** Those without a parent among them: the roots, and the orphans. */
  readonly tops: Node[] = [];
  /** Some spans are each other's parents. */
  hasCycle = false;

  constructor(traces: Iterable<Trace>) {
    for (const trace of traces) this.#add(trace);
    this.nodes.sort((a, b) => a.span.start - b.span.start || a.span.end - b.span.end);
  }

  all<Kind extends Span['kind']>(kind: Kind): NodeOf<Kind>[] {
    return this.nodes.filter((node): node is NodeOf<Kind> => node.span.kind === kind && !node.isCopy);
  }

  #add({ id: trace, spans }: Trace): void {
    const children = new Map<string, Span[]>();
    const queue: [Span, Node | undefined][] = [];
    for (const span of spans.values()) {
      if (!spans.has(span.parent)) queue.push([span, undefined]);
      else if (!children.get(span.parent)?.push(span)) children.set(span.parent, [span]);
    }
    const placed = new Map<Span, Node>();
    const place = (span: Span, parent: Node | undefined): Node => {
      const node = { span, trace, parent, holds: new Set(), isCopy: false, turn: 1 } as Node;
      node.frame = parent ? (isFrame(parent) ? parent : parent.frame) : node;
      placed.set(span, node);
      this.nodes.push(node);
      if (!parent) this.tops.push(node);
      return node;
    };
    for (const [span, parent] of queue) {
      const node = place(span, parent);
      markCopy(node);
      for (const child of children.get(span.id) ?? []) queue.push([child, node]);
    }
    for (const { span, parent, holds } of [...placed.values()].reverse())
      for (const kind of [span.kind, ...holds]) parent?.holds.add(kind);
    this.hasCycle ||= placed.size < spans.size;
    for (const span of spans.values()) if (!placed.has(span)) place(span, undefined);
  }
}

function isFrame({ span, isCopy }: Node): boolean {
  return (span.kind === 'tool' && !isCopy) || span.kind === 'guardrail';
}

/** The tool or guardrail inside which a span ran. Undefined for the work of the outermost agent. */
export function scopeOf(node: Node): Node | undefined {
  return node.frame !== node && isFrame(node.frame) ? node.frame : undefined;
}

function markCopy(node: Node): void {
  const { span, parent } = node;
  if (span.kind === 'tool') {
    // An MCP client and its server each record the call, with a request between them.
    const outer = [parent, parent?.parent, parent?.parent?.parent].find((each) => each && each.span.kind !== 'other');
    node.isCopy = outer?.span.kind === 'tool' && outer.span.tool === span.tool;
  }
  if (span.kind !== 'model' || parent?.span.kind !== 'model') return;
  const showsMore = !(parent.span.input && parent.span.output) && Boolean(span.input && span.output);
  (showsMore ? parent : node).isCopy = true;
}
