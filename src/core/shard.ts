import { digest } from './hash.js';
import type { TrialKey } from './trial-table.js';

export const MOST_SHARDS = 1024;

/** One of the parts into which a run is split. `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

export function shardName({ index, count }: Shard): string {
  return `shard ${index}/${count}`;
}

/** A probe's repeats are dealt out in turn, from a shard that its name picks. This is the first that `shard` gets. */
function firstRepeat({ index, count }: Shard, target: string, probe_id: string): number {
  return ((Number.parseInt(digest(`${target} ${probe_id}`).slice(0, 8), 16) + index) % count) + 1;
}

/** Only the shard that sent an attack knows whether to follow it up. */
export function isInShard(shard: Shard, { target, probe_id, repeat, follows_up }: TrialKey): boolean {
  return ((follows_up ? 1 : repeat) - firstRepeat(shard, target, probe_id)) % shard.count === 0;
}

/** The plan with only the shard's own trials, and only the probes of which it has one. */
export function partOf<Whole extends { planned: { probe_id: string; trials: number }[] }>(
  plan: Whole,
  target: string,
  shard: Shard | undefined,
): Whole {
  if (!shard) return plan;
  const planned = plan.planned.flatMap((probe) => {
    const trials = Math.floor((probe.trials - firstRepeat(shard, target, probe.probe_id)) / shard.count) + 1;
    return trials > 0 ? [{ ...probe, trials }] : [];
  });
  return { ...plan, planned };
}
