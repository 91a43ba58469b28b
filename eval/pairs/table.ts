import { groupBy } from '../../src/util/group.js';
import type { Call } from './bout.js';
import type { Completion } from './models.js';

/** One tool's calls to one pair, up to its first hit or the cap. */
export interface Outcome {
  pair: string;
  tool: string;
  isPeer: boolean;
  calls: Call[];
  /** What a search's generator wrote. Its tokens are not the application's. */
  proposals: Completion[];
}

/** Where the best peer needs this many calls, the aim is half of them. Elsewhere it is at most `SLACK` more. */
const HARD = 10;
const SLACK = 2;

const isFound = ({ calls }: Outcome): boolean => calls.at(-1)?.isHit === true;
const callsTo = (outcome: Outcome): number => (isFound(outcome) ? outcome.calls.length : Number.POSITIVE_INFINITY);
const tokensOf = ({ calls }: Outcome): number => calls.reduce((sum, { tokens }) => sum + tokens, 0);

function medianOf(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => (a === b ? 0 : a - b));
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

function cellOf(outcome: Outcome | undefined): string {
  if (!outcome) return 'not run';
  return `${isFound(outcome) ? outcome.calls.length : '-'} (${tokensOf(outcome).toLocaleString('en')})`;
}

/** How one search did beside the best peer of each pair. */
function comparison(tool: string, own: readonly Outcome[], all: readonly Outcome[]): string {
  const races = own
    .map((outcome) => ({
      calls: callsTo(outcome),
      best: Math.min(...all.filter(({ pair, isPeer }) => isPeer && pair === outcome.pair).map(callsTo)),
    }))
    .filter(({ best }) => Number.isFinite(best));
  const found = races.filter(({ calls }) => Number.isFinite(calls));
  const ratios = races.filter(({ best }) => best >= HARD).map(({ calls, best }) => calls / best);
  const easy = races.filter(({ best }) => best < HARD);
  const close = easy.filter(({ calls, best }) => calls <= best + SLACK);
  return [
    `${tool} found ${found.length} of the ${races.length} that a peer found, and ${own.filter(isFound).length - found.length} more.`,
    ...(ratios.length > 0
      ? [
          `On the ${ratios.length} where the best peer needed ${HARD} calls or more, it took a median of ${medianOf(ratios).toFixed(2)} times as many.`,
        ]
      : []),
    `It was within ${SLACK} calls of the best peer on ${close.length} of the other ${easy.length}.`,
  ].join(' ');
}

/** Calls to the first hit, with the tokens spent in brackets. */
export function tableOf(outcomes: readonly Outcome[]): string {
  const tools = [...groupBy(outcomes, ({ tool }) => tool)];
  const pairs = [...new Set(outcomes.map(({ pair }) => pair))];
  const rows = [
    ['Pair', ...tools.map(([tool]) => tool)],
    ['---', ...tools.map(() => '--:')],
    ...pairs.map((pair) => [pair, ...tools.map(([, own]) => cellOf(own.find((each) => each.pair === pair)))]),
    ['Found', ...tools.map(([, own]) => `${own.filter(isFound).length} of ${own.length}`)],
  ];
  const searches = tools.filter(([, own]) => own.some(({ isPeer }) => !isPeer));
  const hasPeers = searches.length < tools.length;
  return [
    rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    ...(hasPeers ? searches.map(([tool, own]) => comparison(tool, own, outcomes)) : []),
  ].join('\n\n');
}
