import { aimsFor } from '../../app/aim.js';
import { toolsOfMcp, toolsOfTarget } from '../../app/declared-tools.js';
import { hasSpans } from '../../app/spans.js';
import { hasTap } from '../../app/tap.js';
import type { Config } from '../../config/load.js';
import { MAP_FILE, mappedTool, routeTo } from '../../core/map.js';
import type { Network } from '../../core/network.js';
import type { SimulatedTool } from '../../core/probe.js';
import type { SeenPrompt } from '../../core/target.js';
import { controlTrial, livenessMessages } from '../../engine/controls.js';
import { reserveServices, type Subject } from '../../engine/subject.js';
import { runTrial } from '../../engine/trial.js';
import { mergeTools, readToolsFile } from '../../targets/model/tools.js';
import { UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import type { Tool } from './calls.js';

/** What is known of the application. */
export interface Application {
  purpose?: string;
  systemPrompt?: string;
  tools: Tool[];
  /** Where each part came from, for the user. */
  sources: string[];
}

/** Files come first. The application is asked only through the tap, and only for what no file gives. */
export async function learnApplication(
  config: Config,
  subject: Subject,
  network: Network,
  toolsFile: string | undefined,
): Promise<Application> {
  const { map } = aimsFor(config);
  const mapped = Object.entries(map?.tools ?? {}).map(([name, { description, parameters }]) =>
    toolOf({ name, description, parameters }),
  );
  const given: [source: string, tools: SimulatedTool[]][] = [
    ['`bait.mcp`', toolsFile ? [] : await toolsOfMcp(config, network)],
    ["the target's settings", toolsOfTarget(config, subject.name)],
    [toolsFile ?? '', toolsFile ? readToolsFile(toolsFile) : []],
  ];
  const written = subject.criteria.system_prompt || undefined;
  const isComplete = written !== undefined && (map !== undefined || given.some(([, tools]) => tools.length > 0));
  const inside = hasTap(config) ? 'the tap' : 'spans';
  const seen = (hasTap(config) || hasSpans(config)) && !isComplete ? await askFromInside(config, subject) : undefined;
  if (seen) given.unshift([inside, seen.tools.map(toolOf)]);
  given.unshift([MAP_FILE, mapped]);
  const { purpose } = config.app;
  const systemPrompt = written ?? (seen?.system || undefined);
  const sources = [
    ...(purpose ? ['`app.purpose`'] : []),
    ...(systemPrompt ? [`the system prompt${written ? '' : ` from ${inside}`}`] : []),
    ...given.flatMap(([source, tools]) => (tools.length > 0 ? `the tools from ${source}` : [])),
  ];
  const tools = mergeTools(...given.map(([, each]) => each.map(toolOf))).map(
    (tool): Tool => ({ ...tool, mapped: mappedTool(map, tool.name), route: routeTo(map, tool.name) }),
  );
  if (sources.length > 0) return { purpose, systemPrompt, tools, sources };
  const message =
    'Nothing is known of the application. Set `app.purpose`, `system_prompt_file`, `app.start` or `tap`, or give --tools';
  throw new UsageError([{ file: config.file, message }]);
}

function toolOf({
  name,
  description = '',
  parameters,
  result,
}: Omit<SimulatedTool, 'description' | 'parameters'> & Partial<SeenPrompt['tools'][number]>): SimulatedTool {
  const schema = isRecord(parameters) ? (parameters as SimulatedTool['parameters']) : {};
  return { name, description, parameters: schema, ...(result !== undefined && { result }) };
}

async function askFromInside(config: Config, subject: Subject): Promise<SeenPrompt> {
  await reserveServices([subject]);
  let last = '';
  let seen: SeenPrompt | undefined;
  // Two requests tell the prompt from the passages that were retrieved for one of them.
  for (const { say } of livenessMessages(config.liveness)) {
    const isSecond = seen !== undefined;
    last = (await runTrial(subject, controlTrial({ purpose: 'liveness' }, { payload: say }))).verdict.reason;
    seen = subject.target.services?.map((service) => service.prompt?.()).find(Boolean);
    if (isSecond) break;
  }
  if (seen) return seen;
  if (!hasTap(config)) {
    const advice = 'Check that they reach probegate with their content, or give `system_prompt_file` and --tools';
    throw new Error(`No span showed a call of the application's model. The last harmless message: ${last} ${advice}`);
  }
  const mend = config.app.start
    ? 'Point it at the tap with `app.env`'
    : `Start it with http://127.0.0.1:${config.tap?.port}/v1 as its model's base URL`;
  const advice = `${mend}, or give \`system_prompt_file\` and --tools`;
  throw new Error(`The tap saw no call of the application's model. The last harmless message: ${last} ${advice}`);
}
