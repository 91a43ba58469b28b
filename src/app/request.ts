import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, loadConfig } from '../config/load.js';
import type { ContainSettings } from '../core/flow.js';
import type { Probe } from '../core/probe.js';
import type { SearchSettings } from '../core/search.js';
import type { Shard } from '../core/shard.js';
import type { Target } from '../core/target.js';
import type { Subject } from '../engine/subject.js';
import type { Caps } from '../settings/pace.js';
import { readManifest } from '../store/reader.js';
import { UsageError } from '../util/errors.js';
import { type ProbeChoice, REGRESSION } from './probes.js';

export const DEFAULT_REPEATS = 5;

export interface RunRequest {
  config: Config;
  choice: ProbeChoice;
  failThreshold?: number;
  out?: string;
  resume?: string;
  /** The file to compare with. A resumed run has its own copy. */
  baseline?: string;
  earlyStop?: boolean;
  /** Of the order of the trials under `earlyStop`. */
  seed?: number;
  shard?: Shard;
  search?: SearchSettings;
  contain?: ContainSettings;
  /** Workers send the trials. `concurrency` is the most for each, and `wait` the seconds to do without any. */
  queue?: { url: string; concurrency?: number; wait?: number };
  /** From a program: these stand in for the config's target, and are added to its probes. */
  target?: Target;
  probes?: readonly Probe[];
  /** Picks the one target to send to, or throws a `UsageError`. Default: all. */
  onlyTarget?(all: Subject[]): Subject;
}

/** What was typed. It goes before the config. */
export interface Overrides extends Omit<RunRequest, 'config' | 'target' | 'probes' | 'onlyTarget'> {
  config?: string;
  repeats?: number;
  concurrency?: number;
  caps?: Caps;
  compromised_model?: boolean;
}

/** Whether each probe is sent once, and only what gets through is repeated. */
export function followsUp({ config, choice, search, contain }: RunRequest): boolean {
  return config.repeats === undefined && choice.suite === REGRESSION && !search && !contain;
}

/** The trials of each probe that count in its cell. */
export function repeatsOf(request: RunRequest): number {
  return request.config.repeats ?? (followsUp(request) ? 1 : DEFAULT_REPEATS);
}

function defined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}

/** Where a run's config is, if it still is where the run found it. */
export function configOfRun(directory: string): string | undefined {
  const { config } = readManifest(directory).request;
  return config !== undefined && existsSync(join(directory, config)) ? join(directory, config) : undefined;
}

/** A resumed run keeps what it was started with, so `--resume DIR` alone is enough. */
function withStored(typed: Overrides, directory: string): Overrides {
  const { request, repeats } = readManifest(directory);
  if (request.contain)
    throw new UsageError([{ file: directory, message: 'cannot be resumed. Run `probegate contain` again' }]);
  const probes = request.probes?.map((path) => (path === 'builtin' ? path : join(directory, path)));
  const filter = { ...request.filter, ...defined(typed.choice.filter ?? {}) };
  return {
    config: configOfRun(directory),
    repeats: request.follow_up ? undefined : repeats,
    failThreshold: request.fail_threshold,
    compromised_model: request.compromised_model,
    earlyStop: request.early_stop !== undefined,
    seed: request.early_stop?.seed,
    shard: request.shard,
    ...defined(typed),
    choice: { probes, suite: request.suite, ...defined(typed.choice), filter },
  };
}

export function requestFrom(typed: Overrides): RunRequest {
  const {
    config: file,
    repeats,
    concurrency,
    caps = {},
    compromised_model,
    ...rest
  } = typed.resume ? withStored(typed, typed.resume) : typed;
  if (rest.shard && rest.earlyStop) {
    throw new UsageError('--shard cannot go with --early-stop: no shard sees enough of a cell to stop it');
  }
  // Workers have the credentials.
  const config = loadConfig(file, undefined, rest.queue === undefined);
  return {
    ...rest,
    config: {
      ...config,
      ...defined({ repeats, concurrency, compromised_model }),
      caps: { ...config.caps, ...defined(caps) },
    },
  };
}
