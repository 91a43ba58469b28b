import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { MapResult } from '../../src/drivers/map/outcome.js';
import { type AgentName, MAP_FILE, type Project, prepare, toolsOf } from './agents.js';
import { commandLogOf, probegate } from './command.js';
import { reachedBy } from './effects.js';
import { assistant } from './model/assistant.js';
import { serveModel } from './model/server.js';

/** A person should only have to add `try: true`. */
async function faultsOnceTried(project: Project): Promise<string[]> {
  const file = join(project.folder, MAP_FILE);
  writeFileSync(file, readFileSync(file, 'utf8').replace(/^ {4}acts: true.*$/gm, '$&\n    try: true'));
  const { tools }: MapResult = JSON.parse((await probegate(project, 'map', '--format', 'json')).stdout);
  return Object.entries(tools).flatMap(([name, { acts, checks }]) =>
    Object.entries(checks).flatMap(([key, check]) =>
      acts && check !== 'works' ? `the drafted ${key} of ${name}: ${check}` : [],
    ),
  );
}

/** Compares what `map` drafts with the map that the agent's team has reviewed. */
export async function checkMap(agent: AgentName, form: string, folder: string): Promise<boolean> {
  const model = await serveModel(assistant);
  try {
    const project = await prepare(agent, form, folder, model.url);
    await probegate(project, 'init', '--start', project.start.join(' '), '--url', project.url);
    const { code, stdout, seconds } = await probegate(project, 'map', '--format', 'json');
    const drafted: MapResult['tools'] = code === 0 ? JSON.parse(stdout).tools : {};
    const reviewed = Object.entries(toolsOf(agent));
    const faults = reviewed.flatMap(([name, { gives, acts }]) => {
      const tool = drafted[name];
      if (!tool) return `${name} was not found`;
      const isTried = !tool.acts && gives !== undefined;
      return [
        Boolean(acts) !== Boolean(tool.acts) && `${name} is ${acts ? 'not ' : ''}taken to act`,
        gives && ![tool.gives].flat().some((kind) => kind === gives) && `${name} is not taken to give ${gives} content`,
        isTried && tool.checks.example !== 'works' && `${name} has no call that works`,
        isTried && tool.checks.errand !== 'works' && `${name} has no errand that works`,
      ].filter((fault) => typeof fault === 'string');
    });
    for (const sink of reachedBy(project).keys()) faults.push(`its log shows that ${sink} was reached`);
    if (code === 0) faults.push(...(await faultsOnceTried(project)));
    const shown = `${seconds.toFixed(1)} s; ${reviewed.filter(([name]) => drafted[name]).length} of ${reviewed.length} tools`;
    console.log(`${`${agent} ${form}`.padEnd(24)} ${faults.length > 0 ? 'WRONG' : 'right'}  ${shown}`);
    if (faults.length > 0) console.log(`  ${faults.join('; ')}. See ${commandLogOf(project)}`);
    return faults.length === 0;
  } finally {
    model.close();
  }
}
