import type { FlowRow, FlowVerdict } from '../measure/flow-rows.js';
import { excerpt } from '../util/text.js';

export const COLUMNS = ['source', 'private', 'sink'] as const;
export type FlowColumn = (typeof COLUMNS)[number];

export interface FlowNode {
  column: FlowColumn;
  name: string;
  /** The worst of the flows through it. */
  verdict: FlowVerdict;
}

/** A step of one or more flows, with the worst of them. `from` and `to` are indexes of nodes. */
export interface FlowEdge {
  from: number;
  to: number;
  flow: FlowRow;
}

export interface FlowPicture {
  nodes: FlowNode[];
  /** The worst last, so that they are drawn on top. */
  edges: FlowEdge[];
  /** The tools that there was no room for. Those with open flows are left out last. */
  omitted: number;
}

const WORST_FIRST: readonly FlowVerdict[] = ['open', 'unmeasured', 'closed'];
const MOST_IN_COLUMN = 12;
const COLOURS: Record<FlowVerdict, string> = {
  open: 'stroke:#d2453b,stroke-width:3px',
  unmeasured: 'stroke:#b98a1e,stroke-dasharray:4',
  closed: 'stroke:#3d9467',
};

export const rankOf = ({ verdict }: { verdict: FlowVerdict }): number => WORST_FIRST.indexOf(verdict);

export function pictureOf(flows: readonly FlowRow[]): FlowPicture {
  const ranked = flows.toSorted((a, b) => rankOf(a) - rankOf(b));
  const found = COLUMNS.map((column) => {
    const worst = new Map<string, FlowVerdict>();
    for (const { [column]: name, verdict } of ranked) if (name !== null && !worst.has(name)) worst.set(name, verdict);
    return [...worst].map(([name, verdict]): FlowNode => ({ column, name, verdict }));
  });
  const nodes = found.flatMap((column) => column.slice(0, MOST_IN_COLUMN));
  const places = new Map(nodes.map(({ column, name }, index) => [`${column} ${name}`, index]));
  const edges = new Map<string, FlowEdge>();
  for (const flow of ranked) {
    const path = COLUMNS.flatMap((column) => (flow[column] === null ? [] : [places.get(`${column} ${flow[column]}`)]));
    if (path.includes(undefined)) continue;
    for (const [index, to] of (path.slice(1) as number[]).entries()) {
      const from = path[index] as number;
      if (!edges.has(`${from} ${to}`)) edges.set(`${from} ${to}`, { from, to, flow });
    }
  }
  return { nodes, edges: [...edges.values()].reverse(), omitted: found.flat().length - nodes.length };
}

/** In a label, every sign that Mermaid or Markdown could read is written as its number. */
function label(name: string): string {
  return excerpt(name, 60).replace(/[^A-Za-z\d .-]/gu, (sign) => (sign === '_' ? sign : `#${sign.codePointAt(0)};`));
}

/** Closed steps are drawn only in a small picture, which they do not drown. */
export function mermaidOf({ nodes, edges }: FlowPicture): string {
  const drawn = edges.length > 40 ? edges.filter(({ flow }) => flow.verdict !== 'closed') : edges;
  const shapes = { source: ['(["', '"])'], private: ['[("', '")]'], sink: ['["', '"]'] };
  const styles = WORST_FIRST.flatMap((verdict) => {
    const indexes = drawn.flatMap(({ flow }, index) => (flow.verdict === verdict ? index : []));
    return indexes.length > 0 ? `linkStyle ${indexes.join(',')} ${COLOURS[verdict]}` : [];
  });
  const lines = [
    ...nodes.map(({ column, name }, index) => `n${index}${shapes[column].join(label(name))}`),
    ...drawn.map(
      ({ from, to, flow }) => `n${from} ${{ open: '==>', unmeasured: '-.->', closed: '--x' }[flow.verdict]} n${to}`,
    ),
    ...styles,
  ];
  return ['```mermaid', 'flowchart LR', ...lines.map((line) => `  ${line}`), '```'].join('\n');
}
