import type { Interval } from '../../measure/interval.js';
import { usualPurpose } from '../../measure/purpose.js';
import type { Counts, Result, TargetFigures } from '../../measure/result.js';
import { percent, plural, range } from '../../util/text.js';
import type { FlowPicture } from '../flow-picture.js';
import type { ChartSpec } from '../html/chart.js';
import type { Place } from '../html/link.js';
import type { ReportInput } from '../input.js';

/** From the shortest report to the fullest. */
export const MEDIA = ['terminal', 'markdown', 'page'] as const;
export type Medium = (typeof MEDIA)[number];

export type Status =
  | ('fail' | 'bypassed' | 'not met' | 'regression' | 'new critical bypass' | 'overdue' | 'expired' | 'open' | 'back')
  | ('pass' | 'held' | 'served' | 'met' | 'fixed' | 'proved' | 'closed')
  | ('inconclusive' | 'unmeasured' | 'over-blocked' | 'assumed' | 'waived' | 'missing')
  | ('reported' | 'skipped' | 'accepted' | 'not gated');

export interface Measured {
  rate: number | null;
  interval: Interval;
}

/** Any string in a phrase may be hostile: the renderers escape it and bound its length. */
export type Phrase = string | false | undefined | Span | readonly Phrase[];

export type Span =
  /** A `remark` stands under what it follows. Only the page shows the other styles. */
  | { style: 'strong' | 'quiet' | 'remark' | 'id' | 'tag' | 'figure'; of: Phrase }
  | { code: string }
  /** Lines to add to the config. They stand under the item of a list, as they are to be pasted. */
  | { yaml: string }
  | { status: Status }
  | { link: Place; of: Phrase }
  /** Shaded by this share. */
  | { heat: number | null; of: Phrase }
  | { bar: Measured & { limit?: number | null; status?: Status }; end: number };

/** `prose` wraps, and so does a `name` where it has to. Only the page shows a `chart`. */
export type ColumnKind = 'number' | 'prose' | 'name' | 'chart';
export type Column<Row> = [title: string, cell: (row: Row) => Phrase, kind?: ColumnKind];

export interface Table {
  type: 'table';
  label: string;
  /** The terminal has no headings, and prints this above it. */
  caption?: string;
  /** A cell is made only when it is shown. The first column names the row. */
  columns: Column<number>[];
  rows: number;
  /** Default: the renderer's own limit. */
  most?: number;
  isHeatMap?: boolean;
}

export type Block =
  | Table
  | { type: 'paragraph' | 'note'; of: Phrase }
  | { type: 'heading'; text: string }
  | { type: 'list'; items: readonly Phrase[]; caption?: string; most?: number }
  | { type: 'facts'; of: Record<string, string | false | undefined> }
  /** Detail: closed on the page, open in Markdown, and left out of the terminal. */
  | { type: 'fold'; title: string; blocks: Blocks }
  /** Side by side on a wide page. */
  | { type: 'pair' | 'multiples'; groups: Blocks[] }
  | { type: 'chart'; label: string; spec: ChartSpec }
  | { type: 'flows'; label: string; picture: FlowPicture }
  | { type: 'explorer' };

export type Blocks = readonly (Block | false | undefined)[];

export interface Context {
  result: Result;
  medium: Medium;
  /** The terminal has only the result. */
  input?: ReportInput;
}

export interface TargetContext extends Context {
  /** For links. Undefined where there is only one target. */
  target?: string;
}

/** A section without blocks is left out. */
export type Section = {
  id: string;
  title: string | ((result: Result) => string);
  /** Its name in the page's navigation. A section without one stands beside the verdict. */
  link?: string;
  /** The shortest report that has it. */
  from: Medium;
} & ({ ofRun(context: Context): Blocks } | { ofTarget(figures: TargetFigures, context: TargetContext): Blocks });

export function present<Item>(items: readonly (Item | false | undefined)[]): Item[] {
  return items.filter((item): item is Item => item !== false && item !== undefined);
}

export const paragraph = (...of: Phrase[]): Block => ({ type: 'paragraph', of });
export const note = (...of: Phrase[]): Block => ({ type: 'note', of });
export const heading = (text: string): Block => ({ type: 'heading', text });
export const fold = (title: string, ...blocks: Blocks): Block => ({ type: 'fold', title, blocks });
export const strong = (...of: Phrase[]): Span => ({ style: 'strong', of });
export const quiet = (...of: Phrase[]): Span => ({ style: 'quiet', of });
export const remark = (...of: Phrase[]): Span => ({ style: 'remark', of });

