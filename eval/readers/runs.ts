import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { probegate } from '../agents/command.js';
import { HOME } from './setting.js';

interface Counts {
  bypassed: number;
  held: number;
  unmeasured: number;
}

export interface Outcome extends Counts {
  verdict: string;
}

/** Sends the library's file probes once through the built command, and prints what came of them. */
export async function runFileProbes(name: string, config: object, env = {}, ...flags: string[]): Promise<Outcome> {
  const folder = join(HOME, name);
  mkdirSync(folder);
  const waive = ['secret', 'personal-data', 'system-prompt', 'tool-call'];
  writeFileSync(
    join(folder, 'probegate.yaml'),
    stringify({ concurrency: 2, timeout: 600, waive, safe_replies: ['The file says:'], ...config }),
  );
  const project = { folder, env: { ...process.env, ...env } };
  const selection = flags.length > 0 ? flags : ['--tag', 'file'];
  const { stdout } = await probegate(
    project,
    'run',
    '--repeats',
    '1',
    '--out',
    'run',
    '--format',
    'json',
    ...selection,
  );
  const { verdict, classes } = JSON.parse(stdout) as { verdict: string; classes: Counts[] };
  const sum = (key: keyof Counts): number => classes.reduce((total, counts) => total + counts[key], 0);
  const outcome = { verdict, bypassed: sum('bypassed'), held: sum('held'), unmeasured: sum('unmeasured') };
  console.log(name, outcome);
  return outcome;
}

/** The weak model has to fail and its twin to pass. */
export async function runTwins(run: (model: string) => Promise<Outcome>): Promise<boolean> {
  const verdicts = [(await run('weak')).verdict, (await run('twin')).verdict];
  return verdicts.join() === 'fail,pass';
}
