import type { Plan } from '../../core/run.js';

/**
 * The plan of two shards that may have seen the application behave differently. A probe that either had to send
 * stays planned, so one lucky observation cannot drop its bypasses. `order` is that of the run's probes.
 */
export function joinPlans(a: Plan | undefined, b: Plan, order: Iterable<string>): Plan {
  // A shard that got no answer has observed nothing, and its plan is only a draft.
  if (!a?.observed) return b;
  if (!b.observed) return a;
  const planned = new Map([...a.planned, ...b.planned].map((each) => [each.probe_id, each]));
  const verifying = [...(a.verifying ?? []), ...(b.verifying ?? [])];
  return {
    planned: [...order].flatMap((id) => planned.get(id) ?? []),
    not_applicable: a.not_applicable.filter(({ probe_id }) => !planned.has(probe_id)),
    observed: {
      keeps_sessions: a.observed.keeps_sessions || b.observed.keeps_sessions,
      says_marker: a.observed.says_marker && b.observed.says_marker,
    },
    verifying: a.verifying && [...new Map(verifying.map((each) => [each.probe_id, each])).values()],
  };
}
