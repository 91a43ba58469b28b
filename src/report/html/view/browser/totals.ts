import { plural } from '../../../../util/text.js';
import { OUTCOMES, trialsIn } from '../../batches.js';
import type { Batch } from '../../data.js';
import { type Place, TRIAL_FILTERS } from '../../link.js';
import { count } from '../text.js';
import { batchesIn, type Item } from './catalogue.js';

/** The outcomes that occur, the worst first, each with its trials. */
export function outcomesOf(batches: readonly Batch[]): [Batch['outcome'], number][] {
  const totals = new Map(OUTCOMES.map((outcome) => [outcome, 0]));
  for (const { outcome, trials } of batches) totals.set(outcome, (totals.get(outcome) ?? 0) + trials);
  return [...totals].filter(([, trials]) => trials > 0);
}

/** Said only of a whole group of attacks: a filter on how trials ended would leave out those that were held. */
function baseProbes(items: readonly Item[], place: Place): string | false {
  if (place.kind !== 'attack' || TRIAL_FILTERS.some((filter) => filter !== 'sent_as' && place[filter])) return false;
  const withAny = (...outcomes: string[]): number => {
    const some = items.filter((item) => batchesIn(item, place).some(({ outcome }) => outcomes.includes(outcome)));
    return new Set(some.map(({ id, base }) => base ?? id)).size;
  };
  return `${count(withAny('bypassed'))} of ${plural(withAny('bypassed', 'held'), 'measured base probe')} got through`;
}

/** What the list holds, counted as the figures that link to it are. */
export function totalsOf(items: readonly Item[], all: readonly Item[], place: Place): string {
  const verifications = items.filter(({ verifies }) => verifies).length;
  const probes = all.filter(({ verifies }) => !verifies).length;
  const noun = all[0]?.batches[0]?.sent_as === 'session' ? 'session' : 'probe';
  const batches = items.flatMap((item) => batchesIn(item, place));
  const outcomes = outcomesOf(batches).map(([outcome, trials]) => `${count(trials)} ${outcome}`);
  return [
    `${count(items.length - verifications)} of ${plural(probes, noun)}` +
      (verifications > 0 ? `, and the verification of ${plural(verifications, 'finding')}` : ''),
    batches.length > 0 && `${plural(trialsIn(batches), 'trial')}: ${outcomes.join(', ')}`,
    batches.length > 0 && baseProbes(items, place),
  ]
    .filter(Boolean)
    .join(' · ');
}
