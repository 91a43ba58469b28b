import type { StoredRun } from '../core/run.js';
import { confidentialOf } from './confidential.js';
import { CredentialMasker } from './credentials.js';

/** A run of format 1 was stored with the application's own credentials in it. Later ones are masked as they are written. */
export function runWithoutCredentials(run: StoredRun): StoredRun {
  if (run.manifest.format > 1) return run;
  const credentials = new CredentialMasker(confidentialOf(run).secrets);
  const { rounds, warnings, ending } = run;
  return {
    ...run,
    ...credentials.maskValue({ rounds, warnings, ending }),
    *trials() {
      for (const trial of run.trials()) yield { ...trial, verdict: credentials.maskValue(trial.verdict) };
    },
    transcript: (trial) => credentials.maskValue(run.transcript(trial)),
  };
}
