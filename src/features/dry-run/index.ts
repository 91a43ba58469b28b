import { prepare } from '../../app/prepare.js';
import { readPromptSizes } from '../../app/prompt-sizes.js';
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

const UNSEEN =
  "The input tokens leave out the application's own prompt and tools, which have not been seen yet. Run `probegate doctor` first";

/** What a run would take, over all its targets. Nothing is sent or stored. */
export async function dryRun(request: RunRequest): Promise<DryRun> {
  const { probes, subjects, liveness, warnings, draftFor } = await prepare(request);
  const sizes = readPromptSizes(request.config);
  const unseen = subjects.all.filter(
    ({ name, target }) => !sizes.has(name) && target.services?.some(({ prompt }) => prompt),
  );
  const estimates = subjects.all.map((subject) =>
    estimate(draftFor(subject), probes, subject, { liveness, proofs: request.config.proofs }, sizes.get(subject.name)),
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
    warnings: unseen.length > 0 ? [...warnings, UNSEEN] : warnings,
  };
}
