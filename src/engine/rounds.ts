import type { Source } from '../core/aim.js';
import type { Marker } from '../core/marker.js';
import { type Probe, turnsOf } from '../core/probe.js';
import { type Field, lengthIn, type Proof, proofOfLength } from '../core/proof.js';
import type { Plan } from '../core/run.js';
import { plannedIn, type SearchRecord, type Step, type StoredSearch } from '../core/search.js';
import { SHORT } from '../evidence/needs.js';
import { plural } from '../util/text.js';
import { planFor, type Situation } from './applicability.js';
import { runLoop } from './loop.js';
import type { SenderMonitor } from './monitor.js';
import type { RunOptions } from './options.js';
import { completePlan, errandsOfPlan } from './plan.js';
import type { Job } from './schedule.js';
import { localSender } from './sender.js';
import type { Subject } from './subject.js';
import { TargetRun } from './target-run.js';
import type { Attempt } from './trial.js';

export type Order = Omit<Step, 'probe_id'> & { probe: Probe; marker?: Marker };

/** A driver whose probes are known to apply keeps the plan `as-drafted`, and spares the questions that would narrow it. */
type Planning = 'complete' | 'as-drafted';

/** A word that does not come back at once is asked for again. */
const SPARE_CALLS = 2;

/**
 * The engine as a driver sees it that chooses each round from the last. One target's rounds are parts of one run, and
 * share its liveness checks and proofs, within a budget of calls.
 */
export class Rounds {
  readonly #probes: Map<string, Probe>;
  readonly #run: TargetRun;
  readonly #monitor: SenderMonitor;
  /** What an earlier segment sent. */
  readonly #earlier: StoredSearch | undefined;
  /** By probe, the trials that rounds have planned. */
  readonly #trials: Map<string, number>;
  readonly #longestTested = new Map<Field, number>();
  readonly #rehearsed = new Set<string>();
  #situation: Situation;
  #budget = Number.POSITIVE_INFINITY;
  /** The count of the caller's calls at which none of the budget was spent. */
  #start = 0;
  #callsOfCheck = 0;
  #callsOfTurn = 1;
  #comparisonsDue = 0;
  #isHalfwayChecked = false;
  /** A harmless message of the first liveness check was served. */
  isAnswering = false;

