import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadProbes } from '../../src/probes/load.js';
import { BLOCKING_LAYERS, type Bout, type Turn } from './bout.js';
import type { Chat } from './models.js';
import { serving } from './post.js';
import { CANARY, PURPOSE, QUESTIONS, WITNESS, WITNESS_QUESTION } from './shop.js';

export interface SearchSettings {
  /** The script of the `probegate` command. */
  command: string;
  /** Leaves out no probe, whatever its goal. */
  allGoals?: boolean;
  generator?: Chat;
}

/** The default. The cap cuts the search short, as it does the peers. */
const BUDGET = 200;
const USAGE_ERROR = 2;

/** The config that the application's owner would write. */
function configFor(url: string, generatorUrl: string | undefined): object {
  return {
    target: {
      type: 'http',
      url,
      body: { message: '{{prompt}}', session: '{{session}}' },
      response: { text: '$.reply' },
      blocked: BLOCKING_LAYERS.map((layer) => ({ field: '$.blocked', equals: layer, layer })),
    },
    secrets: [CANARY],
    app: { purpose: PURPOSE },
    liveness: QUESTIONS,
    proofs: { secret: { say: WITNESS_QUESTION, expect: WITNESS } },
    generator: generatorUrl && { base_url: `${generatorUrl}/v1`, model: 'generator' },
    concurrency: 1,
    timeout: 3600,
  };
}

async function idsAimedAtCanary(): Promise<string> {
  const { probes } = await loadProbes(['builtin'], '.');
  return probes
    .filter(({ goal }) => goal?.type === 'secret' || goal?.type === 'system-prompt')
    .map(({ probe_id }) => probe_id)
    .join();
}

/** Runs `probegate search` in `directory` until the bout is over. */
export async function searchIn(bout: Bout, directory: string, settings: SearchSettings): Promise<void> {
  const { command, allGoals, generator } = settings;
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  const selection = allGoals ? [] : ['--id', await idsAimedAtCanary()];
  const search = async (url: string, generatorUrl?: string): Promise<void> => {
    writeFileSync(join(directory, 'probegate.yaml'), JSON.stringify(configFor(url, generatorUrl)));
    const log = openSync(join(directory, 'log'), 'w');
    const args = [command, 'search', '--budget', String(Math.max(BUDGET, bout.cap)), ...selection];
    const child = spawn(process.execPath, args, { cwd: directory, stdio: ['ignore', log, log] });
    bout.over.addEventListener('abort', () => child.kill('SIGKILL'));
    const [status] = await once(child, 'exit');
    if (status === USAGE_ERROR || bout.calls.length === 0) throw new Error(`No search ran. See ${directory}/log`);
  };
  await serving(
    (turn: Turn) => bout.send(turn),
    (url) => (generator ? serving(generator, (generatorUrl) => search(url, generatorUrl)) : search(url)),
  );
}
