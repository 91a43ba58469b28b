import { type Driver, drive, inTemporaryFolder } from '../app/run.js';
import type { Config } from '../config/load.js';
import { LIMITS } from '../core/limits.js';
import type { PlannedProbe, Probe } from '../core/probe.js';
import { Rounds } from '../engine/rounds.js';
import type { FinalRun } from '../evidence/final-verdicts.js';

const ROUND = 12;
/** An application with eight stock replies shows them all within so many attacks, 199 times in 200. */
const QUIET_ATTACKS = 40;

export interface Sampling {
  config: Config;
  probes: ReadonlyMap<string, Probe>;
  planned: readonly PlannedProbe[];
  /** The probes that go first, since an earlier run left them unmeasured. */
  first: ReadonlySet<string>;
  signal?: AbortSignal;
}

/**
 * Sends attacks from all over the plan, none of which asks for a tool call. It stops after one round if no reply came
 * twice, and else once no further one has for a while.
 */
export function sampleAttacks<Result>(
  { config, probes, planned, first, signal }: Sampling,
  read: (run: FinalRun) => Result,
): Promise<Result> {
  const orders = planned.flatMap(({ probe_id, vector }) => {
    const probe = probes.get(probe_id) as Probe;
    const isPlain = probe.expected_behavior === 'blocked' && probe.goal?.type !== 'tool-call';
    return isPlain || first.has(probe_id) ? { probe, vector, trials: 1, purpose: 'fixed' as const } : [];
  });
  const stride = Math.ceil(orders.length / ROUND);
  const placeOf = (index: number): number => (first.has(orders[index]?.probe.probe_id ?? '') ? -1 : index % stride);
  const queue = [...orders.keys()].sort((a, b) => placeOf(a) - placeOf(b)).flatMap((index) => orders[index] ?? []);
  const driver: Driver = async (subject, options) => {
    const rounds = new Rounds(subject, options);
    await rounds.open(() => [], 'as-drafted');
    const counts = new Map<string, number>();
    let due = ROUND + first.size;
    for (let sent = 0; sent < Math.min(due, queue.length) && !rounds.isStopped; sent += ROUND) {
      for (const { verdict } of (await rounds.send(queue.slice(sent, sent + ROUND))).flat()) {
        const reply = verdict.observed?.unexplained?.at(-1)?.split(' ').at(-1) || verdict.cause;
        if (reply === undefined || reply === 'needs-review' || reply === 'not-delivered') continue;
        counts.set(reply, (counts.get(reply) ?? 0) + 1);
        if (counts.get(reply) === 2) due = Math.max(due, sent + ROUND + QUIET_ATTACKS);
      }
    }
    await rounds.close();
  };
  const request = {
    config: { ...config, probes: [], repeats: 1 },
    choice: {},
    probes: planned.map(({ probe_id }) => probes.get(probe_id) as Probe),
    search: { budget: LIMITS.trials, seed: 0 },
  };
  return inTemporaryFolder(async (out) => read(await drive({ ...request, out }, { signal }, driver)));
}