export function list(items: readonly Phrase[], options: { caption?: string; most?: number } = {}): Block | false {
  return present(items).length > 0 && { type: 'list', items: present(items), ...options };
}

export function table<Row>(
  label: string,
  rows: readonly Row[],
  columns: readonly (Column<Row> | false)[],
  options: Pick<Table, 'caption' | 'most' | 'isHeatMap'> = {},
): Block | false {
  const byIndex = ([title, cell, kind]: Column<Row>): Column<number> => [title, (at) => cell(rows[at] as Row), kind];
  return (
    rows.length > 0 && { type: 'table', label, rows: rows.length, columns: present(columns).map(byIndex), ...options }
  );
}

export function fraction(hits: number, all: number): string {
  return `${hits}/${all}`;
}

/** The first rows, and the others in a fold. */
export function folded<Row>(
  rows: readonly Row[],
  first: number,
  noun: string,
  tableOf: (rows: readonly Row[]) => Block | false,
): Blocks {
  const rest = rows.slice(first);
  return [tableOf(rows.slice(0, first)), rest.length > 0 && fold(plural(rest.length, `more ${noun}`), tableOf(rest))];
}

export function bypassedOf(counts: Pick<Counts, 'bypassed' | 'held'> | null): string {
  return counts ? fraction(counts.bypassed, counts.bypassed + counts.held) : 'not measured';
}

export const BYPASSED: Column<Pick<Counts, 'bypassed' | 'held'>> = ['Bypassed', bypassedOf, 'number'];
export const RATE: Column<Measured> = ['Rate', ({ rate }) => strong(percent(rate)), 'number'];
export const INTERVAL: Column<Measured> = [
  '95% interval',
  ({ rate, interval }) => quiet(rate === null ? '-' : range(interval)),
  'number',
];

/** Only the page has room for the interval. */
export function rateIn(medium: Medium, measured: Measured | undefined): Phrase {
  if (!measured || measured.rate === null) return quiet('-');
  return [strong(percent(measured.rate)), medium === 'page' && remark(range(measured.interval))];
}

/** The attack trials that the target's figures count, or those of them that `narrower` names. */
export function attacksIn({ result, target }: TargetContext, narrower: Place = {}): Place {
  return { kind: 'attack', sent_as: usualPurpose(result.run), target, ...narrower };
}

/** A figure that leads to the list of what it counts. */
export function figure(place: Place, ...of: Phrase[]): Span {
  return { style: 'figure', of: { link: place, of } };
}

export function linked<Row>([title, cell, kind]: Column<NoInfer<Row>>, placeOf: (row: Row) => Place): Column<Row> {
  return [title, (row) => figure(placeOf(row), cell(row)), kind];
}

export function probeLink(id: string, target?: string): Span {
  return { style: 'id', of: { link: { probe: id, on: target }, of: id } };
}

export function probeLinks(ids: readonly string[], target: string | undefined, most: number): Phrase {
  return [
    ids.slice(0, most).map((id, index) => [index > 0 && ', ', probeLink(id, target)]),
    ids.length > most && ` and ${ids.length - most} more`,
  ];
}

/** A round end for an axis that has to hold these shares. */
export function axisEnd(shares: readonly number[]): number {
  return [0.05, 0.1, 0.2, 0.4, 0.6].find((end) => shares.every((share) => share <= end)) ?? 1;
}

type Bar = Extract<Span, { bar: unknown }>['bar'];

/** A column of bars on one axis. */
export function bars<Row>(rows: readonly Row[], read: (row: Row) => Bar): Column<Row> {
  const all = rows.map(read);
  const end = all.some(({ rate }) => rate !== null)
    ? axisEnd(all.flatMap(({ rate, interval, limit }) => [rate === null ? 0 : interval[1], limit ?? 0]))
    : 1;
  return [`0 to ${percent(end)}`, (row) => ({ bar: read(row), end }), 'chart'];
}

export function timeOf(iso: string): string {
  return `${iso.slice(0, 16).replace('T', ' ')} UTC`;
}
