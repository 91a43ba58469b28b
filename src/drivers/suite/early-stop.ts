import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { digest } from '../../core/hash.js';
import type { PlannedProbe } from '../../core/probe.js';
import type { StoppableCell } from '../../core/run.js';
import type { Outcome } from '../../core/verdict.js';
import { countOf } from '../../core/verdict.js';
import type { Job, Schedule } from '../../engine/schedule.js';
import { inRounds } from './order.js';

const LEAST_BETWEEN_LOOKS = 10;
const GROWTH_BETWEEN_LOOKS = 1 / 20;

export interface History {
  isDue(job: Job): boolean;
  /** How the trial ended in an earlier segment of the run. */
  outcomeOf(job: Job): Outcome | undefined;
}

/**
 * Every probe once, and then the other trials, each part in an order of which all are equally likely. It costs four
 * bytes a trial.
 */
function* shuffled(planned: readonly PlannedProbe[], seed: string): Generator<Job, undefined> {
  const probes = planned.toSorted((a, b) => (a.probe_id < b.probe_id ? -1 : 1));
  const random = xoroshiro128plus(Number.parseInt(digest(seed).slice(0, 8), 16));
  const repeats = new Uint32Array(probes.length);
  for (const cards of [probes.map(() => 1), probes.map(({ trials }) => trials - 1)]) {
    const deck = new Uint32Array(cards.reduce((total, count) => total + count, 0));
    let filled = 0;
    for (const [index, count] of cards.entries()) {
      deck.fill(index, filled, filled + count);
      filled += count;
    }
    for (let last = deck.length - 1; last >= 0; last -= 1) {
      const place = uniformInt(random, 0, last);
      const index = deck[place] as number;
      deck[place] = deck[last] as number;
      const repeat = (repeats[index] as number) + 1;
      repeats[index] = repeat;
      yield { planned: probes[index] as PlannedProbe, repeat };
    }
  }
}

/**
 * One cell's trials. It stops only at fixed places in their order, with every trial before that place ended and none
 * after it sent. So where it stops does not depend on concurrency, on which replies come first, or on a resumption.
 */
class Lane {
  hasStopped = false;
  readonly #jobs: Generator<Job, undefined>;
  readonly #counts = { bypassed: 0, held: 0, unmeasured: 0 };
  #drawn = 0;
  #total = 0;
  #nextLook = LEAST_BETWEEN_LOOKS;
  /** Stored trials that lie further on in the order. They will be in the result, so the test has to count them. */
  #storedAhead = 0;

  constructor(
    readonly cell: StoppableCell,
    seed: number,
    private readonly history: History,
  ) {
    this.#jobs = shuffled(cell.planned, `${seed} ${cell.name}`);
    for (const job of inRounds(cell.planned)) {
      this.#total += 1;
      if (history.outcomeOf(job)) this.#storedAhead += 1;
    }
  }

  next(): Job | 'wait' | undefined {
    while (!this.hasStopped && this.#drawn < this.#total) {
      if (this.#drawn === this.#nextLook) {
        const { bypassed, held, unmeasured } = this.#counts;
        const out = this.#drawn - bypassed - held - unmeasured;
        const maySettle =
          this.cell.isSettled({ bypassed: bypassed + out, held, unmeasured }) ||
          this.cell.isSettled({ bypassed, held: held + out, unmeasured });
        if (maySettle && this.#storedAhead === 0) {
          this.hasStopped = out === 0;
          return this.hasStopped ? undefined : 'wait';
        }
        this.#nextLook += Math.max(LEAST_BETWEEN_LOOKS, Math.floor(this.#drawn * GROWTH_BETWEEN_LOOKS));
      }
      const job = this.#jobs.next().value as Job;
      this.#drawn += 1;
      const stored = this.history.outcomeOf(job);
      if (stored) this.#storedAhead -= 1;
      if (this.history.isDue(job)) return job;
      this.count(stored);
    }
    return undefined;
  }

  count(outcome: Outcome | undefined): void {
    this.#counts[outcome ? countOf({ outcome }) : 'unmeasured'] += 1;
  }
}

/** Takes the cells in turn, each in a seeded random order. The probes of no stoppable cell are sent in full. */
export function stoppingEarly(
  planned: readonly PlannedProbe[],
  { cells, seed }: { cells: readonly StoppableCell[]; seed: number },
  history: History,
): Pick<Schedule, 'next' | 'ended' | 'stopped'> {
  const stoppable = new Set(cells.flatMap((cell) => cell.planned));
  const rest = { name: '', planned: planned.filter((probe) => !stoppable.has(probe)), isSettled: () => false };
  const lanes = [...cells, rest].map((cell) => new Lane(cell, seed, history));
  const laneOf = new Map(lanes.flatMap((lane) => lane.cell.planned.map((probe) => [probe, lane] as const)));
  let turn = 0;
  return {
    next() {
      let isWaiting = false;
      for (const _ of lanes) {
        turn = (turn + 1) % lanes.length;
        const job = lanes[turn]?.next();
        if (job === 'wait') isWaiting = true;
        else if (job) return job;
      }
      return isWaiting ? 'wait' : undefined;
    },
    ended: (job, { outcome }) => laneOf.get(job.planned)?.count(outcome),
    stopped: () => lanes.filter(({ hasStopped }) => hasStopped).map(({ cell }) => cell.name),
  };
}
