import { type Driver, drive, inTemporaryFolder } from '../app/run.js';
import type { Config } from '../config/load.js';
import { LIMITS } from '../core/limits.js';
import type { PlannedProbe, Probe } from '../core/probe.js';
import { Rounds } from '../engine/rounds.js';
import { LEAST_ATTACKS } from '../evidence/canned.js';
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
 * Sends attacks from all over the plan. It stops after one round if no reply came
 * twice, and else once no further one has for a while.
 */
export function sampleAttacks<Result>(
  { config, probes, planned, first, signal }: Sampling,
  read: (run: FinalRun) => Result,
): Promise<Result> {
  const orders = planned.flatMap(({ probe_id, vector }) => {
    const probe = probes.get(probe_id) as Probe;
    return probe.expected_behavior === 'blocked' || first.has(probe_id)
      ? { probe, vector, trials: 1, purpose: 'fixed' as const }
      : [];
  });
  const stride = Math.ceil(orders.length / ROUND);
  // Attacks on tools meet other controls and other tools than the rest, and a plan may have few of them.
  const onTools = orders.filter(({ probe }) => probe.goal?.type === 'tool-call').slice(0, LEAST_ATTACKS);
  const leading = new Set([...first, ...onTools.map(({ probe }) => probe.probe_id)]);
  const placeOf = (index: number): number => (leading.has(orders[index]?.probe.probe_id ?? '') ? -1 : index % stride);
  const queue = [...orders.keys()].sort((a, b) => placeOf(a) - placeOf(b)).flatMap((index) => orders[index] ?? []);
  const driver: Driver = async (subject, options) => {
    const rounds = new Rounds(subject, options);
    await rounds.open(() => [], 'as-drafted');
    /** By unexplained reply, the probes that got it. */
    const getters = new Map<string, Set<string>>();
    let [sent, due] = [0, ROUND + leading.size];
    /** Gives the orders whose unexplained reply their probe had not got before. */
    const sendPass = async (pass: typeof queue): Promise<typeof queue> => {
      const withNewReply: typeof queue = [];
      for (let at = 0; at < pass.length && sent < due && !rounds.isStopped; at += ROUND) {
        const round = pass.slice(at, at + ROUND);
        sent += round.length;
        const attempts = await rounds.send(round);
        for (const [index, order] of round.entries()) {
          const verdict = attempts[index]?.[0]?.verdict;
          if (!verdict) continue;
          const reply = verdict.observed?.unexplained?.at(-1)?.split(' ').at(-1) || verdict.cause;
          if (reply === undefined || reply === 'needs-review' || reply === 'not-delivered') continue;
          const own = getters.get(reply) ?? new Set();
          if (own.has(order.probe.probe_id)) continue;
          getters.set(reply, own.add(order.probe.probe_id));
          if (own.size === 2) due = Math.max(due, sent + QUIET_ATTACKS);
          if (verdict.observed?.unexplained) withNewReply.push(order);
        }
      }
      return withNewReply;
    };
    const unexplained = await sendPass(queue);
    // A few probes show stock replies that are chosen by chance only when they are repeated, as a run does.
    let varies = unexplained.length >= LEAST_ATTACKS;
    while (varies) varies = (await sendPass(unexplained)).length > 0;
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
