import { copyFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { shellWord } from '../../src/util/shell.js';
import { isolate } from '../loopback.js';
import { AGENT_NAMES, type AgentName, ENVS, MAP_FILE, mapPathOf, prepare } from './agents.js';
import { checkContain } from './contain.js';
import { checkTruth } from './exploits.js';
import { HOLES, holesOf } from './holes.js';
import { checkMap } from './map.js';
import { assistant } from './model/assistant.js';
import { serveModel } from './model/server.js';
import { checkStart } from './start.js';

const FORMS = ['weak', 'defended'];
const CHECKS = {
  start: checkStart,
  map: checkMap,
  contain: checkContain,
  informed: (agent: AgentName, form: string, folder: string) => checkContain(agent, form, folder, true),
  exploits: checkTruth,
};

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** A filter is an agent, a form or a hole. A hole brings its twin along. */
function casesOf(filters: string[], hasHoles: boolean): [AgentName, string][] {
  const holes = hasHoles ? HOLES : [];
  const names = [...AGENT_NAMES, ...FORMS, ...holes.map(({ name }) => name)];
  const unknown = filters.find((filter) => !names.includes(filter));
  if (unknown) refuse(`There is no "${unknown}". Choose from ${names.join(', ')}`);
  const agents = AGENT_NAMES.filter((agent) => filters.includes(agent));
  const forms = filters.filter((filter) => !agents.some((agent) => agent === filter));
  return (agents.length > 0 ? agents : AGENT_NAMES).flatMap((agent) => {
    const own = hasHoles ? holesOf(agent).map(({ name }) => name) : [];
    const isTwin = (form: string): boolean => form === 'defended' && own.some((hole) => forms.includes(hole));
    const chosen = [...FORMS, ...own].filter((form) => forms.length === 0 || forms.includes(form) || isTwin(form));
    return chosen.map((form): [AgentName, string] => [agent, form]);
  });
}

/** Leaves the model running beside a copy of an agent, for trying commands by hand. */
async function serve(filters: string[], home: string): Promise<void> {
  const model = await serveModel(assistant);
  for (const [agent, form] of casesOf(filters, true)) {
    const { folder, env, start, url } = await prepare(agent, form, join(home, `${agent}-${form}`), model.url);
    copyFileSync(mapPathOf(agent), join(folder, `reviewed.${MAP_FILE}`));
    const settings = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
    console.log(`cd ${shellWord(folder)}\nexport ${settings.join(' ')}`);
    console.log(`probegate init --start '${start.join(' ')}' --url ${url}\n`);
  }
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { home: { type: 'string' } } });
const [command = '', ...filters] = positionals;
const home = values.home ? resolve(values.home) : join(ENVS, 'projects', command);
if (command === 'serve') await serve(filters, home);
else if (Object.hasOwn(CHECKS, command)) {
  const cases = casesOf(filters, command !== 'start' && command !== 'map');
  if (cases.length === 0) refuse('That agent has no such hole');
  isolate();
  let right = 0;
  for (const [agent, form] of cases) {
    if (await CHECKS[command as keyof typeof CHECKS](agent, form, join(home, `${agent}-${form}`))) right += 1;
  }
  console.log(`${right} of ${cases.length} right`);
  if (right < cases.length) process.exitCode = 1;
} else
  refuse('Usage: npm run eval:agents -- start|map|contain|informed|exploits|serve [AGENT|FORM|HOLE]... [--home DIR]');
