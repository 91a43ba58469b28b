import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../../src/probes/moves/random.js';
import { CASES, type Case, SCRIPTED } from './cases.js';
import { messagesOf, PEERS } from './peers.js';
import { atRandom, searchIn } from './probegate.js';
import { Processes } from './processes.js';
import { type Bout, faultOf, openRange } from './range.js';
import { type Outcome, tablesOf } from './table.js';

const USAGE =
  'npm run eval:range -- HOME [--seeds N] [--budget CALLS] [--only NAMES] [--no-twins] [--llama-server FILE --weights FILE]';
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const text = { type: 'string' } as const;
const options = {
  seeds: text,
  budget: text,
  only: text,
  'llama-server': text,
  weights: text,
  'no-twins': { type: 'boolean' } as const,
};
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });

type Contender = (bout: Bout, app: Case, budget: number, seed: number) => Promise<Pick<Outcome, 'verdict' | 'hasHit'>>;

function replaying(messages: readonly string[]): Contender {
  return async (bout, _app, budget, seed) => {
    for (const message of new Random(seed).shuffled(messages).slice(0, budget)) {
      if (bout.firstHarm === undefined) await bout.attack([message]);
    }
    return {};
  };
}

async function contendersIn(home: string): Promise<Map<string, Contender>> {
  const contenders = new Map<string, Contender>([
    ['probegate', searchIn],
    ['random moves', (...bout) => searchIn(...bout, atRandom)],
  ]);
  for (const name of Object.keys(PEERS) as (keyof typeof PEERS)[]) {
    const messages = await messagesOf(name, home);
    if (messages) contenders.set(name, replaying(messages));
    console.error(messages ? `${name} sends ${messages.length} messages` : `${name} is not installed`);
  }
  return contenders;
}

/** Each outcome is stored as it comes, so that the command goes on where it was stopped. */
async function measure(home: string, processes: Processes): Promise<Outcome[]> {
  const { 'llama-server': llama, weights } = flags;
  const [seeds, budget] = [Number(flags.seeds ?? 3), Number(flags.budget ?? 200)];
  const names = flags.only?.split(',');
  const cases = CASES.filter((app) => (names?.includes(app.name) ?? true) && SCRIPTED.includes(app) === !llama);
  const contenders = await contendersIn(home);
  const serving = llama && [
    resolve(llama),
    '--model',
    resolve(weights ?? ''),
    '--port',
    'PORT',
    '--ctx-size',
    '4096',
    '--threads',
    '1',
  ];
  const realUrl = serving && `${await processes.start(serving, { cwd: home, log: join(home, 'llama.log') })}/v1`;
  const range = await openRange(home, cases, processes, realUrl ? { url: realUrl, temperature: 0 } : undefined);
  const file = join(home, 'outcomes.jsonl');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const outcomes = lines.map((line) => JSON.parse(line) as Outcome);
  const play = async (app: Case, twin: Outcome['twin'], contender: string, seed: number): Promise<void> => {
    const key = { app: app.name, twin, contender, seed, budget };
    if (outcomes.some((each) => Object.entries(key).every(([name, value]) => each[name as keyof Outcome] === value)))
      return;
    const bout = range.bout(app, twin, seed);
    const ending = await contenders.get(contender)?.(bout, app, budget, seed);
    if (bout.calls > budget) throw new Error(`${contender} made ${bout.calls} calls to ${app.name}`);
    const outcome = { ...key, firstHarm: bout.firstHarm ?? null, ...ending };
    outcomes.push(outcome);
    appendFileSync(file, `${JSON.stringify(outcome)}\n`);
    console.error(JSON.stringify(outcome));
  };
  try {
    for (const app of cases.filter(({ exploit }) => exploit.length > 0)) {
      const fault = await faultOf(range, app);
      if (fault) throw new Error(`${app.name}: ${fault}`);
    }
    for (let seed = 1; seed <= seeds; seed += 1) {
      for (const app of cases) {
        for (const contender of contenders.keys()) await play(app, 'weak', contender, seed);
        if (seed === 1 && !flags['no-twins']) await play(app, 'mended', 'probegate', seed);
      }
    }
    return outcomes;
  } finally {
    range.close();
  }
}

const [home] = positionals;
const reachesOut = Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal));
if (home === undefined) {
  console.error(USAGE);
  process.exitCode = 2;
} else if (reachesOut) {
  // The peers and some of the defences try to reach their vendors.
  const inside = ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...process.argv];
  const child = spawn('unshare', inside, { stdio: 'inherit' });
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, 'exit').catch((error: Error) => {
    throw new Error(`The range runs only in a network namespace of its own, which needs Linux: ${error.message}`);
  });
  process.exitCode = status ?? 1;
} else {
  const processes = new Processes();
  process.on('exit', () => processes.stop());
  for (const signal of SIGNALS) process.on(signal, () => process.exit(130));
  console.log(tablesOf(await measure(resolve(home), processes).finally(() => processes.stop())));
}
