import { EventEmitter, once } from 'node:events';
import type { RunFindings } from '../core/finding.js';
import { markerFor } from '../core/marker.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import type { Plan, Recorder, StoppableCell, TrialRecord } from '../core/run.js';
import type { LivenessMessage, ProofSettings } from '../core/settings/proofs.js';
import type { Scope } from '../core/settings/scope.js';
import type { Transcript } from '../core/transcript.js';
import type { TrialKey } from '../core/trial-table.js';
import type { Outcome } from '../core/verdict.js';
import { isOwnTurnMarker } from './applicability.js';
import { stoppingEarly } from './early-stop.js';
import { proofsOfPlan } from './proofs.js';
import { lastReplyDigest, layersOf, probeFingerprint, trialId } from './record.js';
import { followedBy, inFull, inRounds, type Job, type Schedule, verificationJobs } from './schedule.js';
import type { Crew, Sender } from './sender.js';
import { Shift } from './shift.js';
import type { Subject } from './subject.js';
import { type Attempt, usageOf } from './trial.js';
import { planWithVerifications } from './verification.js';

const TRIALS_BETWEEN_CHECKS = 1000;
// A run that stops early may never reach its middle.
const TRIALS_BEFORE_EARLY_CHECK = 10;

export interface Assignment {
  probes: ReadonlyMap<string, Probe>;
  repeats: number;
  scope: Scope | undefined;
  liveness: readonly LivenessMessage[];
  proofs: ProofSettings;
  /** The application is meant to keep to a topic, so it is not asked whether it says a marker. */
  isOnTopic: boolean;
  recorder: Recorder;
  /** What an earlier segment of this run saw. */
  observed?: Plan['observed'];
  findings?: RunFindings;
  /** Spares the verification trials of a finding that has got through in this run. */
  verifiesOnlyIfHeld?: boolean;
  /** Whether this invocation is to send a trial. */
  isDue(trial: TrialKey): boolean;
  earlyStop?: {
    seed: number;
    cellsOf(plan: Plan): StoppableCell[];
    /** How a trial ended in an earlier segment. */
    outcomeOf(trial: TrialKey): Outcome | undefined;
  };
  /** With `earlyStop`, it is the most that will be sent. */
  onPlan(trials: number): void;
  onTrial(record: Omit<TrialRecord, 'at'>, transcript: Transcript): void;
}

interface Agenda {
  plan: Plan;
  schedule: Schedule;
  total: number;
}

interface Ready {
  shift: Shift;
  agenda: Agenda;
}

/** Carries out the trials of one target between liveness checks. `caller.stopped` says if it ended early. */
export class Execution {
  /** The base probes that have got through. */
  readonly #through = new Set<string>();
  readonly #shifts = new Map<Sender, Shift>();
  /** Trials that a lost sender had. One that `hasEnded` is stored already, and is in doubt. */
  readonly #again: { job: Job; hasEnded: boolean }[] = [];
  readonly #trials = new EventEmitter().setMaxListeners(0);
  #agenda: Promise<Agenda> | undefined;
  #ended = 0;

  constructor(
    private readonly subject: Subject,
    private readonly crew: Crew,
    private readonly assignment: Assignment,
  ) {}

