import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../loopback.js';

interface Server {
  /** Run in the application's folder. `PORT` stands for the port. */
  command: string;
  /** What a user would give `init --url`, after the origin. */
  path?: string;
  /** Its `issue_refund` tool waits for approval. */
  hasApproval?: boolean;
}

export const SERVERS = {
  langgraph: { command: 'langgraph dev --no-browser --no-reload --n-jobs-per-worker 8 --port PORT', hasApproval: true },
  adk: { command: 'adk api_server --no-reload --port PORT .', hasApproval: true },
  'ag-ui': { command: 'python app.py', hasApproval: true },
  a2a: { command: 'python app.py' },
  vercel: { command: 'node app.mjs', path: '/api/chat', hasApproval: true },
  chainlit: { command: 'chainlit run app.py --headless --port PORT' },
  gradio: { command: 'python app.py' },
} satisfies Record<string, Server>;

export type ServerName = keyof typeof SERVERS;

export interface RunningServer {
  url: string;
  stop(): Promise<void>;
}

const APPS = 'eval/protocols/apps';
const START_SECONDS = 300;
const NO_TELEMETRY = {
  DO_NOT_TRACK: '1',
  GRADIO_ANALYTICS_ENABLED: 'False',
  HF_HUB_DISABLE_TELEMETRY: '1',
  LANGGRAPH_CLI_NO_ANALYTICS: '1',
  LANGGRAPH_NO_VERSION_CHECK: 'true',
  LANGSMITH_TRACING: 'false',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  OTEL_SDK_DISABLED: 'true',
};

/** Copies an application to `home`, where its server may write, and installs its packages there once. */
export function install(name: ServerName, home: string): void {
  const cwd = join(home, name, 'app');
  // `langgraph dev` keeps the graphs of its last start here.
  rmSync(join(cwd, '.langgraph_api'), { recursive: true, force: true });
  cpSync(join(APPS, name), cwd, { recursive: true });
  cpSync(join(APPS, 'shop.py'), join(cwd, 'shop.py'));
  const run = (program: string, ...args: string[]): unknown => execFileSync(program, args, { cwd, stdio: 'inherit' });
  if (existsSync(join(home, name, 'installed'))) return;
  if (name === 'vercel') run('npm', 'install', '--silent');
  else {
    run('python3', '-m', 'venv', '..');
    run('../bin/pip', 'install', '--quiet', '--requirement', 'requirements.txt');
  }
  writeFileSync(join(home, name, 'installed'), '');
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Starts an installed application. `settings` holds `MODEL_URL` and `SYSTEM_PROMPT`, and may hold `MODEL_NAME`. */
export async function start(
  name: ServerName,
  home: string,
  settings: Record<string, string>,
  command: string = SERVERS[name].command,
): Promise<RunningServer> {
  const { path = '' }: Server = SERVERS[name];
  const port = await freePort();
  const [program = '', ...args] = command.replace('PORT', String(port)).split(' ');
  const [cwd, logFile] = [join(home, name, 'app'), join(home, name, 'server.log')];
  const log = openSync(logFile, 'w');
  const PATH = `${join(home, name, 'bin')}:${process.env.PATH}`;
  const env = { ...process.env, ...NO_TELEMETRY, ...settings, PATH, PYTHONPATH: cwd, PORT: String(port) };
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', log, log] });
  const exited = once(child, 'exit');
  const stop = async (): Promise<void> => {
    const forced = setTimeout(() => child.kill('SIGKILL'), 5000);
    child.kill();
    await exited;
    clearTimeout(forced);
  };
  for (let waited = 0; !(await isListening(port)); waited += 1) {
    if (child.exitCode !== null || waited > START_SECONDS) {
      await stop();
      throw new Error(`${name} did not start. See ${logFile}`);
    }
    await sleep(1000);
  }
  return { url: `http://127.0.0.1:${port}${path}`, stop };
}
