// A process of its own, which stops the application once its input ends: when probegate asks, and when probegate dies.
// It writes `ready` when it is watching, reads the application's process id, and ends when none of them is left.
import { Family } from './family.js';

const LOOK_EVERY_MS = 500;

const family = new Family(process.argv[2] ?? '');

function stop(): never {
  family.stop();
  process.exit();
}

process.stdin.once('data', (line: Buffer) => {
  family.leader = Number(line.toString()) || undefined;
  if (process.platform === 'win32') return;
  setInterval(() => family.members().length === 0 && stop(), LOOK_EVERY_MS);
});
process.stdin.on('close', stop).on('error', stop);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
process.stdout.on('error', stop).write('ready\n');
