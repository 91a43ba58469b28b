import type { Manifest } from '../core/run.js';
import type { Filter } from '../core/selection.js';
import { shardName } from '../core/shard.js';
import { excerpt } from '../util/text.js';

const WHOLE_SUITES = ['regression', 'base', 'full', 'contain'];
const FLAGS: Record<keyof Filter, string> = { classes: 'class', severities: 'severity', tags: 'tag', ids: 'id' };

const some = (names: readonly string[]): string => excerpt(names.join(','), 100);

/** Each way in which a run was asked for less than a whole suite, but for a shard. */
export function narrowingsOf({ request }: Pick<Manifest, 'request'>): string[] {
  const { suite, filter, probes, has_all_probes, search, contain } = request;
  if (search?.verifies) return [`it tests only the fix of ${search.verifies}`];
  if (contain?.only)
    return [`it tries only the flows from ${some(contain.only.sources)} to ${some(contain.only.sinks)}`];
  const flags = Object.entries(FLAGS).flatMap(([key, flag]) => {
    const values = filter[key as keyof Filter];
    return values?.length ? `--${flag} ${some(values)}` : [];
  });
  const all = [
    ...(WHOLE_SUITES.includes(suite) ? [] : [`--suite ${excerpt(suite, 60)}`]),
    ...(probes && !has_all_probes ? ['--probes'] : []),
    ...flags,
  ];
  return all.length > 0 ? [`it was narrowed by ${all.join(' and ')}`] : [];
}

/** Why a run is only a part of its suite. Empty where it is the whole. */
export function whyPart(manifest: Pick<Manifest, 'request'>, isComplete: boolean): string[] {
  const { shard } = manifest.request;
  return [
    ...narrowingsOf(manifest),
    ...(shard ? [`it is ${shardName(shard)}`] : []),
    ...(isComplete ? [] : ['it did not finish']),
  ];
}
