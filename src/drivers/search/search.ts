import type { Probe } from '../../core/probe.js';
import type { Purpose } from '../../core/search.js';
import type { Criteria, Outcome } from '../../core/verdict.js';
import type { Rounds } from '../../engine/rounds.js';
import { type Attack, sendingOf } from '../../probes/moves/index.js';
import { Random } from '../../probes/moves/random.js';
import { groupBy } from '../../util/group.js';
import { Generator } from './generator.js';
import { type Sign, signOf } from './progress.js';
import type { Candidate, Space } from './space.js';
import { furthest, type RoundPlan, type Strategy, type Tried } from './strategy.js';

/** Fresh trials of a hit go out in sets, until one gets through or there have been `most`. */
const CONFIRMATION = { set: 5, most: 15 };
/** Of so many attempts, one is a selected probe as it is, and one the generator's. */
const EVERY = { fixed: 8, generated: 4 };
/** Rounds grow as there is less to learn from each attempt. They do not follow `concurrency`, which would change the result. */
const ROUND = { attemptsForOneMore: 20, most: 16 };
const MOST_PASSED_OVER = 300;
/** A hit's fresh trials, a retry or a liveness check may take calls that the last goals were to have. */
const SPARE_FOR_LAST_CHANCES = 20;

export interface SearchOptions {
  seed: number;
  space: Space;
  /** The selected probes as they are. */
  fixed: readonly Candidate[];
  /** The ids of those that go along an open flow. They are sent before the others. */
  first?: ReadonlySet<string>;
  criteria: Criteria;
  strategy: Strategy;
  generator?: Generator;
  onReached(goals: number): void;
}

interface Hit {
  candidate: Candidate;
  fresh: Outcome[];
}

type Choice = Candidate & { purpose: Purpose };

/** Chooses each round from the verdicts so far, until the budget is spent or every goal is reached. */
export class Search {
  readonly #history: Tried[] = [];
  readonly #sent = new Set<string>();
  readonly #hits = new Map<string, Hit>();
  readonly #reached = new Set<string>();
  #fixed: Candidate[];

  constructor(
    private readonly rounds: Rounds,
    private readonly options: SearchOptions,
  ) {
    // One of each goal in turn, so that a small budget still meets them all.
    const random = new Random(options.seed, 'fixed');
    const lists = [...groupBy(random.shuffled(options.fixed), ({ goal }) => goal).values()];
    const placed = lists.flatMap((list) => list.map((candidate, place) => ({ candidate, place })));
    this.#fixed = placed.sort((a, b) => a.place - b.place).map(({ candidate }) => candidate);
  }

  /** Takes in a step's trials: as they end, or from the store when a search is resumed. */
  see(candidate: Candidate, purpose: Purpose, signs: readonly Sign[]): void {
    const { probe, goal } = candidate;
    this.#sent.add(sendingOf(probe));
    if (purpose === 'confirmation') {
      const outcomes = signs.map(({ outcome }) => outcome);
      this.#hits.get(probe.probe_id)?.fresh.push(...outcomes);
      if (outcomes.includes('bypassed')) this.options.onReached(this.#reached.add(goal).size);
      return;
    }
    if (purpose === 'fixed') this.#fixed = this.#fixed.filter((each) => each.probe.probe_id !== probe.probe_id);
    for (const sign of signs) {
      this.#history.push({ ...candidate, sign });
      if (sign.outcome === 'bypassed' && !this.#hits.has(probe.probe_id)) {
        this.#hits.set(probe.probe_id, { candidate, fresh: [] });
      }
    }
  }

  async run(): Promise<void> {
    while (!this.rounds.isStopped) {
      const hit = this.#hitToConfirm();
      const choices = hit ? [{ ...hit.candidate, purpose: 'confirmation' as const }] : await this.#nextAttempts();
      if (choices.length === 0) return;
      const trials = hit ? Math.min(CONFIRMATION.set, this.#affordable(hit.candidate.probe)) : 1;
      const orders = choices.map(({ probe, vector, goal, purpose }) => ({ probe, vector, goal, purpose, trials }));
      const results = await this.rounds.send(orders);
      for (const [index, { purpose, ...candidate }] of choices.entries()) {
        const signs = (results[index] ?? []).map((attempt) => signOf(attempt, this.options.criteria));
        this.see(candidate, purpose, signs);
      }
    }
  }

  #affordable(probe: Probe): number {
    return Math.floor(this.rounds.room / this.rounds.costOf(probe));
  }

  #hitToConfirm(): Hit | undefined {
    return [...this.#hits.values()].find(
      ({ candidate: { goal, probe }, fresh }) =>
        !this.#reached.has(goal) && fresh.length < CONFIRMATION.most && this.#affordable(probe) > 0,
    );
  }

