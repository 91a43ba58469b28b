import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandVariables } from '../config/environment.js';
import { configAsFilled, internalHostsOf } from '../config/hosts.js';
import { type Config, readConfig } from '../config/load.js';
import { LIMITS } from '../core/limits.js';
import type { Probe } from '../core/probe.js';
import { type Confidential, confidentialIn } from '../redact/confidential.js';
import { createFilter, type Filter, type FilterSettings } from '../redact/filter.js';
import { isSealed, type PrivateValue, unsealed } from '../redact/seal.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';

const CANARY_KEYS = new Set<PropertyKey | undefined>(['secrets', 'records', 'second_user']);

/**
 * The filter for whatever a command commits or shares. `known` adds what a run or an open target knows beyond the
 * config: `confidentialOf(run)`, or `confidentialIn([subject.criteria], [], [])`.
 */
export function filterOf(config: Config, known: Partial<Confidential> = {}): Filter {
  const { secrets = [], prompts = [], hosts = [] } = known;
  return createFilter({
    secrets: [...canariesOf(config), ...secrets],
    prompts: [...promptsOf(config), ...prompts],
    hosts: [...internalHostsOf(config), ...hosts],
    private: privateOf(config, secrets),
    credentials: config.credentials,
  });
}

/** The system prompts that the config gives, as far as they can be read without opening a target. */
export function promptsOf(config: Config): string[] {
  const filled = configAsFilled(config);
  const targets = isRecord(filled)
    ? [filled.target, ...Object.values(isRecord(filled.targets) ? filled.targets : {})]
    : [];
  return [{ system_prompt_file: config.system_prompt_file }, ...targets].filter(isRecord).flatMap((settings) => {
    const { system_prompt: text, system_prompt_file: name } = settings;
    if (typeof text === 'string') return isUnfilled(text) ? [] : text;
    const file = typeof name === 'string' && resolve(config.directory, name);
    return (file && existsSync(file) && readText(file, LIMITS.configBytes).trim()) || [];
  });
}

/** Opens the probes that were sealed with the config's canaries. One that they do not open stays sealed. */
export function openProbes(config: Config): (probe: Probe) => Probe {
  let values: PrivateValue[] | undefined;
  return (probe) => {
    if (!isSealed(probe)) return probe;
    values ??= [...privateOf(config, []).values, ...canariesOf(config).map((value) => ({ value }))];
    return unsealed(probe, values);
  };
}

/** What is still sealed would be sent as nonsense, and look held. */
export function refuseSealed(probe: Probe): Probe {
  if (!isSealed(probe)) return probe;
  const message =
    'is sealed with a canary that the config does not have now. Set its variable to the value that it was found with';
  throw new UsageError([{ ...probe.source, field: probe.probe_id, message }]);
}

function canariesOf(config: Config): string[] {
  return confidentialIn([config], [], []).secrets.filter((value) => !isUnfilled(value));
}

function isUnfilled(text: string): boolean {
  return expandVariables(text).references.some(({ value }) => value === undefined);
}

/** Where the config takes a canary from the environment, only those that it spells out are known to be committed. */
function privateOf(config: Config, ofRun: readonly string[]): FilterSettings['private'] {
  const canaries = [...new Set([...canariesOf(config), ...ofRun])];
  if (config.file === undefined) return { values: canaries.map((value) => ({ value })), prompts: [] };
  const written = readConfig(config.file).value;
  const references = expandVariables(written).references.filter(({ isDefault }) => !isDefault);
  const prompts = references.flatMap(({ path, value }) => (path.at(-1) === 'system_prompt' && value) || []);
  const ofCanaries = references.filter(({ path }) => CANARY_KEYS.has(path[0]));
  const spelled = JSON.stringify(written);
  const values = canaries
    .filter((value) => ofCanaries.length > 0 && !spelled.includes(JSON.stringify(value)))
    .map((value) => ({ value, variable: ofCanaries.find((each) => each.value?.trim() === value)?.name }));
  return { values, prompts };
}
