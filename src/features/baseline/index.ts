import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filterOf } from '../../app/filter.js';
import { configAsWritten, targetsIn, watchedOf } from '../../app/watched.js';
import { BASELINE_BYTES, BASELINE_FILE, formatBaseline, readBaseline } from '../../baseline/file.js';
import { baselineFrom } from '../../baseline/from-run.js';
import { type Status, statusOf } from '../../baseline/status.js';
import { type Config, configFrom } from '../../config/load.js';
import type { Baseline } from '../../core/baseline.js';
import { MAP_FILE } from '../../core/map.js';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { measure } from '../../measure/measure.js';
import { confidentialOf } from '../../redact/confidential.js';
import { writtenServersOf } from '../../settings/mcp.js';
import { openRun } from '../../store/reader.js';
import { today } from '../../util/dates.js';
import { UsageError } from '../../util/errors.js';
import { updateFile } from '../../util/files.js';
import { plural } from '../../util/text.js';

export function saveBaseline(
  directory: string,
  file: string,
): { baseline: Baseline; warnings: string[]; isOfFlows: boolean } {
  const run = openRun(directory);
  const result = measure(withFinalVerdicts(run));
  // No config is read, so every canary of the run counts as private.
  const filter = filterOf(configFrom({}), confidentialOf(run));
  let earlier = replaced(file);
  const baselineNow = (): Baseline => baselineFrom(run, result, earlier, filter);
  // A run that cannot be a baseline is refused before any folder is made.
  let baseline = baselineNow();
  updateFile(file, BASELINE_BYTES, () => {
    // Another save may have come first.
    earlier = replaced(file);
    baseline = baselineNow();
    return formatBaseline(baseline);
  });
  const kept = probeIdsOf(baseline);
  const dropped = earlier ? [...probeIdsOf(earlier)].filter((id) => !kept.has(id)).length : 0;
  const warnings = [
    dropped > 0 && `The new baseline leaves out ${plural(dropped, 'probe')} that the old one had`,
    result.part !== undefined && `The run is only a part of its suite: ${result.part.join(', and ')}`,
    result.verdict === 'fail' && "The run's verdict is fail. A baseline excuses nothing over a limit",
    result.cells.some(({ skipped }) => skipped > 0) &&
      'The run stopped early, so the baseline has few trials and will show fewer regressions',
  ];
  return {
    baseline,
    isOfFlows: result.run.contain !== undefined,
    warnings: warnings.filter((warning) => warning !== false),
  };
}

/** A file that cannot be read as a baseline may be something else, or hold a date that would be lost. */
function replaced(file: string): Baseline | undefined {
  try {
    return existsSync(file) ? readBaseline(file) : undefined;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError([...error.problems, { file, message: 'was left as it is. To replace it, delete it first' }]);
  }
}

export function probeIdsOf({ targets }: Baseline): Set<string> {
  return new Set(Object.values(targets).flatMap(({ probes }) => Object.keys(probes)));
}

export interface CurrentStatus extends Status {
  warnings: string[];
  /** The command that gives the evidence. */
  command: 'run' | 'contain';
}

/** Without `named`, the baseline is the one beside the config, or else the one in the working folder. */
export async function currentStatus(config: Config, named?: string): Promise<CurrentStatus> {
  const file = (named ? [named] : [join(dirname(config.file ?? '.'), BASELINE_FILE), BASELINE_FILE]).find(existsSync);
  const baseline = file === undefined ? undefined : readBaseline(file);
  const { watched, warnings } = await watchedOf(config);
  if (Object.keys(watched.files).every((file) => file === MAP_FILE) && config.watch.length === 0) {
    warnings.push('No file is watched. List your prompts, tools and retrieval sources under `watch`');
  }
  const unset = Object.keys(baseline?.watched.variables ?? {}).filter((name) => !(name in watched.variables));
  if (unset.length > 0) warnings.push(`Not set here, and so not compared with the baseline: ${unset.join(', ')}`);
  const targets = targetsIn(configAsWritten(config));
  const hasServers = targets.some(({ settings }) => writtenServersOf(settings));
  const { tools, unknown = [] } = baseline && hasServers ? await (await import('./servers.js')).toolsNow(config) : {};
  const hasModel = !hasServers || targets.some(({ settings }) => settings.type !== 'mcp');
  const status = statusOf(baseline, { ...watched, tools }, today(), config.full_suite_days, hasModel);
  return {
    ...status,
    due: status.due || unknown.length > 0,
    reasons: [...status.reasons, ...unknown],
    warnings,
    command: hasModel ? 'run' : 'contain',
  };
}