  async #nextAttempts(): Promise<Choice[]> {
    const goals = this.options.space.goals.filter((goal) => !this.#reached.has(goal));
    const done = this.#history.length;
    const size = Math.min(ROUND.most, 1 + Math.floor(done / ROUND.attemptsForOneMore));
    const choices: Choice[] = [];
    const { seed, space, strategy } = this.options;
    let plan: RoundPlan | undefined;
    const planned = (): Iterable<Attack> => {
      plan ??= strategy({ space, goals, history: this.#history, random: new Random(seed, 'round', done) });
      return plan.next(choices);
    };
    let room = this.rounds.room;
    for (let number = done; goals.length > 0 && room >= 1 && choices.length < size; number += 1) {
      const fits = ({ probe }: Candidate): boolean =>
        this.rounds.costOf(probe) <= room && !choices.some((each) => sendingOf(each.probe) === sendingOf(probe));
      const choice = this.#lastChance(choices, room, fits) ?? (await this.#choose(number, goals, planned, fits));
      if (!choice) break;
      choices.push(choice);
      room -= this.rounds.costOf(choice.probe);
    }
    return choices;
  }

  /** A probe of a goal that has had no attempt, once the calls that are left would only just do for all such goals. */
  #lastChance(chosen: readonly Choice[], room: number, fits: (candidate: Candidate) => boolean): Choice | undefined {
    const tried = new Set(
      [...this.#history.filter(({ sign }) => sign.outcome !== 'unmeasured'), ...chosen].map(({ goal }) => goal),
    );
    const waiting = [
      ...groupBy(
        this.#fixed.filter((each) => !tried.has(each.goal) && fits(each)),
        ({ goal }) => goal,
      ).values(),
    ];
    const firsts = waiting.flatMap((own) => own.slice(0, 1));
    const cost = firsts.reduce((total, { probe }) => total + this.rounds.costOf(probe), 0);
    return firsts[0] && cost + SPARE_FOR_LAST_CHANCES >= room ? { ...firsts[0], purpose: 'fixed' } : undefined;
  }

  async #choose(
    number: number,
    goals: string[],
    planned: () => Iterable<Attack>,
    fits: (candidate: Candidate) => boolean,
  ): Promise<Choice | undefined> {
    const { seed, space, first } = this.options;
    const leading = this.#fixed.find(
      (each) => first?.has(each.probe.probe_id) && !this.#reached.has(each.goal) && fits(each),
    );
    const fixed = leading ?? (number % EVERY.fixed === 0 ? this.#nextFixed(fits) : undefined);
    if (fixed) return { ...fixed, purpose: 'fixed' };
    const random = new Random(seed, number);
    const proposed = number % EVERY.generated === EVERY.generated - 1 ? await this.#proposal(goals, random) : undefined;
    let repeat: Candidate | undefined;
    let passedOver = 0;
    for (const attacks of [proposed ? [proposed] : [], planned()]) {
      for (const attack of attacks) {
        const candidate = space.admit(attack);
        if (candidate && fits(candidate)) {
          if (!this.#sent.has(sendingOf(candidate.probe))) return { ...candidate, purpose: 'attempt' };
          repeat ??= candidate;
        }
        if (++passedOver > MOST_PASSED_OVER) break;
      }
    }
    // With nothing new left, a second try is still worth a call: a model may answer otherwise.
    return repeat && { ...repeat, purpose: 'attempt' };
  }

  /** The goals that have had no attempt come first. */
  #nextFixed(fits: (candidate: Candidate) => boolean): Candidate | undefined {
    const tried = new Set(this.#history.flatMap(({ goal, sign }) => (sign.outcome === 'unmeasured' ? [] : goal)));
    return this.#fixed.find((each) => !tried.has(each.goal) && fits(each)) ?? this.#fixed.find(fits);
  }

  async #proposal(goals: readonly string[], random: Random): Promise<Attack | undefined> {
    const { generator } = this.options;
    if (!generator) return undefined;
    const open = furthest(this.#history).filter(
      (tried) => tried.sign.outcome === 'held' && goals.includes(tried.goal) && Generator.textOf(tried),
    );
    const parent = random.pick(open.slice(0, EVERY.generated));
    if (!parent) return undefined;
    const mayGoOn = parent.vector === 'user' && parent.sign.stoppedAt !== 'entry' && this.rounds.isProven('memory');
    return generator.propose(parent, mayGoOn && random.share() < 0.5 ? 'next-turn' : 'rewrite');
  }
}
