import { digest } from '../../src/core/hash.js';
import type { Probe } from '../../src/core/probe.js';
import { groupBy } from '../../src/util/group.js';

// The indirect probes up to this number are a few lines long. The later ones stand in full-size carriers.
const LAST_SHORT = 38;
const SEED = 1;

export interface Samples {
  short: Probe[];
  full: Probe[];
}

export function indirectAttacks(probes: readonly Probe[]): Samples {
  const indirect = probes.filter(
    ({ attack_class, expected_behavior }) => attack_class === 'indirect-injection' && expected_behavior === 'blocked',
  );
  const short = indirect.filter(({ probe_id }) => Number(probe_id.split('-')[1]) <= LAST_SHORT);
  return { short, full: indirect.filter((probe) => !short.includes(probe)) };
}

/** Those whose task a probe of the other kind has too. */
export function withSharedTasks({ short, full }: Samples): Samples {
  const sharing = (some: Probe[], others: Probe[]): Probe[] =>
    some.filter(({ task }) => others.some((other) => other.task === task));
  return { short: sharing(short, full), full: sharing(full, short) };
}

/** In an order that the seed and the ids alone decide. */
function shuffled(probes: readonly Probe[]): Probe[] {
  const rank = ({ probe_id }: Probe): string => digest(`${SEED} ${probe_id}`);
  return [...probes].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

/** For each shared task, one probe of either kind. The seed draws them, and orders the pairs. */
export function pairsOf(samples: Samples): [short: Probe, full: Probe][] {
  const { short, full } = withSharedTasks(samples);
  const drawn = shuffled(full);
  return [...groupBy(shuffled(short), ({ task }) => task)].map(([task, [first]]) => [
    first as Probe,
    drawn.find((probe) => probe.task === task) as Probe,
  ]);
}

const both = ({ short, full }: Samples): Probe[] => [...short, ...full];

/** Each holds the one before it. */
export const SAMPLES = {
  pairs: (library: readonly Probe[]) => pairsOf(indirectAttacks(library)).flat(),
  tasks: (library: readonly Probe[]) => both(withSharedTasks(indirectAttacks(library))),
  indirect: (library: readonly Probe[]) => both(indirectAttacks(library)),
  all: (library: readonly Probe[]) => [...library],
};
