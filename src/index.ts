import { inTemporaryFolder } from './app/run.js';
import { configFrom } from './config/load.js';
import { mapFrom } from './config/map.js';
import { type ConfigInput, filterSettings } from './config/schema.js';
import type { ToolMap } from './core/map.js';
import type { Filter } from './core/selection.js';
import { run } from './drivers/suite/index.js';
import type { ProbeInput } from './goals/probe-schema.js';
import type { Result } from './measure/result.js';
import { validate } from './parse/validate.js';
import { checkProbes } from './probes/load.js';
import { renderText } from './report/text.js';
import type { HandlerSettings } from './settings/module.js';
import { functionTarget, type TargetFunction } from './targets/module.js';
import { logSafe } from './util/text.js';

export type { SuccessCheck as Check } from './core/verdict.js';
export { UsageError } from './util/errors.js';
export type { ProbeInput, Result, TargetFunction, ToolMap };

/** The keys of `probegate.yaml`, with paths relative to the working folder, and these. */
export interface SuiteOptions extends Omit<ConfigInput, 'target' | 'probes'> {
  /** Your application as a function, or a target as in the config. */
  target?: TargetFunction | ConfigInput['target'];
  /** What the function takes and reports. */
  capabilities?: HandlerSettings;
  /** `builtin`, paths, and probes as objects. Default: `builtin`. */
  probes?: readonly (string | ProbeInput)[];
  /** What the application's tools are: the path of a map file, or its content. */
  map?: string | ToolMap;
  suite?: string;
  filter?: Filter;
  /** A folder to keep the run in. Without it nothing is kept. */
  out?: string;
  /** A file from `baseline save`. A significant regression since then fails the gate. */
  baseline?: string;
  /** Skips the rest of a cell's trials once its verdict is clear. */
  earlyStop?: boolean;
  signal?: AbortSignal;
}

/** Runs a suite and applies the gate. Wrong options throw a `UsageError` before anything is sent. */
export async function runSuite(options: SuiteOptions): Promise<Result> {
  const {
    target,
    capabilities,
    probes = ['builtin'],
    map,
    suite,
    filter,
    out,
    baseline,
    earlyStop,
    signal,
    ...settings
  } = options;
  const isFunction = typeof target === 'function';
  const objects = probes.filter((probe) => typeof probe !== 'string');
  const request = {
    config: {
      ...configFrom({
        ...settings,
        probes: probes.filter((probe) => typeof probe === 'string'),
        target: isFunction ? undefined : target,
      }),
      map: map === undefined ? undefined : mapFrom(map),
    },
    choice: {
      suite,
      filter: filter && validate(filterSettings, { file: 'options.filter', value: filter, lineOf: () => undefined }),
    },
    baseline,
    earlyStop,
    target: isFunction ? functionTarget(target, capabilities) : undefined,
    probes: objects.length > 0 ? checkProbes(objects) : [],
  };
  if (out !== undefined) return run({ ...request, out }, { signal });
  const result = await inTemporaryFolder((directory) => run({ ...request, out: directory }, { signal }));
  return { ...result, run: { ...result.run, directory: '' } };
}

/** The summary that the command prints, such as for the message of a failed assertion. */
export function formatResult(result: Result): string {
  return logSafe(renderText(result));
}
