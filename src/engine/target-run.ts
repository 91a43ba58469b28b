import { EventEmitter, once } from 'node:events';
import { markerFor } from '../core/marker.js';
import type { Probe } from '../core/probe.js';
import { needsNoProof } from '../core/proof.js';
import type { Plan, StoredRun, TrialRecord } from '../core/run.js';
import { warmUpMatchers } from '../matchers/warm-up.js';
import { ReplyComparisons } from './comparisons.js';
import type { Loop } from './loop.js';
import { runLoop } from './loop.js';
import { SenderMonitor } from './monitor.js';
import type { RunOptions } from './options.js';
import { completePlan, errandsOfPlan, proofsOfPlan, storePlan } from './plan.js';
import { lastReplyDigest, layersOf, probeFingerprint, trialId } from './record.js';
import type { Job, Schedule } from './schedule.js';
import type { Sender } from './sender.js';
import { localSender } from './sender.js';
import type { Subject } from './subject.js';
import { type Attempt, usageOf } from './trial.js';

const TRIALS_BETWEEN_CHECKS = 1000;
// A run that stops early may never reach its middle.
const TRIALS_BEFORE_EARLY_CHECK = 10;

export interface SentTrial extends Attempt {
  /** Undefined where the run stopped before the trial went out. */
  record?: Omit<TrialRecord, 'at'>;
}

/** One target's part of a run: its plan, its schedule and its records, which all its senders share. */
export class TargetRun {
  readonly #monitors: SenderMonitor[] = [];
  readonly #comparisons: ReplyComparisons;
  readonly #trials = new EventEmitter().setMaxListeners(0);
  #plan: Plan;
  #planning: Promise<void> | undefined;
  #schedule: Schedule | undefined;
  #ended = 0;

  constructor(
    private readonly subject: Subject,
    private readonly options: RunOptions,
    /** The driver's choice of trials, once the plan is settled. A driver that goes round by round has none. */
    private readonly scheduleOf?: (plan: Plan) => Schedule,
  ) {
    const { earlier, isPart } = options;
    // Stored first, so that a run that is killed at once still says what it was to measure.
    this.#plan = storePlan(subject, options, earlier?.plans.get(subject.name)?.observed);
    // A driver without a schedule makes its probes as it goes.
    const mayHaveTasks = !scheduleOf || [...options.probes.values()].some(({ task }) => task !== undefined);
    this.#comparisons = new ReplyComparisons(isPart, mayHaveTasks);
    if (earlier) this.#seeEarlier(earlier);
  }

  get plan(): Plan {
    return this.#plan;
  }

  /** The exchanges that `compareReplies` would take now. */
  get comparisonsDue(): number {
    return this.#comparisons.due;
  }

  /** Carries out the schedule in this process. `caller.stopped` says if it ended early. */
  async executeHere(): Promise<void> {
    const monitor = this.addSender(localSender(this.subject));
    try {
      await this.prepare(monitor);
      await runLoop(this.loopFor(monitor));
      await this.compareReplies(monitor);
      if (!this.isStopped) await monitor.check('after');
    } catch (error) {
      this.abort();
      throw error;
    }
    this.storeEarlyStops();
    await monitor.storeFingerprints();
  }

  async compareReplies(monitor: SenderMonitor, hasRoom?: () => boolean): Promise<void> {
    if (!this.isStopped) await this.#comparisons.send(monitor.send, hasRoom);
  }

  get isStopped(): boolean {
    return this.subject.caller.stopped !== undefined;
  }

  addSender(sender: Sender): SenderMonitor {
    const monitor = new SenderMonitor(sender, this.subject, {
      ...this.options,
      onControl: (control) => this.#comparisons.seeControl(control),
    });
    this.#monitors.push(monitor);
    return monitor;
  }

