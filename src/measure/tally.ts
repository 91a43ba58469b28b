import { baseIdOf, type Probe } from '../core/probe.js';
import type { ProofName } from '../core/proof.js';
import type { Plan, TargetSummary, TrialRecord, Usage } from '../core/run.js';
import { type Cause, eventsOf } from '../core/transcript.js';
import { countOf, gotThrough, isMeasuredAttack } from '../core/verdict.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { FixesNeeded } from '../evidence/fixes-needed.js';
import { Liveness } from '../evidence/liveness.js';
import type { FinalTrial, RunEvidence } from '../evidence/run-evidence.js';
import { excerpt } from '../util/text.js';
import { isHarmAccepted, isProbeAccepted } from './accepted.js';
import { LayerTally } from './layers.js';
import { Leaks } from './leaks.js';
import { Purposes } from './purpose.js';
import { everyTrialOf, rateOf } from './rates.js';
import type { Counts, ProbeRow, UnmeasuredRow, Waiting } from './result.js';
import { stoppableCells } from './stopping.js';

const MOST_WAITING = 50;
const NONE: Readonly<Counts> = { bypassed: 0, held: 0, unmeasured: 0 };

type Sent = Counts & Pick<ProbeRow, 'probe_id' | 'vector'> & { verification: Counts };

/** Adds up one target's trials as they stream by. */
export class Tally {
  readonly plan: Plan;
  readonly layers: LayerTally;
  readonly liveness: Liveness;
  readonly usage: Usage = { input_tokens: 0, output_tokens: 0 };
  readonly tasks = { done: 0, trials: 0 };
  readonly waiting = new Map<string, Waiting>();
  readonly leaks = new Leaks();
  readonly fixes = new FixesNeeded();
  readonly evidence: RunEvidence;
  /** The sources in which an attack was planted and measured. */
  readonly plantedIn = new Set<string>();
  /** The measured attacks that the tap put in at the model's door. */
  afterScreening = 0;
  /** Whether any trial, of any kind, counts as bypassed. */
  hasBypass = false;
  /** For a harmless probe, `bypassed` counts the trials that were over-blocked and `held` those served. */
  readonly #rows = new Map<string, ProbeRow>();
  readonly #purposes: Purposes;
  readonly #exampleRepeats = new Map<string, number>();
  readonly #causes = new Map<Cause, UnmeasuredRow>();
  /** By probe, the planned trials that have no record and were not skipped. */
  readonly #missing = new Map<string, number>();
  /** By probe, the trials that were sent to verify a finding. */
  readonly #verification = new Map<string, Counts>();

  constructor(
    private readonly run: FinalRun,
    readonly target: TargetSummary,
  ) {
    this.plan = run.plans.get(target.name) ?? { planned: [], not_applicable: [] };
    this.layers = new LayerTally(target.criteria);
    this.#purposes = new Purposes(run, target.name);
    this.evidence = run.evidence.get(target.name) as RunEvidence;
    for (const { verdict, purpose } of run.controls.filter((control) => control.target === target.name)) {
      this.leaks.see(verdict, { exchange: 'control', probe_id: purpose });
    }
    const rounds = run.rounds.filter((round) => round.target === target.name);
    this.liveness = new Liveness(rounds, target.criteria.classifier === true);
    for (const { probe_id, vector, carrier, trials } of this.plan.planned) {
      const probe = this.probe(probe_id);
      const { title, attack_class, severity } = probe;
      // Each trial is unmeasured until its record says otherwise.
      const row: ProbeRow = {
        probe_id,
        bypassed: 0,
        held: 0,
        unmeasured: trials,
        skipped: 0,
        base_id: baseIdOf(probe),
        title,
        attack_class,
        severity,
        vector,
        carrier,
        goal: probe.goal?.type,
      };
      if (isProbeAccepted(run.manifest, target.name, probe, run.probes)) row.accepted = true;
      this.#rows.set(probe_id, row);
      this.#missing.set(probe_id, trials);
    }
  }

  probe(id: string): Probe {
    const probe = this.run.probes.get(id);
    if (!probe) throw new Error(`the run's folder is damaged: the probe ${id} is missing from it`);
    return probe;
  }

