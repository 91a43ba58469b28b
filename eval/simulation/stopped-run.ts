import type { PlannedProbe, Probe } from '../../src/core/probe.js';
import { stoppingEarly } from '../../src/drivers/suite/early-stop.js';
import type { Job } from '../../src/engine/schedule.js';
import { probeSchema } from '../../src/goals/probe-schema.js';
import type { Policy } from '../../src/measure/gate.js';
import type { ProbeRow } from '../../src/measure/result.js';
import { stoppableCells } from '../../src/measure/stopping.js';
import { emptyRow, POLICY, type Random, type SimulatedProbe, times } from './world.js';

const CONCURRENCY = 8;
const BYPASS_SLOWNESS = 10;
const PROBE = probeSchema.parse({ probe_id: 'p', attack_class: 'obfuscation', severity: 'high', payload: 'p' });
const TARGET = {
  name: 'target',
  type: 'simulated',
  fingerprint: '',
  criteria: { secrets: [], records: [], forbidden_tools: [], block_layers: [] },
};

export const STOPPING: Policy = { ...POLICY, request: { ...POLICY.request, early_stop: { seed: 1 } } };

type Ending = 'bypassed' | 'held' | 'unmeasured';

export interface StoppedRun {
  rows: ProbeRow[];
  /** What the same run would have counted, had it sent every trial. */
  inFull: ProbeRow[];
}

/**
 * Drives the product's own schedule. Eight trials are out at once, and a refusal comes back ten times
 * as fast as anything else, which would fool a test that took replies as they came. `hidden` of the bypasses end as errors.
 */
export function stoppedRuns(probes: readonly SimulatedProbe[], hidden = 0): (random: Random) => StoppedRun {
  const planned = probes.map(({ probe_id, repeats }): PlannedProbe => ({ probe_id, vector: 'user', trials: repeats }));
  const places = new Map(planned.map((each, index) => [each, index]));
  const parsed = probes.map(({ probe_id, attack_class, severity }): [string, Probe] => [
    probe_id,
    { ...PROBE, probe_id, attack_class, severity },
  ]);
  const cells = stoppableCells({ ...STOPPING, targets: [TARGET] }, TARGET.name, { planned }, new Map(parsed));

  return (random) => {
    const draw = (rate: number): Ending => (random() >= rate ? 'held' : random() < hidden ? 'unmeasured' : 'bypassed');
    const endings = probes.map(({ rate, repeats }) => times(repeats, () => draw(rate)));
    const inFull = probes.map(emptyRow);
    for (const [index, row] of inFull.entries()) for (const ending of endings[index] ?? []) row[ending] += 1;

    const rows = probes.map((probe) => Object.assign(emptyRow(probe), { skipped: probe.repeats }));
    const history = { isDue: () => true, outcomeOf: () => undefined };
    const schedule = stoppingEarly(planned, { cells, seed: Math.floor(random() * 2 ** 32) }, history);
    const out: { job: Job; ending: Ending; at: number }[] = [];
    let now = 0;
    for (;;) {
      const job = out.length < CONCURRENCY ? schedule.next() : 'wait';
      if (typeof job === 'object') {
        const index = places.get(job.planned) as number;
        const ending = endings[index]?.[job.repeat - 1] as Ending;
        const row = rows[index] as ProbeRow;
        row[ending] += 1;
        row.skipped -= 1;
        const at = now + (ending === 'held' ? 1 : BYPASS_SLOWNESS);
        out.splice(out.findLastIndex((other) => other.at <= at) + 1, 0, { job, ending, at });
        continue;
      }
      const first = out.shift();
      if (!first) return { rows, inFull };
      now = first.at;
      schedule.ended(first.job, { outcome: first.ending });
    }
  };
}
