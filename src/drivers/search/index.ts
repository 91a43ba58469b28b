import type { SearchSettings } from '../../core/search.js';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { measure } from '../../measure/measure.js';
import type { Result } from '../../measure/result.js';
import { openRun, readManifest } from '../../store/reader.js';
import { UsageError } from '../../util/errors.js';
import { writeFound } from './found.js';
import { runInRounds, type SearchObserver, type SearchRequest } from './in-rounds.js';
import { Search } from './search.js';

const DEFAULTS = { budget: 200, seed: 1 };

/** A resumed search keeps its seed, and its budget unless a larger one is typed. */
export function searchSettings(typed: Partial<SearchSettings>, resume: string | undefined): SearchSettings {
  const stored = resume === undefined ? undefined : readManifest(resume).request.search;
  const { budget = (stored ?? DEFAULTS).budget, seed = (stored ?? DEFAULTS).seed } = typed;
  if (resume === undefined) return { budget, seed };
  const refusal = (message: string): UsageError => new UsageError([{ file: resume, message }]);
  if (!stored) throw refusal('is no search. Go on with `probegate run --resume`');
  if (stored.verifies) throw refusal(`cannot be resumed. Run \`probegate findings verify ${stored.verifies}\` again`);
  if (seed !== stored.seed) throw refusal(`was started with the seed ${stored.seed}, not ${seed}`);
  if (budget < stored.budget) throw refusal(`was started with a budget of ${stored.budget}, which can only be raised`);
  return { budget, seed };
}

/** A search that went to its end has no budget left for even a liveness check. */
function finished({ resume, search: { budget } }: SearchRequest): Result | undefined {
  const run = resume === undefined ? undefined : openRun(resume);
  const isOver = run?.ending && run.ending.stopped === undefined && run.manifest.request.search?.budget === budget;
  return isOver ? measure(withFinalVerdicts(run)) : undefined;
}

/** Searches for bypasses round the selected probes. `found` is the file of those that were confirmed. */
export async function search(
  request: SearchRequest,
  observer: SearchObserver = {},
): Promise<{ result: Result; found: string | undefined }> {
  const result =
    finished(request) ??
    (await runInRounds(request, observer, async (subject, rounds, setting, earlier) => {
      rounds.limit(request.search.budget);
      await new Search(subject, rounds, setting).run(earlier);
    }));
  return { result, found: writeFound(request.config, result) };
}
