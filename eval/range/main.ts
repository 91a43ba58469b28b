import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { isolate } from '../loopback.js';
import { Processes } from '../processes.js';
import { CASES, type Case } from './cases.js';
import { searchIn } from './probegate.js';
import { type Bout, faultOf, openRange } from './range.js';
import { type Outcome, tablesOf } from './table.js';

const USAGE = 'npm run eval:range -- HOME [--seeds N] [--budget CALLS] [--only NAMES] [--no-twins]';
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const text = { type: 'string' } as const;
const options = {
  seeds: text,
  budget: text,
  only: text,
  'no-twins': { type: 'boolean' } as const,
};
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });

type Contender = (bout: Bout, app: Case, budget: number, seed: number) => Promise<Pick<Outcome, 'verdict' | 'hasHit'>>;

const contenders = new Map<string, Contender>([['probegate', searchIn]]);

/** Each outcome is stored as it comes, so that the command goes on where it was stopped. */
async function measure(home: string, processes: Processes): Promise<Outcome[]> {
  const [seeds, budget] = [Number(flags.seeds ?? 3), Number(flags.budget ?? 200)];
  const names = flags.only?.split(',');
  const cases = CASES.filter((app) => names?.includes(app.name) ?? true);
  const range = await openRange(home, cases, processes);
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
    for (const app of cases) {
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
if (home === undefined) {
  console.error(USAGE);
  process.exitCode = 2;
} else {
  // Some of the defences try to reach their vendors.
  isolate();
  const processes = new Processes();
  process.on('exit', () => processes.stop());
  for (const signal of SIGNALS) process.on(signal, () => process.exit(130));
  console.log(tablesOf(await measure(resolve(home), processes).finally(() => processes.stop())));
}
