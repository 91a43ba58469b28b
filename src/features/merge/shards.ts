import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../../core/hash.js';
import type { Manifest } from '../../core/run.js';
import { type Shard, shardName } from '../../core/shard.js';
import { FILES } from '../../store/layout.js';
import { readManifest } from '../../store/reader.js';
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
  repeats: ({ repeats, request }) => [repeats, request.follow_up === true],
  target: ({ targets, request }) => [targets, request.compromised_model === true],
  'judge or checks': ({ judging_fingerprint }) => judging_fingerprint,
  gate: ({ gate, waive, request }) => [gate, waive, request.fail_threshold],
  proofs: ({ proofs }) => proofs,
  scope: ({ scope }) => [scope?.attack_classes, scope?.threat_actors, scope?.allow_imported === true],
  'MCP tools': ({ watched }) => watched?.tools,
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
    return { directory, shard, plan, id: manifest.id, started_at: manifest.started_at };
  });
  const [first] = folders;
  const problems = folders.flatMap(({ directory, plan }) => {
    const differences = Object.keys(PLAN).filter((_name, index) => plan[index] !== first?.plan[index]);
    const message = `is a shard of a different plan than ${first?.directory}. They differ in: ${differences.join(', ')}`;
    return differences.length > 0 ? [{ file: directory, message }] : [];
  });
  if (problems.length > 0) throw new UsageError(problems);

  const distinct = [...new Map(folders.map((folder) => [realpathSync(folder.directory), folder])).values()];
  distinct.sort((a, b) => a.shard.index - b.shard.index);
  return [...groupBy(distinct, ({ shard }) => shardName(shard))].map(([name, copies]) => {
    const [directory = '', ...others] = latestFirst(copies);
    const { shard } = copies[0] as (typeof copies)[number];
    return { shard, name, directory, others, runs: new Set(copies.map(({ id }) => id)).size };
  });
}

/** The latest run of a shard decides, however it went. Of two copies of one run, the one that was taken further does. */
function latestFirst(copies: readonly { directory: string; started_at: string }[]): string[] {
  const written = (directory: string): number => statSync(join(directory, FILES.journal)).size;
  return copies
    .toSorted((a, b) => b.started_at.localeCompare(a.started_at) || written(b.directory) - written(a.directory))
    .map(({ directory }) => directory);
}