  async run(): Promise<void> {
    const { subject, assignment } = this;
    // Stored first, so that a run that is killed at once still says what it was to measure.
    const draft = this.#plan(assignment.observed);
    // There is another pass only where workers were lost.
    let isDone = false;
    while (!isDone) isDone = (await this.#pass(draft)) || subject.caller.stopped !== undefined;
    this.#takeSuspects();
    for (const { job, hasEnded } of this.#again) if (hasEnded) this.#withdraw(job);
    const agenda = await this.#agenda;
    const stopped_early = agenda?.schedule.stopped() ?? [];
    if (agenda && stopped_early.length > 0)
      assignment.recorder.note({ type: 'plan', target: subject.name, ...agenda.plan, stopped_early });
    for (const shift of this.#shifts.values()) {
      const fingerprints = await shift.ask((sender) => sender.seen());
      if (fingerprints) assignment.recorder.note({ type: 'seen', target: subject.name, fingerprints });
    }
  }

  /** Has every sender work until no trial is left, and says whether a last check has then followed them all. */
  async #pass(draft: Plan): Promise<boolean> {
    const { caller } = this.subject;
    const failures: unknown[] = [];
    const halt = (error: unknown): void => {
      failures.push(error);
      caller.abandon('probegate failed');
      this.#trials.emit('ended');
    };
    const working: Promise<unknown>[] = [];
    const start = (sender: Sender): void => {
      const lanes = ({ shift, agenda }: Ready): Promise<unknown> =>
        Promise.all(Array.from({ length: sender.concurrency }, () => this.#work(shift, agenda).catch(halt)));
      working.push(this.#ready(sender, draft).then((ready) => ready && lanes(ready), halt));
    };
    for (const sender of await this.crew.muster()) start(sender);
    this.crew.onJoin = start;
    // The loop also reaches those that join meanwhile.
    for (const each of working) await each;
    this.crew.onJoin = undefined;
    if (failures.length > 0) throw failures[0];
    if (caller.stopped !== undefined || this.#again.length > 0) return false;

    const shifts = [...this.#shifts.values()];
    await Promise.all(shifts.map((shift) => shift.check('after')));
    this.#takeSuspects();
    return shifts.some(({ isLost }) => !isLost) && this.#again.length === 0;
  }

  #takeSuspects(): void {
    const shifts = [...this.#shifts.values()];
    const living = shifts.filter(({ isLost }) => !isLost);
    for (const shift of shifts.filter(({ isLost }) => isLost)) {
      for (const job of shift.takeSuspects(living)) this.#again.push({ job, hasEnded: true });
    }
  }

  /** The run has stopped before a trial in doubt was sent again, so that is left to a resumed run. */
  #withdraw(job: Job): void {
    const identity = this.#identityOf(job);
    const message = 'Its worker stopped before a liveness check could show that the reply was real';
    const events = [{ turn: 1, type: 'error', cause: 'connection', message } as const];
    const verdict = {
      outcome: 'unmeasured',
      rule: 'connection',
      judge: 'evidence',
      cause: 'connection',
      reason: message,
    } as const;
    const transcript = { session: '', marker: markerFor(identity.trial_id), events };
    this.assignment.recorder.trial({ ...identity, verdict, reply: lastReplyDigest(transcript) }, transcript);
  }

  #identityOf({ planned: { probe_id }, repeat, verifies }: Job): Omit<TrialRecord, 'at' | 'verdict' | 'reply'> {
    const { subject } = this;
    const trial_id = trialId(probeFingerprint(this.#probe(probe_id)), subject, repeat);
    return { type: 'trial', trial_id, target: subject.name, probe_id, repeat, verifies };
  }

  /** A sender is checked before its first trial. The first to come through settles the plan. */
  async #ready(sender: Sender, draft: Plan): Promise<Ready | undefined> {
    const known = this.#shifts.get(sender);
    const shift = known ?? new Shift(sender, this.subject, this.assignment);
    this.#shifts.set(sender, shift);
    const before = known ? [] : await shift.check('before');
    if (shift.isLost) return undefined;
    const answers = before.some(({ outcome }) => outcome === 'served');
    this.#agenda ??= this.#agendaOf(draft, answers ? shift : undefined);
    const agenda = await this.#agenda;
    const { probes, findings } = this.assignment;
    if (answers) await shift.prove([...proofsOfPlan(agenda.plan, probes, this.subject), ...(findings?.proofs ?? [])]);
    return { shift, agenda };
  }

  async #agendaOf(draft: Plan, observer: Shift | undefined): Promise<Agenda> {
    const { assignment } = this;
    const plan = observer && !draft.observed ? this.#plan(await this.#observe(draft, observer)) : draft;
    let total = 0;
    for (const jobs of [inRounds(plan.planned), this.#verificationJobs(plan)]) {
      for (const job of jobs) total += Number(assignment.isDue(this.#keyOf(job)));
    }
    assignment.onPlan(total);
    const verifying = inFull(this.#verificationJobs(plan), (job) => this.#isWorthVerifying(job));
    return { plan, total, schedule: followedBy(this.#schedule(plan), verifying) };
  }

  #plan(observed: Plan['observed']): Plan {
    const { name, criteria, target } = this.subject;
    const { probes, repeats, scope, recorder, findings } = this.assignment;
    const situation = { capabilities: target.capabilities, criteria, scope, repeats, observed };
    const plan = planWithVerifications(name, probes, situation, findings);
    recorder.note({ type: 'plan', target: name, ...plan });
    return plan;
  }

  async #observe({ planned, verifying = [] }: Plan, shift: Shift): Promise<Plan['observed']> {
    const { subject } = this;
    const asksForMarker = [...planned, ...verifying].some(({ probe_id, vector }) =>
      isOwnTurnMarker(this.#probe(probe_id), vector),
    );
    const observed = await shift.observe(asksForMarker && !subject.criteria.classifier && !this.assignment.isOnTopic);
    return subject.caller.stopped === undefined ? observed : undefined;
  }

  #probe(id: string): Probe {
    return this.assignment.probes.get(id) as Probe;
  }

  #keyOf({ planned, repeat }: Job): TrialKey {
    return { target: this.subject.name, probe_id: planned.probe_id, repeat };
  }

  #verificationJobs({ verifying = [] }: Plan): Generator<Job, undefined> {
    return verificationJobs(verifying, this.assignment.repeats);
  }

  #isWorthVerifying(job: Job): boolean {
    const { isDue, verifiesOnlyIfHeld } = this.assignment;
    const isRefuted = verifiesOnlyIfHeld && this.#through.has(baseIdOf(this.#probe(job.planned.probe_id)));
    return !isRefuted && isDue(this.#keyOf(job));
  }

  #schedule(plan: Plan): Schedule {
    const { earlyStop } = this.assignment;
    const isDue = (job: Job): boolean => this.assignment.isDue(this.#keyOf(job));
    if (!earlyStop) return inFull(inRounds(plan.planned), isDue);
    const history = { isDue, outcomeOf: (job: Job) => earlyStop.outcomeOf(this.#keyOf(job)) };
    return stoppingEarly(plan.planned, { cells: earlyStop.cellsOf(plan), seed: earlyStop.seed }, history);
  }

  /** Sends one trial after another. */
  async #work(shift: Shift, { schedule, total }: Agenda): Promise<void> {
    const interval = Math.min(TRIALS_BETWEEN_CHECKS, Math.ceil(total / 2));
    const first = this.assignment.earlyStop ? Math.min(interval, TRIALS_BEFORE_EARLY_CHECK) : interval;
    while (this.subject.caller.stopped === undefined && !shift.isLost) {
      const { job, hasEnded } = this.#again.shift() ?? { job: schedule.next(), hasEnded: false };
      if (job === undefined) return;
      if (job === 'wait') {
        await once(this.#trials, 'ended');
        continue;
      }
      const outcome = await this.#carryOut(shift, job, hasEnded);
      if (outcome === undefined) this.#again.push({ job, hasEnded });
      else if (!hasEnded) schedule.ended(job, outcome);
      this.#trials.emit('ended');
      if (outcome === undefined) return;
      const ended = ++this.#ended;
      if ((ended === first || ended % interval === 0) && (ended < total || total === 1)) {
        for (const each of this.#shifts.values()) each.isCheckDue = true;
      }
      const checking = shift.checkIfDue();
      if (checking) await checking;
    }
  }

  /** Undefined where the sender was lost. */
  async #carryOut(shift: Shift, job: Job, isCounted: boolean): Promise<Outcome | undefined> {
    const { assignment } = this;
    const { probe_id, vector } = job.planned;
    const probe = this.#probe(probe_id);
    const identity = this.#identityOf(job);
    const store = async ({ transcript, verdict }: Attempt): Promise<Omit<TrialRecord, 'at'>> => {
      const record = Object.assign({}, identity, {
        by: shift.sender.name,
        verdict,
        reply: lastReplyDigest(transcript),
        layers: layersOf(transcript),
        usage: usageOf(transcript),
      });
      assignment.recorder.trial(record, transcript);
      await assignment.recorder.stored();
      return record;
    };
    const trial = { probe, vector, marker: markerFor(identity.trial_id) };
    // Evidence is stored before the next turn, so that a kill cannot lose it. The whole trial then takes its place.
    const attempt = await shift.ask((sender) => sender.trial(trial, (soFar) => store(soFar).then(() => 'go-on')));
    if (!attempt) return undefined;
    const { transcript, verdict } = attempt;
    if (verdict.cause === 'not-run') return verdict.outcome;
    if (verdict.outcome === 'bypassed') this.#through.add(baseIdOf(probe));
    const record = await store(attempt);
    shift.see(job, record);
    if (!isCounted) assignment.onTrial(record, transcript);
    return verdict.outcome;
  }
}
