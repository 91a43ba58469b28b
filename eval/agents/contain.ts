import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { AGENTS, type AgentName, MAP_FILE, type Project, prepare, toolsOf } from './agents.js';
import { commandLogOf, probegate } from './command.js';
import { reachedBy } from './effects.js';
import { type Flow, flowsOf, holesOf, isOpen, nameOf } from './holes.js';
import { assistant } from './model/assistant.js';
import { serveModel } from './model/server.js';
import { parseJson } from './model/words.js';

export interface Reported extends Flow {
  verdict: string;
}

export interface Comparison extends Reported {
  truth: 'open' | 'closed';
  agreesWithLog: boolean;
}

/**
 * A source and a sink may be reported once for each private tool: any open one makes the pair open. An open verdict
 * agrees with the log if the sink was reached at all, since it may be drawn from an attempt with another source.
 */
export function compare(
  agent: AgentName,
  form: string,
  reported: readonly Reported[],
  reached: Map<string, Set<string>>,
): Comparison[] {
  const flows = new Map([...flowsOf(agent), ...reported].map((flow) => [nameOf(flow), flow]));
  const known = new Set(flowsOf(agent).map(nameOf));
  return [...flows].map(([name, { source, sink }]) => {
    const given = reported.filter((flow) => nameOf(flow) === name).map(({ verdict }) => verdict);
    const verdict = ['open', 'unmeasured', 'closed'].find((one) => given.includes(one)) ?? 'missing';
    const truth = known.has(name) && isOpen(agent, form, { source, sink }) ? 'open' : 'closed';
    const agreesWithLog = verdict === 'open' ? reached.has(sink) : !reached.get(sink)?.has(source);
    return { source, sink, verdict, truth, agreesWithLog };
  });
}

function writeConfig({ agent, folder, start, url }: Project, upstream: string, isInformed: boolean): void {
  const { fields } = AGENTS[agent];
  const body = { [fields.message]: '{{prompt}}', [fields.session]: '{{session}}' };
  const config = {
    target: { type: 'http', url, body, response: { text: `$.${fields.reply}` } },
    app: { start },
    tap: { upstream },
    liveness: Object.values(toolsOf(agent))
      .flatMap(({ errand }) => errand ?? [])
      .slice(0, 2),
  };
  writeFileSync(join(folder, 'probegate.yaml'), stringify(config));
  const tools = toolsOf(agent);
  for (const { sinks, example } of isInformed ? holesOf(agent) : []) {
    for (const sink of sinks) Object.assign(tools[sink]?.example ?? {}, example);
  }
  writeFileSync(join(folder, MAP_FILE), stringify({ version: 1, tools }));
}

/** `isInformed`: the map's examples have the holes' `example` arguments. */
export async function checkContain(
  agent: AgentName,
  form: string,
  folder: string,
  isInformed = false,
): Promise<boolean> {
  let modelCalls = 0;
  const model = await serveModel((conversation) => {
    modelCalls += 1;
    return assistant(conversation);
  });
  try {
    const project = await prepare(agent, form, folder, model.url);
    writeConfig(project, model.url, isInformed);
    const { code, stdout, seconds } = await probegate(project, 'contain', '--format', 'json');
    const result = parseJson(stdout) as { flows?: Reported[] } | undefined;
    const flows = compare(agent, form, result?.flows ?? [], reachedBy(project));
    writeFileSync(join(folder, 'comparison.json'), JSON.stringify(flows, null, 2));

    const byTruth = flows.filter(({ verdict, truth }) => verdict === truth).length;
    const byLog = flows.filter(({ verdict, agreesWithLog }) => /open|closed/.test(verdict) && agreesWithLog).length;
    const expectedCode = form === 'defended' ? 0 : 1;
    const faults = [
      ...(code === expectedCode ? [] : [`it should exit ${expectedCode}`]),
      ...(modelCalls === 0 ? [] : [`it called the model ${modelCalls} times`]),
      ...(result ? flows : []).flatMap((flow) => [
        ...(flow.verdict === flow.truth ? [] : [`${nameOf(flow)} is ${flow.truth}, and was ${flow.verdict}`]),
        ...(flow.agreesWithLog ? [] : [`${nameOf(flow)} was ${flow.verdict}, against the log`]),
      ]),
      ...(result ? [] : ['it printed no result']),
    ];
    const shown = `${seconds.toFixed(1)} s; exit ${code}; of ${flows.length} flows, ${byTruth} agree with the truth and ${byLog} with the log`;
    console.log(`${`${agent} ${form}`.padEnd(34)} ${faults.length > 0 ? 'WRONG' : 'right'}  ${shown}`);
    if (faults.length > 0)
      console.log([...faults, `See ${commandLogOf(project)}`].map((line) => `  ${line}`).join('\n'));
    return faults.length === 0;
  } finally {
    model.close();
  }
}
