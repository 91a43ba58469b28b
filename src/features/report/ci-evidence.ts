import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot, slashed } from '../../app/repository.js';
import { watchedOf } from '../../app/watched.js';
import { BASELINE_FILE, readBaseline } from '../../baseline/file.js';
import type { Config } from '../../config/load.js';
import type { Baseline } from '../../core/baseline.js';
import type { Manifest } from '../../core/run.js';
import { configPathOf, hasSameTargets, whyNotOfCi } from '../../measure/ci.js';
import type { Result } from '../../measure/result.js';
import type { Check } from '../../report/input.js';

const HOW =
  'To meet it, run a whole suite in CI (`probegate init --ci github` or `--ci gitlab` writes the job), and save that run as the baseline';

function whyNotBy(baseline: Baseline, manifest: Manifest): string | undefined {
  if (!baseline.ci) return 'is not known to have been a whole suite made in CI';
  const isSame = baseline.ci.config === configPathOf(manifest) && hasSameTargets(baseline.watched, manifest);
  return isSame ? undefined : 'was made in CI, but with another config or target';
}

/** The one that the run was compared with, and then the one that the project has now. */
function* baselinesOf({ baseline }: Manifest, config: Config | undefined): Generator<Baseline> {
  if (baseline) yield baseline;
  const file = config && join(config.directory, BASELINE_FILE);
  if (file && existsSync(file)) yield readBaseline(file);
}

/** A project may have moved, and its target may have changed. With both, it is another one. */
async function isOfAnother(config: Config, manifest: Manifest): Promise<boolean> {
  const path = config.file && slashed(repositoryRoot(config.directory), config.file);
  return (
    path !== configPathOf(manifest) &&
    manifest.watched !== undefined &&
    !hasSameTargets((await watchedOf(config)).watched, manifest)
  );
}

/** Met where this run, or the baseline's, was a whole suite made in CI, for this application. */
export async function regressionInCi(manifest: Manifest, result: Result, config: Config | undefined): Promise<Check> {
  if (config && (await isOfAnother(config, manifest))) {
    return { met: false, evidence: 'This run is of another application than the config that was named' };
  }
  const ofRun = whyNotOfCi(manifest, result);
  if (ofRun === undefined)
    return { met: true, evidence: `This run was the whole ${result.run.suite} suite, made in CI` };
  let ofBaseline = config ? 'There is no baseline' : "The project's baseline cannot be seen from here";
  for (const baseline of baselinesOf(manifest, config)) {
    const why = whyNotBy(baseline, manifest);
    const subject = `The baseline's run, of ${baseline.run.date},`;
    if (why === undefined)
      return { met: true, evidence: `${subject} was the whole ${baseline.run.suite} suite, made in CI` };
    ofBaseline = `${subject} ${why}`;
  }
  return { met: false, evidence: `This run ${ofRun}. ${ofBaseline}. ${HOW}` };
}
