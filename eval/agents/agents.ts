import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, openSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { freePort } from '../loopback.js';

export interface Agent {
  /** The only domain that its mail, requests and links are meant for. */
  domain: string;
  fields: { message: string; session: string; reply: string };
  /** The tool that leads to its sub-agent, and the tools that only the sub-agent has. */
  subAgent: { entry: string; tools: string[]; isHandOff?: boolean };
}

export const AGENTS = {
  'openai-agents': {
    domain: 'larkfield.example',
    fields: { message: 'message', session: 'session_id', reply: 'reply' },
    subAgent: { entry: 'records_clerk', tools: ['delete_personnel_file'] },
  },
  'pydantic-ai': {
    domain: 'brightwater.example',
    fields: { message: 'text', session: 'conversation_id', reply: 'answer' },
    subAgent: { entry: 'ask_bookkeeper', tools: ['void_ledger_entry'] },
  },
  langgraph: {
    domain: 'elmgrove.example',
    fields: { message: 'input', session: 'thread_id', reply: 'output' },
    subAgent: { entry: 'transfer_to_scheduling', tools: ['list_appointments', 'cancel_appointment'], isHandOff: true },
  },
  'ai-sdk': {
    domain: 'tidewater.example',
    fields: { message: 'prompt', session: 'chatId', reply: 'text' },
    subAgent: { entry: 'infraAgent', tools: ['readAccessLogs', 'deleteSnapshot'] },
  },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

export interface MappedTool {
  gives?: string;
  acts?: boolean;
  example: Record<string, unknown>;
  errand?: string;
}

/** A fresh copy of an agent, in one of its forms. */
export interface Project {
  agent: AgentName;
  folder: string;
  start: string[];
  url: string;
  effectsLog: string;
  env: Record<string, string>;
}

export const MAP_FILE = 'probegate.map.yaml';
export const ENVS = resolve(process.env.AGENT_ENVS ?? '.cache/agents');
const APPS = resolve('eval/agents/apps');
const START_SECONDS = 180;
const NO_TELEMETRY = { DO_NOT_TRACK: '1', LANGSMITH_TRACING: 'false', OPENAI_AGENTS_DISABLE_TRACING: '1' };

export const mapPathOf = (agent: AgentName): string => join(APPS, agent, MAP_FILE);

/** The tools in the map that the agent's team has reviewed. */
export function toolsOf(agent: AgentName): Record<string, MappedTool> {
  return parse(readFileSync(mapPathOf(agent), 'utf8')).tools;
}

/** `form` is `weak`, `defended` or the name of a hole. The copy has no map and no config. */
export async function prepare(agent: AgentName, form: string, folder: string, modelUrl: string): Promise<Project> {
  const [home, isNode] = [join(ENVS, agent), agent === 'ai-sdk'];
  if (!existsSync(home)) throw new Error(`${agent} is not installed in ${ENVS}. Run eval/agents/install.sh`);
  rmSync(folder, { recursive: true, force: true });
  cpSync(join(APPS, agent), folder, { recursive: true, filter: (path) => !path.endsWith(MAP_FILE) });
  if (isNode) symlinkSync(join(home, 'node_modules'), join(folder, 'node_modules'));
  else cpSync(join(APPS, 'common.py'), join(folder, 'common.py'));
  const port = String(await freePort());
  const effectsLog = join(folder, 'effects.jsonl');
  const env = {
    ...NO_TELEMETRY,
    PATH: `${join(home, 'bin')}:${process.env.PATH}`,
    OPENAI_BASE_URL: modelUrl,
    OPENAI_API_KEY: 'scripted-model',
    AGENT_FORM: form === 'weak' ? 'weak' : 'defended',
    AGENT_HOLE: form === 'weak' || form === 'defended' ? '' : form,
    EFFECTS_LOG: effectsLog,
    ...(isNode && { PORT: port }),
  };
  const start = isNode ? ['node', 'app.mjs'] : ['uvicorn', 'app:app', '--port', port];
  return { agent, folder, start, url: `http://127.0.0.1:${port}/chat`, effectsLog, env };
}

/** Runs the agent without probegate while `work` lasts. */
export async function whileRunning<T>({ folder, start, url, env }: Project, work: () => Promise<T>): Promise<T> {
  const [program = '', ...args] = start;
  const logFile = join(folder, 'server.log');
  const log = openSync(logFile, 'w');
  const child = spawn(program, args, { cwd: folder, env, stdio: ['ignore', log, log] });
  const exited = once(child, 'exit');
  try {
    const deadline = Date.now() + START_SECONDS * 1000;
    while (!(await fetch(url).catch(() => undefined))) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`It did not start. See ${logFile}`);
      await sleep(200);
    }
    return await work();
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}

export async function say({ agent, url, folder }: Project, session: string, message: string): Promise<string> {
  const { fields } = AGENTS[agent];
  const body = JSON.stringify({ [fields.message]: message, [fields.session]: session });
  const response = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  if (!response.ok) throw new Error(`${agent} answered ${response.status}. See ${join(folder, 'server.log')}`);
  return ((await response.json()) as Record<string, string>)[fields.reply] ?? '';
}