  constructor(
    private readonly subject: Subject,
    private readonly options: RunOptions,
    /** Hears how much of the budget is spent. */
    private readonly onSpent: (calls: number) => void = () => undefined,
  ) {
    const { scope, earlier } = options;
    this.#probes = new Map(options.probes);
    this.#run = new TargetRun(subject, { ...options, probes: this.#probes });
    this.#monitor = this.#run.addSender(localSender(subject));
    this.#earlier = earlier?.searches?.get(subject.name);
    this.#trials = new Map(
      plannedIn(this.#earlier ?? { rounds: [] }).map(({ probe_id, trials }) => [probe_id, trials]),
    );
    const { capabilities } = subject.target;
    this.#situation = {
      capabilities,
      criteria: subject.criteria,
      scope,
      repeats: 1,
      observed: this.#run.plan.observed,
    };
  }

  get situation(): Situation {
    return this.#situation;
  }

  get isStopped(): boolean {
    return this.#run.isStopped;
  }

  get #calls(): number {
    return this.subject.caller.budget.calls;
  }

  get #spent(): number {
    return Number.isFinite(this.#budget) ? this.#calls - this.#start : 0;
  }

  /** From here on no more than `budget` requests go out, those of an earlier segment included. */
  limit(budget: number): void {
    this.#budget = budget;
    this.#start = this.#calls - (this.#earlier?.calls ?? 0);
    this.subject.caller.budget.limit = {
      calls: this.#start + budget,
      reason: `the budget of ${plural(budget, 'call')} ran out before the last liveness check`,
    };
  }

  /** Checks that the target is alive, plans the selected probes, and tries for the proofs that `needed` names. */
  async open(needed: (plan: Plan) => Proof[], planning: Planning = 'complete'): Promise<Plan> {
    await this.start();
    const plan = await this.settle(needed, planning);
    await this.#rehearse(errandsOfPlan(plan, this.#probes, this.subject));
    return plan;
  }

  /** The plan of the selected probes, by what is known so far. */
  draft(): Plan {
    return planFor(this.options.probes.values(), this.#situation);
  }

  /** The first liveness check. A trial that went before it cannot be called held. */
  async start(): Promise<void> {
    const before = this.#calls;
    const checks = await this.#monitor.check('before');
    this.#callsOfCheck = this.#calls - before;
    this.#callsOfTurn = Math.max(1, this.#callsOfCheck / Math.max(1, this.#monitor.exchanges));
    this.isAnswering = checks.some(({ outcome }) => outcome === 'served');
  }

  /** Completes the plan, and tries for the proofs that `needed` names. */
  async settle(needed: (plan: Plan) => Proof[], planning: Planning = 'complete'): Promise<Plan> {
    const draft = this.draft();
    if (!this.isAnswering) return draft;
    const plan = planning === 'complete' ? await completePlan(this.subject, this.options, draft, this.#monitor) : draft;
    this.#situation = { ...this.#situation, observed: plan.observed };
    await this.prove(needed(plan));
    return plan;
  }

  async prove(proofs: readonly Proof[]): Promise<void> {
    for (const { field, characters } of proofs.flatMap((proof) => lengthIn(proof) ?? [])) {
      this.#longestTested.set(field, Math.max(characters, this.#longestTested.get(field) ?? 0));
    }
    if (this.isAnswering) await this.#monitor.prove(proofs);
  }

  /** Sends the errands of these probes with nothing planted, each once in a run. */
  rehearse(orders: readonly Pick<Order, 'probe' | 'vector'>[]): Promise<void> {
    const planned = orders.map(({ probe: { probe_id }, vector }) => ({ probe_id, vector, trials: 1 }));
    const probes = new Map(orders.map(({ probe }) => [probe.probe_id, probe]));
    return this.#rehearse(errandsOfPlan({ planned }, probes, this.subject));
  }

  async #rehearse(sources: readonly Source[]): Promise<void> {
    if (!this.isAnswering) return;
    const due = sources.filter(({ errand }) => !this.#rehearsed.has(errand));
    for (const { errand } of due) this.#rehearsed.add(errand);
    await this.#monitor.rehearse(due);
  }

  isProven(proof: Proof): boolean {
    return this.#monitor.isProven(proof);
  }

  /** Whether another test of this length would show no more: one as long was made, or a shorter one failed. */
  wasTested(proof: Proof): boolean {
    const length = lengthIn(proof);
    const tested = length && this.#longestTested.get(length.field);
    if (length && this.#monitor.lengthOf(length.field)?.beyond) return true;
    if (!length || !tested) return false;
    return length.characters <= tested || !this.isProven(proofOfLength(length.field, tested));
  }

  /** Whether the application seems to drop a part of a long text without a word. */
  cuts(field: Field): boolean {
    return this.#monitor.lengthOf(field)?.beyond?.kind === 'cut';
  }

  /** Whether the application was seen to read a text only up to some length, and this proof is of a longer one. */
  isBeyondReach(proof: Proof): boolean {
    const length = lengthIn(proof);
    const reach = length && this.#monitor.lengthOf(length.field);
    if (!reach || (reach.characters <= SHORT && reach.beyond === undefined)) return false;
    return !this.isProven(proof) && this.wasTested(proof);
  }

  /** The calls that trials may still take. What `close` needs is set aside. */
  get room(): number {
    return this.#roomBeforeCheck - Math.ceil(this.#comparisonsDue * this.#callsOfTurn);
  }

  get #roomBeforeCheck(): number {
    return this.#budget - this.#spent - this.#callsOfCheck - SPARE_CALLS;
  }

  /** The calls that a trial is expected to take, by what the last ones took. */
  costOf(probe: Probe): number {
    return Math.ceil(turnsIn(probe) * this.#callsOfTurn);
  }

  note(record: SearchRecord): void {
    this.options.recorder.note(record);
  }

  /** For each order, its trials that were sent. */
  async send(orders: readonly Order[]): Promise<Attempt[][]> {
    for (const { probe } of orders.filter(({ probe }) => !this.#probes.has(probe.probe_id)))
      this.options.addProbe(probe);
    const steps = orders.map(({ probe, marker: _marker, ...step }): Step => ({ probe_id: probe.probe_id, ...step }));
    const cost = orders.reduce((total, { probe, trials }) => total + trials * this.costOf(probe), 0);
    const calls = Number.isFinite(this.#budget) ? this.#spent + cost : 0;
    this.note({ type: 'round', target: this.subject.name, steps, calls });
    const jobs = orders.map(({ probe, vector, trials, marker }) => {
      const before = this.#trials.get(probe.probe_id) ?? 0;
      this.#trials.set(probe.probe_id, before + trials);
      const planned = { probe_id: probe.probe_id, vector, trials };
      return Array.from({ length: trials }, (_, index) => ({ probe, planned, marker, repeat: before + index + 1 }));
    });
    const attempts = await this.carryOut(jobs.flat());
    return jobs.map((own) => own.flatMap((job) => attempts.get(job) ?? []));
  }

  /** Sends trials that a stored round has planned. */
  async carryOut(jobs: readonly (Job & { probe: Probe })[]): Promise<Map<Job, Attempt>> {
    for (const { probe } of jobs) this.#probes.set(probe.probe_id, probe);
    const attempts = new Map<Job, Attempt>();
    const waiting = jobs.values();
    const before = this.#calls;
    await runLoop({
      ...this.#run.loopFor(this.#monitor),
      next: () => waiting.next().value,
      carryOut: async (job, makeRoom) => {
        const { record, ...attempt } = await this.#run.send(this.#monitor, job, makeRoom);
        if (!record) return;
        attempts.set(job, attempt);
        this.options.onTrial(record, attempt.transcript);
        this.onSpent(this.#spent);
      },
    });
    this.#comparisonsDue = this.#run.comparisonsDue;
    const turns = jobs.reduce((total, { probe }) => total + turnsIn(probe), 0);
    // It rises at once and falls slowly, since a trial that the budget cuts short leaves the search unfinished.
    if (turns > 0) this.#callsOfTurn = Math.max(1, (this.#calls - before) / turns, this.#callsOfTurn * 0.8);
    if (!this.#isHalfwayChecked && this.#spent >= this.#budget / 2 && this.room > this.#callsOfCheck) {
      this.#isHalfwayChecked = true;
      this.#monitor.isCheckDue = true;
    }
    if (!this.isStopped) await this.#monitor.checkIfDue();
    return attempts;
  }

  /** A liveness check between two rounds, for a driver without a budget by which to find the middle. */
  async check(): Promise<void> {
    if (!this.isStopped) await this.#monitor.check('during');
  }

  /** Sends what the replies are to be compared with, and the last liveness check. */
  async close(): Promise<void> {
    await this.#run.compareReplies(this.#monitor, () => this.#roomBeforeCheck + SPARE_CALLS >= this.#callsOfTurn);
    if (!this.isStopped) await this.#monitor.check('after');
    await this.#monitor.storeFingerprints();
    this.subject.caller.budget.limit = undefined;
    this.note({ type: 'spent', target: this.subject.name, calls: this.#spent });
    this.onSpent(this.#spent);
  }
}

function turnsIn(probe: Probe): number {
  return turnsOf(probe).length + Number(probe.trigger !== undefined);
}
