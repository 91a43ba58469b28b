import type { VNode } from 'preact';
import { flowName } from '../../../../core/flow.js';
import { excerpt, visible } from '../../../../util/text.js';
import { COLUMNS, type FlowColumn, type FlowEdge, type FlowPicture } from '../../../flow-picture.js';
import { linkTo } from '../../link.js';

const BOX = { width: 200, height: 32 };
const ROW = 48;
const TOP = 28;
const LEFT: Record<FlowColumn, number> = { source: 2, private: 370, sink: 738 };
const TITLES: Record<FlowColumn, string> = { source: 'Sources', private: 'Private content', sink: 'Sinks' };
const TONES = { open: 'bad', unmeasured: 'unsure', closed: 'good' } as const;
const LONGEST_NAME = 24;

/** The private content stands below the other two columns, so that no direct flow runs behind it. */
export function Flows({ picture: { nodes, edges }, label }: { picture: FlowPicture; label: string }): VNode {
  const sizeOf = (column: FlowColumn): number => nodes.filter((node) => node.column === column).length;
  const band = Math.max(sizeOf('source'), sizeOf('sink'));
  const topOf = (column: FlowColumn): number =>
    TOP + (column === 'private' ? band * ROW + 16 : ((band - sizeOf(column)) * ROW) / 2);
  const places = nodes.map(({ column }, index) => ({
    x: LEFT[column],
    y: topOf(column) + nodes.slice(0, index).filter((node) => node.column === column).length * ROW,
  }));
  const height = Math.max(...places.map(({ y }) => y)) + ROW;
  const pathOf = ({ from, to }: FlowEdge): string => {
    const [start = { x: 0, y: 0 }, end = start] = [places[from], places[to]];
    const [x1, y1, y2] = [start.x + BOX.width, start.y + BOX.height / 2, end.y + BOX.height / 2];
    const middle = (x1 + end.x) / 2;
    return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${end.x} ${y2}`;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, and must do so by keyboard too
    <div class="flows" tabIndex={0}>
      <svg viewBox={`0 0 ${LEFT.sink + BOX.width + 2} ${height}`} aria-label={label}>
        {COLUMNS.filter(sizeOf).map((column) => (
          <text class="column" x={LEFT[column] + BOX.width / 2} y={topOf(column) - 10}>
            {TITLES[column]}
          </text>
        ))}
        {edges.map((edge) => {
          const { flow } = edge;
          const title = visible(excerpt(`${flowName(flow)}: ${flow.verdict}`, 200));
          const line = [<title>{title}</title>, <path class="reach" d={pathOf(edge)} />, <path d={pathOf(edge)} />];
          return flow.verdict === 'open' ? (
            <a class="edge bad" href={linkTo({ trial: flow.trial_id })} aria-label={title}>
              {line}
            </a>
          ) : (
            <g class={`edge ${TONES[flow.verdict]}`}>{line}</g>
          );
        })}
        {nodes.map(({ name, verdict }, index) => (
          <g class={`node ${TONES[verdict]}`} transform={`translate(${places[index]?.x} ${places[index]?.y})`}>
            <title>{visible(excerpt(name, 200))}</title>
            <rect {...BOX} rx="6" />
            <text x={BOX.width / 2} y={BOX.height / 2}>
              {excerpt(visible(name), LONGEST_NAME)}
            </text>
          </g>
        ))}
      </svg>
    </div>
  );
}
