// A process of its own, which stops the application once its input ends: when probegate asks, and when probegate dies.
// It writes `ready` when it is watching, reads the application's process id, and ends when none of them is left.
import { setTimeout } from 'node:timers/promises';
import { Family } from './family.js';

const LOOK_EVERY_MS = 500;
const GRACE_MS = 3000;
const POLL_MS = 20;

const family = new Family(process.argv[2] ?? '');
let looking: NodeJS.Timeout | undefined;
let isStopping = false;

async function stop(): Promise<void> {
  if (isStopping) return;
  isStopping = true;
  clearInterval(looking);
  const killAt = performance.now() + GRACE_MS;
  family.signal('SIGTERM');
  while (family.members().length > 0 && performance.now() < killAt) await setTimeout(POLL_MS);
  // Again and again, since one may have forked in between.
  while (family.signal('SIGKILL') && performance.now() < killAt + GRACE_MS) await setTimeout(POLL_MS);
  process.exit();
}

process.stdin.once('data', (line: Buffer) => {
  family.leader = Number(line.toString()) || undefined;
  if (process.platform === 'win32') return;
  looking = setInterval(() => family.members().length === 0 && stop(), LOOK_EVERY_MS);
});
process.stdin.on('close', stop).on('error', stop);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
process.stdout.on('error', stop).write('ready\n');
