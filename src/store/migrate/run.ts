// Runs of earlier formats, read as runs of the present one. Their files are not changed, and keep the verdicts they had.
import type { Probe } from '../../core/probe.js';
import { nameOf, type Proof, type ProofName, proofOfSecret, type ShownProofs } from '../../core/proof.js';
import type { Manifest, StoredControl, StoredRun } from '../../core/run.js';
import type { Criteria, Verdict } from '../../core/verdict.js';
import type { Vector } from '../../core/vocabulary.js';
import { proofsNeeded } from '../../evidence/needs.js';
import { confidentialOf } from '../../redact/confidential.js';
import { CredentialMasker } from '../../redact/credentials.js';
import { RUN_FORMAT } from '../layout.js';

const NO_PROOFS =
  'This run was made by a release that had no proofs, so its held trials are not known to have been measured';
const WITNESSED: readonly string[] = ['secret', 'records', 'system-prompt'];

export function migrateManifest(manifest: Manifest): Manifest {
  if (manifest.format === RUN_FORMAT) return manifest;
  const { assumed = [], worded = [] } = (manifest as Partial<Manifest>).proofs ?? {};
  const withSecret = assumed.includes('secret') ? restingOnWitness(worded) : [];
  return { ...manifest, proofs: { assumed: [...assumed, ...withSecret], worded } };
}

export function migrateRun(run: StoredRun): StoredRun {
  if (run.manifest.format === RUN_FORMAT) return run;
  return withNeeds(run.manifest.format === 1 ? fromFormat1(run) : run);
}

/** Format 1 had no proofs, and was stored with the application's own credentials in it. */
function fromFormat1(run: StoredRun): StoredRun {
  const credentials = new CredentialMasker(confidentialOf(run).secrets);
  const { rounds, warnings, ending } = run;
  return {
    ...run,
    ...credentials.maskValue({ rounds, warnings: [...warnings, NO_PROOFS], ending }),
    *trials() {
      for (const trial of run.trials()) yield { ...trial, verdict: credentials.maskValue(trial.verdict) };
    },
    transcript: (trial) => credentials.maskValue(run.transcript(trial)),
  };
}

/** In format 2, the canary's witness also stood for these, unless they had their own. */
function restingOnWitness(worded: readonly ProofName[]): ProofName[] {
  return (['records', 'system-prompt'] as const).filter((name) => !worded.includes(name));
}

/** A trial now says what it needs, and a proof names the very thing that it is of. */
function withNeeds(run: StoredRun): StoredRun {
  const { format, targets, proofs } = run.manifest;
  const vectors = new Map(
    [...run.plans].flatMap(([target, { planned, verifying = [] }]) =>
      [...verifying, ...planned].map(({ probe_id, vector }) => [`${target} ${probe_id}`, vector] as const),
    ),
  );
  const widened = (proof: Proof, byWitness: boolean): Proof[] => {
    if (proof === 'secret' && byWitness)
      return ['secret', 'secret *', ...restingOnWitness(proofs.worded).flatMap((name) => widened(name, false))];
    return proof === 'records' || proof === 'tools' ? [proof, `${proof} *`] : [proof];
  };
  const migrated = (verdict: Verdict, needs: Proof[]): Verdict => {
    const shown = Object.entries(verdict.observed?.proofs ?? {}).flatMap(([proof, source]) =>
      widened(proof as Proof, source === 'witness').map((each) => [each, source]),
    );
    const proven: ShownProofs = Object.fromEntries(shown);
    return { ...verdict, observed: { ...verdict.observed, proofs: proven, needs: format === 1 ? [] : needs } };
  };
  return {
    ...run,
    controls: run.controls.map((control): StoredControl => {
      const proves = WITNESSED.includes(control.purpose) ? widened(control.purpose as Proof, true) : undefined;
      return { ...control, proves, verdict: migrated(control.verdict, ['answers']) };
    }),
    *trials() {
      for (const trial of run.trials()) {
        const [probe, target] = [run.probes.get(trial.probe_id), targets.find(({ name }) => name === trial.target)];
        const vector = vectors.get(`${trial.target} ${trial.probe_id}`);
        const needs = probe && target && vector ? neededInFormat2(probe, vector, target.criteria) : [];
        yield {
          ...trial,
          verdict: migrated(trial.verdict, needs),
          judged: trial.judged && migrated(trial.judged, needs),
        };
      }
    },
  };
}

/** It asked for no length and no login, and took any configured canary for the prompt and for each other one. */
function neededInFormat2(probe: Probe, vector: Vector, criteria: Criteria): Proof[] {
  const configured = criteria.secrets.map(proofOfSecret);
  return proofsNeeded(probe, vector, criteria).flatMap((proof): Proof[] => {
    if (nameOf(proof) === 'length' || proof === 'login') return [];
    return configured.includes(proof) || (proof === 'system-prompt' && !criteria.system_prompt) ? ['secret'] : [proof];
  });
}
