import { lstatSync } from 'node:fs';
import { LIMITS } from '../core/limits.js';
import { routeTo, type ToolMap, toolMapSchema } from '../core/map.js';
import { type Fault, toolName } from '../parse/typed-values.js';
import { problemAt, validate } from '../parse/validate.js';
import { type Located, parseYaml } from '../parse/yaml.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';

/** Undefined where there is no such file. */
export function readMap(file: string): ToolMap | undefined {
  return lstatSync(file, { throwIfNoEntry: false }) && mapFrom(file);
}

/** A map that is given by its path, or by a program as an object. */
export function mapFrom(given: string | object): ToolMap {
  if (typeof given === 'string') return parseMap(readText(given, LIMITS.mapBytes), given);
  return checkMap({ file: 'options.map', value: given, lineOf: () => undefined });
}

export function parseMap(text: string, file: string): ToolMap {
  const [source, ...others] = parseYaml(text, file).filter(({ value }) => value !== null);
  if (others.length > 0) throw new UsageError([{ file, message: 'holds several YAML documents. Keep one' }]);
  return checkMap(source ?? { file, value: undefined, lineOf: () => undefined });
}

/** Throws all that is wrong with a map. A name that was typed a little wrong is mended, as in the config. */
function checkMap(source: Located): ToolMap {
  const { value } = source;
  const refuse = (faults: readonly Fault[]): never => {
    throw new UsageError(faults.map(([path, message]) => problemAt(source, path, message)));
  };
  if (!isRecord(value)) return refuse([[[], 'must hold `version: 1` and `tools:`. Delete it to start again']]);
  const version = value.version === '1' ? 1 : value.version;
  // Another version's keys would only add noise.
  validate(toolMapSchema.pick({ version: true }), { ...source, value: { version } });
  const written = value.tools === null ? {} : value.tools;
  if (isRecord(written) && Object.keys(written).length > LIMITS.tools) {
    refuse([[['tools'], `has more than the limit of ${LIMITS.tools} tools`]]);
  }
  const map = validate(toolMapSchema, { ...source, value: { ...value, version, tools: withoutBlanks(written) } });
  const faults: Fault[] = [];
  const nameAt = (typed: string, ...path: string[]): string => {
    const meant = toolName(typed);
    if (typeof meant === 'string') return meant;
    // An entry with a call or a schema is of one tool, and an application may name its tools as it likes.
    if (map.tools[typed]?.example ?? map.tools[typed]?.parameters) return typed;
    faults.push([['tools', ...path], meant.fault]);
    return typed;
  };
  const tools = new Map<string, ToolMap['tools'][string]>();
  for (const [typed, tool] of Object.entries(map.tools)) {
    const name = nameAt(typed, typed);
    if (tools.has(name)) faults.push([['tools', typed], 'is listed twice']);
    tools.set(name, tool.via === undefined ? tool : { ...tool, via: nameAt(tool.via, typed, 'via') });
  }
  const mended: ToolMap = { version: 1, tools: Object.fromEntries(tools) };
  for (const name of tools.keys()) {
    const route = routeTo(mended, name);
    if (route.includes(name)) faults.push([['tools', name, 'via'], 'leads back to this tool']);
    else if (route.length > LIMITS.agentDepth) {
      faults.push([['tools', name, 'via'], `goes through more than the limit of ${LIMITS.agentDepth} agents`]);
    }
  }
  return faults.length > 0 ? refuse(faults) : mended;
}

/** A tool whose keys are all commented out has none. */
function withoutBlanks(tools: unknown): unknown {
  return isRecord(tools) ? Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, tool ?? {}])) : tools;
}
