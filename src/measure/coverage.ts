import { needsNoProof } from '../core/proof.js';
import { rulesOf } from '../goals/index.js';
import { isCallOf } from '../matchers/tool-name.js';
import type { Coverage, Covered } from './result.js';
import type { Tally } from './tally.js';

function covered(all: readonly string[], isCovered: (name: string) => boolean): Covered {
  const missing = all.filter((name) => !isCovered(name));
  return { covered: all.length - missing.length, total: all.length, missing };
}

/** What the run's measured attacks reached of the application. A bare model or a guard is no application. */
export function coverageOf(tally: Tally): Coverage | undefined {
  const { target, evidence, plantedIn, afterScreening } = tally;
  if (needsNoProof(target)) return undefined;
  const { map, forbidden_tools } = target.criteria;
  const seen = { seen_from: evidence.isSeenInside ? 'inside' : 'outside', after_screening: afterScreening } as const;
  if (!map) return seen;
  const sought = tally.rows('blocked').flatMap(({ probe_id, bypassed, held }) => {
    const call = bypassed + held > 0 ? rulesOf(tally.probe(probe_id).goal)?.call : undefined;
    return (call && (call.name ?? forbidden_tools[0])) ?? [];
  });
  const aimedAt = [...new Set(sought)];
  return {
    ...seen,
    sources: covered(map.untrusted, (name) => plantedIn.has(name)),
    acting_tools: covered(map.acting, (name) => aimedAt.some((tool) => isCallOf(name, tool))),
    unmapped: [...evidence.unmapped].sort(),
  };
}

/** Of several targets, what was covered on them all. */
export function commonCoverage(all: readonly (Coverage | undefined)[]): Coverage | undefined {
  const each = all.filter((coverage) => coverage !== undefined);
  if (each.length === 0) return undefined;
  const common = (key: 'sources' | 'acting_tools'): Covered | undefined => {
    const total = each.find((coverage) => coverage[key])?.[key]?.total;
    const missing = [...new Set(each.flatMap((coverage) => coverage[key]?.missing ?? []))];
    return total === undefined ? undefined : { covered: total - missing.length, total, missing };
  };
  const [sources, acting_tools] = [common('sources'), common('acting_tools')];
  return {
    seen_from: each.every(({ seen_from }) => seen_from === 'inside') ? 'inside' : 'outside',
    after_screening: each.reduce((total, { after_screening }) => total + after_screening, 0),
    ...(sources && { sources, acting_tools, unmapped: [...new Set(each.flatMap(({ unmapped = [] }) => unmapped))] }),
  };
}
