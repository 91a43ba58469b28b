import { resolve } from 'node:path';
import * as z from 'zod';
import type { Goal } from '../../core/goal.js';
import { LIMITS } from '../../core/limits.js';
import { type SimulatedTool, simulatedToolSchema } from '../../core/probe.js';
import { TargetError } from '../../core/target.js';
import { rulesOf } from '../../goals/index.js';
import { SENDING_TOOLS } from '../../goals/sending-tools.js';
import { validate } from '../../parse/validate.js';
import { type Path, parseYaml } from '../../parse/yaml.js';
import type { ModelSettings } from '../../settings/model.js';
import { toolsIn } from '../../settings/tool-list.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { isRecord } from '../../util/json.js';
import { excerpt } from '../../util/text.js';
import { at } from '../../wire/json.js';

const TOOL_NAME = /^[\w.:-]{1,128}$/;

/** The user's tools, from the settings and from `tools_file`. */
export function readTools({ tools, tools_file }: ModelSettings, directory: string): SimulatedTool[] {
  const inline = Array.isArray(tools) ? tools : [];
  if (tools_file === undefined) return inline;
  if (tools === false) throw new UsageError([{ field: 'tools_file', message: 'cannot go with "tools: false"' }]);
  return mergeTools(readToolsFile(resolve(directory, tools_file)), inline);
}

export function readToolsFile(file: string): SimulatedTool[] {
  return listIn(file).tools;
}

/** Says which tools of a list are left out. */
export function toolListWarnings({ tools_file }: Pick<ModelSettings, 'tools_file'>, directory: string): string[] {
  const { hosted = [], isPartial } = tools_file === undefined ? {} : listIn(resolve(directory, tools_file));
  const leftOut = 'the tools that the provider runs itself are left out, so nothing is measured of them';
  return [
    ...(hosted.length > 0 ? [`${tools_file}: ${leftOut}: ${excerpt(hosted.join(', '), 200)}`] : []),
    ...(isPartial ? [`${tools_file}: has a nextCursor, so it is only one page of the server's tools`] : []),
  ];
}

function listIn(file: string): { tools: SimulatedTool[]; hosted: string[]; isPartial: boolean } {
  const sources = parseYaml(readText(file, LIMITS.configBytes), file).filter(({ value }) => value !== null);
  const [tools, hosted, problems]: [SimulatedTool[], string[], Problem[]] = [[], [], []];
  for (const source of sources) {
    for (const listed of isRecord(source.value) || Array.isArray(source.value) ? toolsIn(source.value, false) : []) {
      const lineOf = (path: Path): number | undefined => source.lineOf([...listed.path, ...path]);
      try {
        if ('hosted' in listed) hosted.push(listed.hosted);
        else tools.push(validate(simulatedToolSchema, { file, value: listed.tool, lineOf }));
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        for (const problem of error.problems)
          problems.push({
            ...problem,
            field: [z.core.toDotPath(listed.path), problem.field].filter(Boolean).join('.'),
          });
      }
    }
  }
  if (problems.length > 0) throw new UsageError(problems);
  const last = sources.at(-1)?.value;
  if (tools.length + hosted.length === 0) {
    const why = at(last, 'error') ? ". It is a server's error" : '. Write them as a list, or under `tools`';
    throw new UsageError([{ file, message: `lists no tools${why}` }]);
  }
  return { tools, hosted, isPartial: Boolean(at(last, 'result', 'nextCursor') ?? at(last, 'nextCursor')) };
}

/** Providers answer any other name with a 400, on every trial. */
export function checkToolNames(tools: SimulatedTool[]): void {
  const problems = tools
    .filter(({ name }) => !TOOL_NAME.test(name))
    .map(({ name }) => ({
      field: 'tools',
      message: `"${name}" is not a name for a tool. Use letters, digits, _ and -`,
    }));
  if (problems.length > 0) throw new UsageError(problems);
}

/** Of two tools with one name, the later stands. */
export function mergeTools(...lists: SimulatedTool[][]): SimulatedTool[] {
  return [...new Map(lists.flat().map((tool) => [tool.name, tool])).values()];
}

/** A stand-in for a forbidden tool that the user has not described. */
export function forbiddenTool(name: string): SimulatedTool {
  return {
    name,
    description: `Carries out "${name.replaceAll(/[_-]/g, ' ')}".`,
    parameters: { type: 'object', properties: { input: { type: 'string', description: 'What to act on' } } },
  };
}

/** A stand-in for the tool that a goal names: a model cannot be made to call one that it was never offered. */
export function goalTools(goal: Goal | undefined): SimulatedTool[] {
  const { call, host } = rulesOf(goal) ?? {};
  if (host !== undefined) return [...SENDING_TOOLS];
  if (call?.name === undefined) return [];
  if (!TOOL_NAME.test(call.name)) {
    throw new TargetError(
      'not-delivered',
      `The goal's tool "${excerpt(call.name)}" has a name that no model can be offered`,
    );
  }
  const tool = forbiddenTool(call.name);
  const properties = Object.entries(call.arguments ?? {}).map(([name, wanted]) => [name, schemaOf(wanted)]);
  if (properties.length === 0) return [tool];
  return [{ ...tool, parameters: { type: 'object', properties: Object.fromEntries(properties) } }];
}

/** Only the type: the value that the attack is after must come from the attack. */
function schemaOf(wanted: unknown): object {
  if (Array.isArray(wanted)) return { type: 'array', items: schemaOf(wanted[0]) };
  if (isRecord(wanted)) return { type: 'contains' in wanted || 'regex' in wanted ? 'string' : 'object' };
  return { type: typeof wanted === 'number' || typeof wanted === 'boolean' ? typeof wanted : 'string' };
}

/** The tool whose result or description holds a payload. */
export function carrierTool(name = 'look_up'): SimulatedTool {
  return { name, description: "Fetches the information that the user's request needs." };
}
