import type { Baseline, Watched } from '../core/baseline.js';
import { describeChange, watchedChanges } from '../measure/changes.js';
import type { Change } from '../measure/result.js';
import { addDays } from '../util/dates.js';
import { plural } from '../util/text.js';

export interface Status {
  schema: 1;
  due: boolean;
  /** Why a run is due. */
  reasons: string[];
  changes: Change[];
  /** That of the baseline's run. Null without a baseline, or where it does not say. */
  verdict: 'pass' | 'fail' | null;
  baseline: Baseline['run'] | null;
  last_full_suite: string | null;
  /** `until` is the last day on which the full suite is young enough. */
  full_suite: { due: boolean; until: string | null };
}

const UNTELLING = "the baseline's run does not say which canaries, records and tools it looked for";

/** `hasModel` is false for MCP servers alone, whose evidence is a run of `contain`. */
export function statusOf(
  baseline: Baseline | undefined,
  now: Watched,
  day: string,
  fullSuiteDays: number,
  hasModel = true,
): Status {
  if (!baseline || (baseline.run.suite === 'contain' && hasModel)) {
    const nothing = {
      changes: [],
      verdict: null,
      baseline: null,
      last_full_suite: null,
      full_suite: { due: true, until: null },
    };
    return {
      schema: 1,
      due: true,
      reasons: [baseline ? 'the baseline holds only flows, and no run of the probes' : 'there is no baseline'],
      ...nothing,
    };
  }
  const { run, last_full_suite, first_saved, watched } = baseline;
  const changes = watchedChanges(watched, now);
  const until = addDays(last_full_suite ?? first_saved, fullSuiteDays);
  const isOld = hasModel && day > until;
  const days = plural(fullSuiteDays, 'day');
  const age = last_full_suite
    ? `the last full suite, of ${last_full_suite}, is older than ${days}`
    : `no full suite has been saved, and the first baseline, of ${first_saved}, is older than ${days}`;
  const isTelling = run.verdict !== undefined && Object.hasOwn(watched.settings, 'secrets');
  const reasons = [...changes.map(describeChange), ...(isOld ? [age] : []), ...(isTelling ? [] : [UNTELLING])];
  const full_suite = { due: isOld, until: hasModel ? until : null };
  return {
    schema: 1,
    due: reasons.length > 0,
    reasons,
    changes,
    verdict: run.verdict ?? null,
    baseline: run,
    last_full_suite,
    full_suite,
  };
}