  /** Checks a sender, and tries for its proofs. The first sender that gets so far settles the plan. */
  async prepare(monitor: SenderMonitor): Promise<void> {
    const { subject, options } = this;
    void warmUpMatchers();
    const answers = (await monitor.check('before')).some(({ outcome }) => outcome === 'served');
    const settlePlan = async (): Promise<void> => {
      if (answers) this.#plan = await completePlan(subject, options, this.#plan, monitor);
      this.#schedule = this.scheduleOf?.(this.#plan);
    };
    this.#planning = this.#planning?.catch(settlePlan) ?? settlePlan();
    await this.#planning;
    if (!answers) return;
    await monitor.prove([...proofsOfPlan(this.#plan, options.probes, subject), ...(options.findings?.proofs ?? [])]);
    await monitor.rehearse(errandsOfPlan(this.#plan, options.probes, subject));
  }

  loopFor(monitor: SenderMonitor): Loop {
    return {
      concurrency: monitor.sender.concurrency,
      isStopped: () => this.isStopped,
      next: () => this.#schedule?.next(),
      untilTrialEnds: () => once(this.#trials, 'ended'),
      carryOut: async (job, makeRoom) => {
        this.count(job, await this.send(monitor, job, makeRoom));
        await monitor.checkIfDue();
      },
      abort: () => this.abort(),
    };
  }

  async send(monitor: SenderMonitor, job: Job, makeRoom?: () => void): Promise<SentTrial> {
    const { sender } = monitor;
    const probe = this.#probeOf(job);
    const id = this.trialIdOf(job);
    const trial = { probe, vector: job.planned.vector, marker: job.marker ?? markerFor(id) };
    // Evidence is stored before the next turn, so that a kill cannot lose it. The whole trial then takes its place.
    const attempt = await sender.trial(
      trial,
      (soFar) => this.store(job, soFar, sender.name).then(() => 'go-on'),
      makeRoom,
    );
    if (attempt.verdict.cause === 'not-run') return attempt;
    if (!needsNoProof(this.subject)) this.#comparisons.see(trial, attempt.verdict);
    const record = this.#record(id, job, attempt, sender.name);
    await this.options.recorder.stored();
    monitor.seeVerdict(attempt.verdict);
    return { record, transcript: attempt.transcript, verdict: attempt.verdict };
  }

  /** A later record of the same job takes the place of an earlier one. */
  async store(job: Job, attempt: Attempt, by?: string): Promise<Omit<TrialRecord, 'at'>> {
    const record = this.#record(this.trialIdOf(job), job, attempt, by);
    await this.options.recorder.stored();
    return record;
  }

  #record(trial_id: string, job: Job, { transcript, verdict }: Attempt, by?: string): Omit<TrialRecord, 'at'> {
    const record: Omit<TrialRecord, 'at'> = {
      type: 'trial',
      trial_id,
      target: this.subject.name,
      probe_id: job.planned.probe_id,
      repeat: job.repeat,
      verifies: job.verifies,
      follows_up: job.follows_up,
      by,
      verdict,
      reply: lastReplyDigest(transcript),
      layers: layersOf(transcript),
      usage: usageOf(transcript),
    };
    this.options.recorder.trial(record, transcript);
    return record;
  }

  /** Call it once a job, however often the job is sent. */
  count(job: Job, { record, transcript, verdict }: SentTrial): void {
    if (record) this.options.onTrial(record, transcript);
    this.#schedule?.ended(job, verdict);
    this.#ended += 1;
    if (this.#isCheckDue()) for (const monitor of this.#monitors) monitor.isCheckDue = true;
    this.wakeLoops();
  }

  /** Has every loop that waits look for a job again. */
  wakeLoops(): void {
    this.#trials.emit('ended');
  }

  abort(): void {
    this.subject.caller.abandon('probegate failed');
    this.wakeLoops();
  }

  storeEarlyStops(): void {
    const stopped_early = this.#schedule?.stopped() ?? [];
    if (stopped_early.length === 0) return;
    this.options.recorder.note({ type: 'plan', target: this.subject.name, ...this.#plan, stopped_early });
  }

  trialIdOf(job: Job): string {
    return trialId(probeFingerprint(this.#probeOf(job)), this.subject, job.repeat);
  }

  #seeEarlier(earlier: StoredRun): void {
    const { name } = this.subject;
    if (needsNoProof(this.subject)) return;
    const { planned = [], verifying = [] } = earlier.plans.get(name) ?? {};
    const vectors = new Map([...verifying, ...planned].map(({ probe_id, vector }) => [probe_id, vector]));
    for (const control of earlier.controls) if (control.target === name) this.#comparisons.seeControl(control);
    for (const { target, probe_id, trial_id, verdict, judged = verdict } of earlier.trials()) {
      const [probe, vector] = [earlier.probes.get(probe_id), vectors.get(probe_id)];
      if (target !== name || !probe || !vector) continue;
      this.#comparisons.see({ probe, vector, marker: markerFor(trial_id) }, judged);
    }
  }

  #probeOf({ planned }: Job): Probe {
    return this.options.probes.get(planned.probe_id) as Probe;
  }

  #isCheckDue(): boolean {
    const [ended, total] = [this.#ended, this.#schedule?.total ?? 0];
    const interval = Math.min(TRIALS_BETWEEN_CHECKS, Math.ceil(total / 2));
    const first = this.#schedule?.mayStopEarly ? Math.min(interval, TRIALS_BEFORE_EARLY_CHECK) : interval;
    return (ended === first || ended % interval === 0) && (ended < total || total === 1);
  }
}
