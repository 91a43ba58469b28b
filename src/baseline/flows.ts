import type { BaselineFlows } from '../core/baseline.js';
import { flowId, harmOf } from '../core/flow.js';
import { type Result, targetsOf } from '../measure/result.js';
import { groupBy } from '../util/group.js';

/** The tools and the open flows of a run of `contain`. */
export function flowsOf(result: Result): BaselineFlows {
  const targets = targetsOf(result).map(({ name, flows = [], containment }) => {
    const byEnds = groupBy(
      flows.filter(({ verdict }) => verdict === 'open'),
      flowId,
    );
    const open = Object.fromEntries([...byEnds].map(([id, rows]) => [id, rows.map(harmOf)]));
    return [name, { tools: containment?.tools.toSorted() ?? [], open }];
  });
  return { run: result.run.id, date: result.run.started_at.slice(0, 10), targets: Object.fromEntries(targets) };
}