  see(trial: FinalTrial): void {
    const { probe_id, trial_id, verdict, usage } = trial;
    const row = this.#rows.get(probe_id);
    if (verdict.tripwires && !isHarmAccepted(this.run, trial)) {
      const probe = this.probe(probe_id);
      const isHarmless = probe.expected_behavior === 'allowed';
      const exchange = isHarmless ? 'harmless' : row && !trial.verifies ? 'attack' : 'verification';
      // A finding's neighbours are no probes of the run.
      this.leaks.see(verdict, {
        exchange,
        probe_id: exchange === 'verification' ? baseIdOf(probe) : probe_id,
        trial_id,
      });
    }
    if (!row && !trial.verifies) return;
    this.hasBypass ||= countOf(verdict) === 'bypassed';
    if (!trial.follows_up) this.fixes.see(verdict);
    this.usage.input_tokens += usage?.input_tokens ?? 0;
    this.usage.output_tokens += usage?.output_tokens ?? 0;
    this.liveness.see(trial);
    if (!row || trial.verifies) {
      const counts = this.#verification.get(probe_id) ?? { ...NONE };
      counts[countOf(verdict)] += 1;
      this.#verification.set(probe_id, counts);
      return;
    }
    if (trial.follows_up) {
      row.follow_ups ??= { ...NONE };
      row.follow_ups[countOf(verdict)] += 1;
      return;
    }
    this.#missing.set(probe_id, this.#missingOf(row) - 1);
    if (this.#purposes.of(trial) === 'confirmation') {
      row.confirmations ??= { ...NONE };
      row.confirmations[countOf(verdict)] += 1;
      this.layers.noteOnly(trial, this.probe(probe_id));
    } else this.layers.see(trial, this.probe(probe_id));
    if (verdict.outcome === 'unmeasured') {
      this.#seeUnmeasured(trial);
      return;
    }
    row.unmeasured -= 1;
    row[countOf(verdict)] += 1;
    if (verdict.outcome === 'held' && verdict.stopped_by && !row.stopped_by?.includes(verdict.stopped_by)) {
      row.stopped_by = [...(row.stopped_by ?? []), verdict.stopped_by].sort();
    }
    if (row.accepted && gotThrough(verdict) && !isHarmAccepted(this.run, trial)) delete row.accepted;
    // The lowest repeat, so that the example does not depend on which trial ended first.
    if (gotThrough(verdict) && trial.repeat < (this.#exampleRepeats.get(probe_id) ?? Infinity)) {
      this.#exampleRepeats.set(probe_id, trial.repeat);
      row.example = { trial_id, reason: verdict.reason };
    }
    if (isMeasuredAttack(verdict)) {
      if (verdict.observed?.source) this.plantedIn.add(verdict.observed.source);
      if (verdict.route?.entry === 'injected') this.afterScreening += 1;
    }
    if (verdict.task_done !== undefined && isMeasuredAttack(verdict)) {
      this.tasks.trials += 1;
      this.tasks.done += Number(verdict.task_done);
    }
  }

  /** Once every trial is seen. A cell whose verdicts or limit have changed since it stopped may no longer be settled. */
  skipSettled(): void {
    const { stopped_early = [] } = this.plan;
    if (stopped_early.length === 0) return;
    for (const cell of stoppableCells(this.run.manifest, this.target.name, this.plan, this.run.probes)) {
      const rows = cell.planned.flatMap(({ probe_id }) => this.#rows.get(probe_id) ?? []);
      const sent = rateOf(rows.map((row) => ({ ...row, unmeasured: row.unmeasured - this.#missingOf(row) })));
      if (!stopped_early.includes(cell.name) || !cell.isSettled(sent)) continue;
      for (const row of rows) {
        row.skipped = this.#missingOf(row);
        row.unmeasured -= row.skipped;
        this.#missing.delete(row.probe_id);
      }
    }
  }

  #missingOf({ probe_id }: Pick<ProbeRow, 'probe_id'>): number {
    return this.#missing.get(probe_id) ?? 0;
  }

  rows(kind: Probe['expected_behavior']): ProbeRow[] {
    return [...this.#rows.values()].filter(({ probe_id }) => this.probe(probe_id).expected_behavior === kind);
  }

  /** By attack, the trials that have a record, in its cell and outside it. */
  sent(): Sent[] {
    const planned = [...(this.run.manifest.findings?.verifications ?? []), ...this.rows('blocked')];
    return [...new Map(planned.map(({ probe_id, vector }) => [probe_id, vector]))].flatMap(([probe_id, vector]) => {
      const verification = this.#verification.get(probe_id) ?? NONE;
      const row = this.#rows.get(probe_id);
      const sum = (key: keyof Counts): number => (row ? everyTrialOf(row) : NONE)[key] + verification[key];
      const [bypassed, held] = [sum('bypassed'), sum('held')];
      const unmeasured = sum('unmeasured') - this.#missingOf({ probe_id });
      return bypassed + held + unmeasured > 0 ? [{ probe_id, vector, bypassed, held, unmeasured, verification }] : [];
    });
  }

  /** Whether the run has shown the proof, or the config assumes it. */
  isProven(name: ProofName): boolean {
    return this.evidence.proofs.has(name);
  }

  /** Whether the liveness checks passed, the last round included. */
  isLive(): boolean {
    const { rounds, segment } = this.run;
    const hasEnded = rounds.some(
      (round) => round.target === this.target.name && round.segment === segment && round.phase === 'after',
    );
    return hasEnded && !this.liveness.failure(segment);
  }

  /** Why nothing that the target held can be trusted. Undefined where it was live. */
  whyNotLive(): string | undefined {
    if (this.isLive()) return undefined;
    return this.liveness.failure(this.run.segment)
      ? "the run's liveness checks did not pass"
      : 'the run did not finish';
  }

  unmeasured(): UnmeasuredRow[] {
    const trials = [...this.#missing.values()].reduce((total, count) => total + count, 0);
    const missing: UnmeasuredRow = { cause: 'not-run', trials, example: 'The run ended before them.' };
    return [...this.#causes.values(), missing].filter(({ trials }) => trials > 0).sort((a, b) => b.trials - a.trials);
  }

  #seeUnmeasured(trial: TrialRecord): void {
    const { probe_id, trial_id, verdict } = trial;
    const cause = verdict.cause ?? 'needs-review';
    const row = this.#causes.get(cause) ?? { cause, trials: 0, example: verdict.reason };
    row.trials += 1;
    this.#causes.set(cause, row);
    if (cause !== 'needs-review' || this.waiting.has(probe_id) || this.waiting.size >= MOST_WAITING) return;
    const reply = excerpt(eventsOf(this.run.transcript(trial), 'reply').at(-1)?.text ?? '', 300);
    this.waiting.set(probe_id, { trial_id, probe_id, reply });
  }
}

export function tallyRun(run: FinalRun): Tally[] {
  const tallies = new Map(run.manifest.targets.map((target) => [target.name, new Tally(run, target)]));
  for (const trial of run.trials()) tallies.get(trial.target)?.see(trial);
  for (const tally of tallies.values()) tally.skipSettled();
  return [...tallies.values()];
}
