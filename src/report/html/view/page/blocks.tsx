import type { ComponentChild, ComponentChildren, VNode } from 'preact';
import { visible } from '../../../../util/text.js';
import { type Block, type Blocks, type Phrase, present, type Span, type Table } from '../../../sections/blocks.js';
import { Badge, toneOf } from '../badge.js';
import { Facts } from '../facts.js';
import { count, Text } from '../text.js';
import { Flows } from './flows.js';
import { Link } from './link.js';

const MOST_ROWS = 200;
const MOST_ITEMS = 50;
const LONGEST_TEXT = 1000;
const SHADES = 5;

export interface Parent {
  children: ComponentChildren;
}

/** A rate, its interval and its limit. It is drawn here, in the table, so that it needs no script and fits any width. */
function Bar({ bar: { rate, interval, limit, status }, end }: Extract<Span, { bar: unknown }>): VNode {
  const [low, high] = interval;
  const at = (share: number): string => `${((share / end) * 100).toFixed(2)}%`;
  return (
    <svg class={`bar ${status ? toneOf(status) : 'plain'}`} width="160" height="20" aria-hidden="true">
      <rect class="track" width="100%" y="9" height="2" />
      {rate !== null && <rect class="interval" x={at(low)} width={at(high - low)} y="6" height="8" rx="2" />}
      {typeof limit === 'number' && <line class="limit" x1={at(limit)} x2={at(limit)} y2="20" />}
      {rate !== null && <circle cx={at(rate)} cy="10" r="4" />}
    </svg>
  );
}

/** Messages are written for the terminal, with commands and keys between backticks. */
function sentence(text: string): ComponentChild {
  if (text.length > LONGEST_TEXT || !text.includes('`')) return <Text of={text} most={LONGEST_TEXT} />;
  return text
    .split(/`([^`]+)`/)
    .map((piece, index) => (index % 2 === 1 ? phrase({ code: piece }) : <Text of={piece} most={LONGEST_TEXT} />));
}

export function phrase(part: Phrase): ComponentChild {
  if (!part) return null;
  if (typeof part === 'string') return sentence(part);
  if (Symbol.iterator in part) return part.map(phrase);
  if ('code' in part)
    return (
      <code>
        <Text of={part.code} most={LONGEST_TEXT} />
      </code>
    );
  if ('yaml' in part) return <pre class="yaml">{visible(part.yaml)}</pre>;
  if ('status' in part) return <Badge of={part.status} />;
  if ('bar' in part) return <Bar {...part} />;
  const inside = phrase(part.of);
  if ('link' in part) return <Link to={part.link}>{inside}</Link>;
  if ('heat' in part) {
    return (
      <span class={`heat ${part.heat === null ? 'quiet' : `heat-${Math.ceil(part.heat * SHADES)}`}`}>{inside}</span>
    );
  }
  if (part.style === 'strong') return <b>{inside}</b>;
  return part.style === 'remark' ? <small>{inside}</small> : <span class={part.style}>{inside}</span>;
}

export function More({ all, shown }: { all: number; shown: number }): VNode | null {
  if (all <= shown) return null;
  return (
    <p class="note">
      The first {count(shown)} of {count(all)}.
    </p>
  );
}

function TableOf({ label, columns, rows, most = MOST_ROWS, isHeatMap }: Table): VNode {
  return (
    <div class={isHeatMap ? 'heat-map' : undefined}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, and must do so by keyboard too */}
      <div class="table" tabIndex={0}>
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map(([title, , kind]) => (
                <th scope="col" class={kind}>
                  {phrase(title)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Array.from({ length: Math.min(rows, most) }, (_, row) => (
              <tr>
                {columns.map(([title, cell, kind], index) =>
                  index === 0 ? (
                    <th scope="row" class={kind}>
                      {phrase(cell(row))}
                    </th>
                  ) : (
                    <td class={kind} data-title={visible(title)}>
                      {phrase(cell(row))}
                    </td>
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <More all={rows} shown={most} />
    </div>
  );
}

export function Fold({ title, children }: { title: string } & Parent): VNode {
  return (
    <details>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

function blockOf(block: Block, explorer: ComponentChild): ComponentChild {
  switch (block.type) {
    case 'paragraph':
    case 'note':
      return <p class={block.type === 'note' ? 'note' : undefined}>{phrase(block.of)}</p>;
    case 'heading':
      return <h3>{phrase(block.text)}</h3>;
    case 'list': {
      const { items, most = MOST_ITEMS } = block;
      const shown = items.slice(0, most).map((item) => <li>{phrase(item)}</li>);
      return [<ul class="sentences">{shown}</ul>, <More all={items.length} shown={most} />];
    }
    case 'table':
      return <TableOf {...block} />;
    case 'facts':
      return <Facts of={block.of} />;
    case 'fold':
      return <Fold title={block.title}>{blocks(block.blocks)}</Fold>;
    case 'pair':
    case 'multiples':
      return (
        <div class={block.type === 'pair' ? 'pair' : 'multiples needs-script'}>
          {block.groups.map((group) => (
            <div>{blocks(group)}</div>
          ))}
        </div>
      );
    case 'chart': {
      const spec = JSON.stringify(block.spec, (_key, value) => (typeof value === 'string' ? visible(value) : value));
      return <div class="plot needs-script" role="img" aria-label={block.label} data-chart={spec} />;
    }
    case 'flows':
      return <Flows {...block} />;
    case 'explorer':
      return explorer;
  }
}

export function blocks(all: Blocks, explorer?: ComponentChild): ComponentChild {
  return present(all).map((block) => blockOf(block, explorer));
}
