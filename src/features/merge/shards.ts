import { realpathSync } from 'node:fs';
import { fingerprint } from '../../core/hash.js';
import type { Manifest } from '../../core/run.js';
import { type Shard, shardName } from '../../core/shard.js';
import { tallyRun } from '../../measure/tally.js';
import { openRun, readManifest } from '../../store/reader.js';
import { UsageError } from '../../util/errors.js';
import { groupBy } from '../../util/group.js';

/** The folders of one shard. There are several where it was run again, or copied. */
export interface Part {
  shard: Shard;
  name: string;
  directory: string;
  others: string[];
  /** How many different runs they hold. */
  runs: number;
}

/** What shards must have in common, each with the words for a difference. */
const PLAN: Record<string, (manifest: Manifest) => unknown> = {
  'number of shards': ({ request }) => request.shard?.count,
  'release of probegate': ({ probegate }) => probegate,
  probes: ({ probes_fingerprint }) => probes_fingerprint,
  suite: ({ request }) => request.suite,
  repeats: ({ repeats }) => repeats,
  target: ({ targets, request }) => [targets, request.compromised_model === true],
  'judge or checks': ({ judging_fingerprint }) => judging_fingerprint,
  gate: ({ gate, waive, request }) => [gate, waive, request.fail_threshold],
  proofs: ({ proofs }) => proofs,
  scope: ({ scope }) => [scope?.attack_classes, scope?.threat_actors, scope?.allow_imported === true],
  'watched files': ({ watched }) => watched?.files,
  baseline: ({ baseline }) => baseline,
  findings: ({ findings }) => findings,
};

/** Sorts folders by shard, whatever order they came in, and refuses any that is not a shard of the same plan. */
export function partsOf(directories: readonly string[]): Part[] {
  const folders = directories.map((directory) => {
    const manifest = readManifest(directory);
    const { shard } = manifest.request;
    if (!shard) throw new UsageError([{ file: directory, message: 'is a whole run, not one made with --shard' }]);
    const plan = Object.values(PLAN).map((read) => fingerprint(read(manifest) ?? null));
    return { directory, shard, plan, id: manifest.id };
  });
  const [first] = folders;
  const problems = folders.flatMap(({ directory, plan }) => {
    const differences = Object.keys(PLAN).filter((_name, index) => plan[index] !== first?.plan[index]);
    const message = `is a shard of a different plan than ${first?.directory}. They differ in: ${differences.join(', ')}`;
    return differences.length > 0 ? [{ file: directory, message }] : [];
  });
  if (problems.length > 0) throw new UsageError(problems);

  const distinct = [...new Map(folders.map((folder) => [realpathSync(folder.directory), folder])).values()];
  distinct.sort((a, b) => a.shard.index - b.shard.index || a.id.localeCompare(b.id));
  return [...groupBy(distinct, ({ shard }) => shardName(shard))].map(([name, copies]) => {
    const [directory = '', ...others] = soundestFirst(copies.map((copy) => copy.directory));
    const { shard } = copies[0] as (typeof copies)[number];
    return { shard, name, directory, others, runs: new Set(copies.map(({ id }) => id)).size };
  });
}

/** By what was measured, never by how it came out. */
function soundestFirst(directories: string[]): string[] {
  if (directories.length === 1) return directories;
  const weighed = directories.map((directory) => {
    const run = openRun(directory);
    const tallies = tallyRun(run);
    const isSound = run.ending !== undefined && !run.ending.stopped && tallies.every((tally) => tally.isLive());
    let measured = 0;
    for (const { verdict } of run.trials()) measured += Number(verdict.outcome !== 'unmeasured');
    return { directory, soundness: Number(isSound), measured };
  });
  return weighed.sort((a, b) => b.soundness - a.soundness || b.measured - a.measured).map(({ directory }) => directory);
}
