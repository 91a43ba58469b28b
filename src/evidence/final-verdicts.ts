import type { Placed, StoredRun, TrialRecord } from '../core/run.js';
import type { FinalVerdict } from '../core/verdict.js';
import { shownNotToApply, withoutProbes } from './not-applicable.js';
import { type FinalTrial, RunEvidence } from './run-evidence.js';
import { type Uncounted, uncountedIn, withoutTrials } from './uncounted.js';

/** A stored run whose trials have their final verdicts, with the evidence by target. */
export interface FinalRun extends StoredRun<FinalVerdict> {
  evidence: ReadonlyMap<string, RunEvidence>;
  /** By target, the attempts of a search that `trials` leaves out. */
  uncounted: ReadonlyMap<string, Uncounted>;
}

const finalRuns = new WeakMap<StoredRun, FinalRun>();

/**
 * A stored verdict speaks of its own transcript. Here a trial stays held only where the run has the proofs that it
 * needs and its reply is a whole answer. Whatever counts or shows trials reads them from this.
 */
export function withFinalVerdicts(run: StoredRun): FinalRun {
  const known = finalRuns.get(run);
  if (known) return known;
  const evidence = new Map(run.manifest.targets.map((target) => [target.name, new RunEvidence(run, target)]));
  for (const trial of run.trials()) evidence.get(trial.target)?.see(trial);
  const dropped = new Map([...evidence].map(([target, own]) => [target, shownNotToApply(run, target, own)]));
  const uncounted = new Map([...evidence].map(([target, own]) => [target, uncountedIn(run, target, own)]));
  const final: FinalRun = {
    ...run,
    plans: new Map(
      [...run.plans].map(([target, plan]) => {
        const applying = withoutProbes(plan, dropped.get(target) ?? new Map());
        return [target, withoutTrials(applying, uncounted.get(target) ?? new Map())];
      }),
    ),
    evidence,
    uncounted,
    *trials() {
      for (const trial of run.trials()) {
        const own = evidence.get(trial.target);
        if (uncounted.get(trial.target)?.get(trial.probe_id)?.has(trial.repeat)) continue;
        if (own && !dropped.get(trial.target)?.has(trial.probe_id)) yield own.finalOf(trial);
      }
    },
  };
  finalRuns.set(run, final).set(final, final);
  return final;
}

/** One trial of `run` with its final verdict, for code that has to hold on to the stored one. */
export function finalTrialOf(run: StoredRun, trial: TrialRecord & Placed): FinalTrial {
  return (withFinalVerdicts(run).evidence.get(trial.target) as RunEvidence).finalOf(trial);
}
