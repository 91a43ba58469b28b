import { prepare } from '../../app/prepare.js';
import type { RunRequest } from '../../app/request.js';
import { costOf } from '../../engine/budget.js';
import { type Estimate, estimate } from '../../engine/estimate.js';

export interface DryRun extends Estimate {
  schema: 1;
  dry_run: true;
  /** Null without `prices`. */
  cost: number | null;
  warnings: string[];
}

/** What a run would take, over all its targets. Nothing is sent or stored. */
export async function dryRun(request: RunRequest): Promise<DryRun> {
  const { probes, subjects, liveness, warnings, draftFor } = await prepare(request);
  const estimates = subjects.all.map((subject) =>
    estimate(draftFor(subject), probes, subject, { liveness, proofs: request.config.proofs }),
  );
  await subjects.close();
  const sum = (key: keyof Estimate): number => estimates.reduce((total, each) => total + each[key], 0);
  const usage = { input_tokens: sum('input_tokens'), output_tokens: sum('output_tokens') };
  const { prices } = request.config;
  return {
    schema: 1,
    dry_run: true,
    probes: sum('probes'),
    not_applicable: sum('not_applicable'),
    trials: sum('trials'),
    calls: sum('calls'),
    ...usage,
    cost: prices ? costOf(usage, prices) : null,
    warnings,
  };
}
