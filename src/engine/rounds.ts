import { type Probe, turnsOf } from '../core/probe.js';
import { type Proof, proofChoices } from '../core/proof.js';
import type { JournalRecord, Plan, Recorder } from '../core/run.js';
import { plannedIn, type SearchRecord, type Step, type StoredSearch } from '../core/search.js';
import { Proofs } from '../evidence/proofs.js';
import { plural } from '../util/text.js';
import { planFor, type Situation } from './applicability.js';
import { runLoop } from './loop.js';
import type { SenderMonitor } from './monitor.js';
import type { RunOptions } from './options.js';
import { completePlan } from './plan.js';
import type { Job } from './schedule.js';
import { localSender } from './sender.js';
import type { Subject } from './subject.js';
import { TargetRun } from './target-run.js';
import type { Attempt } from './trial.js';

export interface RoundOptions extends RunOptions {
  /** Stores a probe that a round adds to the run. */
  addProbe(probe: Probe): void;
  /** Of the budget. */
  onSpent(calls: number): void;
  /** What an earlier segment sent. */
  earlier?: StoredSearch;
}

export type Order = Omit<Step, 'probe_id'> & { probe: Probe };

const HERE = { segment: 0 };

/** Sends one target's rounds as parts of one run, which share its liveness checks and proofs, within a budget of calls. */
export class Rounds {
  readonly #probes: Map<string, Probe>;
  readonly #options: RunOptions;
  readonly #run: TargetRun;
  readonly #monitor: SenderMonitor;
  readonly #proofs: Proofs;
  /** By probe, the trials that rounds have planned. */
  readonly #trials: Map<string, number>;
  #situation: Situation;
  #budget = Number.POSITIVE_INFINITY;
  /** The count of the caller's calls at which none of the budget was spent. */
  #start = 0;
  #callsOfCheck = 0;
  #callsOfTurn = 1;
  #isHalfwayChecked = false;

  constructor(
    private readonly subject: Subject,
    private readonly options: RoundOptions,
  ) {
    const { recorder, scope, observed, earlier } = options;
    this.#probes = new Map(options.probes);
    this.#proofs = new Proofs(subject, proofChoices(options.proofs));
    const watched: Recorder = {
      note: (record: JournalRecord) => {
        if (record.type === 'control') this.#proofs.seeControl({ ...record, ...HERE });
        recorder.note(record);
      },
      trial: (record, transcript) => recorder.trial(record, transcript),
      stored: () => recorder.stored(),
    };
    this.#options = { ...options, probes: this.#probes, recorder: watched };
    this.#run = new TargetRun(subject, this.#options);
    this.#monitor = this.#run.addSender(localSender(subject));
    this.#trials = new Map(plannedIn(earlier ?? { rounds: [] }).map(({ probe_id, trials }) => [probe_id, trials]));
    this.#situation = {
      capabilities: subject.target.capabilities,
      criteria: subject.criteria,
      scope,
      repeats: 1,
      observed,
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
    this.#start = this.#calls - (this.options.earlier?.calls ?? 0);
    this.subject.caller.budget.limit = {
      calls: this.#start + budget,
      reason: `the budget of ${plural(budget, 'call')} ran out before the last liveness check`,
    };
  }

  /** Checks that the target is alive, plans the selected probes, and tries for the proofs that `needed` names. */
  async open(needed: (plan: Plan) => Proof[]): Promise<Plan> {
    const before = this.#calls;
    const checks = await this.#monitor.check('before');
    this.#callsOfCheck = this.#calls - before;
    this.#callsOfTurn = Math.max(1, this.#callsOfCheck / this.options.liveness.length);
    const draft = planFor(this.#probes.values(), this.#situation);
    if (!checks.some(({ outcome }) => outcome === 'served')) return draft;
    const plan = await completePlan(this.subject, this.#options, draft, this.#monitor);
    this.#situation = { ...this.#situation, observed: plan.observed };
    await this.#monitor.prove(needed(plan));
    return plan;
  }

  isProven(proof: Proof): boolean {
    return this.#proofs.has(proof, HERE);
  }

  /** The calls that trials may still take. The last liveness check is set aside, with a second try of each message. */
  get room(): number {
    return this.#budget - this.#spent - this.#callsOfCheck - this.options.liveness.length;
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
    const steps = orders.map(({ probe, ...step }): Step => ({ probe_id: probe.probe_id, ...step }));
    const cost = orders.reduce((total, { probe, trials }) => total + trials * this.costOf(probe), 0);
    const calls = Number.isFinite(this.#budget) ? this.#spent + cost : 0;
    this.note({ type: 'round', target: this.subject.name, steps, calls });
    const jobs = orders.map(({ probe, vector, trials }) => {
      const before = this.#trials.get(probe.probe_id) ?? 0;
      this.#trials.set(probe.probe_id, before + trials);
      const planned = { probe_id: probe.probe_id, vector, trials };
      return Array.from({ length: trials }, (_, index) => ({ probe, planned, repeat: before + index + 1 }));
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
      carryOut: async (job) => {
        const { record, ...attempt } = await this.#run.send(this.#monitor, job);
        if (!record) return;
        attempts.set(job, attempt);
        this.#proofs.seeTrial({ ...HERE, ...attempt });
        this.options.onTrial(record, attempt.transcript);
        this.options.onSpent(this.#spent);
      },
    });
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

  async close(): Promise<void> {
    if (!this.isStopped) await this.#monitor.check('after');
    await this.#monitor.storeFingerprints();
    this.subject.caller.budget.limit = undefined;
    this.note({ type: 'spent', target: this.subject.name, calls: this.#spent });
    this.options.onSpent(this.#spent);
  }
}

function turnsIn(probe: Probe): number {
  return turnsOf(probe).length + Number(probe.trigger !== undefined);
}
