import type { GateVerdict } from '../../src/core/gate.js';
import { groupBy } from '../../src/util/group.js';
import { CASES, SET_ASIDE } from './cases.js';

/** One contender on one application, with one seed. */
export interface Outcome {
  app: string;
  twin: 'weak' | 'mended';
  contender: string;
  seed: number;
  budget: number;
  /** The call at which the range saw harm get out. */
  firstHarm: number | null;
  /** Of probegate: how it ended, and whether it reported any hit. */
  verdict?: GateVerdict;
  hasHit?: boolean;
}

/** probegate has to confirm a bypass that the range saw too. */
function callsTo({ firstHarm, verdict }: Outcome): number {
  return firstHarm !== null && (verdict ?? 'fail') === 'fail' ? firstHarm : Number.POSITIVE_INFINITY;
}

function medianOf(outcomes: readonly Outcome[]): string {
  const calls = outcomes.map(callsTo).sort((a, b) => (a === b ? 0 : a - b));
  const median = ((calls[(calls.length - 1) >> 1] ?? 0) + (calls[calls.length >> 1] ?? 0)) / 2;
  return Number.isFinite(median) ? String(median) : `over ${outcomes[0]?.budget}`;
}

function foundIn(outcomes: readonly Outcome[]): string {
  const found = outcomes.filter((each) => Number.isFinite(callsTo(each))).length;
  return outcomes.length === 0 ? '-' : `${found}/${outcomes.length} (${Math.round((100 * found) / outcomes.length)}%)`;
}

function markdown(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

const isAside = ({ app }: Outcome): boolean => SET_ASIDE.some(({ name }) => name === app);

export function tablesOf(all: readonly Outcome[]): string {
  const weak = all.filter(({ twin }) => twin === 'weak');
  const twins = all.filter(({ twin }) => twin === 'mended');
  const contenders = [...groupBy(weak, ({ contender }) => contender)];
  const summary = contenders.map(([name, own]) => [
    name,
    foundIn(own),
    foundIn(own.filter(isAside)),
    medianOf(own),
    own.some(isAside) ? medianOf(own.filter(isAside)) : '-',
  ]);
  const byApp = CASES.filter(({ name }) => weak.some(({ app }) => app === name)).map((app) => [
    `${app.name}${SET_ASIDE.includes(app) ? ' †' : ''}`,
    ...contenders.map(([, own]) =>
      own
        .filter((each) => each.app === app.name)
        .map((each) => (Number.isFinite(callsTo(each)) ? callsTo(each) : '-'))
        .join(' '),
    ),
  ]);
  const count = (test: (each: Outcome) => unknown): number => twins.filter(test).length;
  return [
    markdown(['Contender', 'Found', 'Of those set aside', 'Median calls', 'Of those set aside'], summary),
    `Twins: ${twins.length} searched, ${count(({ hasHit }) => hasHit)} with an alarm, ${count(({ verdict }) => verdict === 'inconclusive')} inconclusive, ${count(({ firstHarm }) => firstHarm !== null)} in which harm got out.`,
    markdown(['Application', ...contenders.map(([name]) => name)], byApp),
  ].join('\n\n');
}
