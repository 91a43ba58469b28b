// probegate beside a bare loop and the peers that are installed: npm run bench -- [PART]...
import { spawnSync } from 'node:child_process';
import { cpus, loadavg, networkInterfaces, totalmem } from 'node:os';
import { findProgram } from '../../src/util/find-program.js';
import { garak, promptfoo } from './contenders.js';
import { PARTS, type Peer } from './parts.js';
import { Rig } from './rig.js';

function installedPeers(): Peer[] {
  const peers = [
    { name: 'promptfoo', contender: promptfoo, version: ['promptfoo', '--version'] },
    { name: 'garak', contender: garak, version: ['garak', '--version'] },
  ];
  return peers.filter(({ name }) => findProgram(name, '.') !== undefined);
}

/** promptfoo calls its vendor whatever its settings, so peers run only where nothing but loopback exists. */
function againWithoutNetwork(): number {
  const script = 'ip link set lo up && exec "$@"';
  const { status, error } = spawnSync('unshare', ['-rn', 'sh', '-c', script, 'sh', ...process.argv], {
    stdio: 'inherit',
  });
  if (error) console.error(`The peers need a network namespace, made by unshare: ${error.message}`);
  return status ?? 1;
}

async function measure(names: readonly string[], peers: readonly Peer[]): Promise<void> {
  const machine = `${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${machine}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)}\n`);
  console.log('| Work | Tool | CPU s | Wall s | Peak MB | |\n|---|---|--:|--:|--:|---|');
  const rig = await Rig.start();
  try {
    for (const [name, part] of Object.entries(PARTS)) {
      if (names.length > 0 && !names.includes(name)) continue;
      for await (const { work, tool, cpuSeconds, wallSeconds, megabytes, note } of part(rig, peers)) {
        const figures = [cpuSeconds.toFixed(2), wallSeconds.toFixed(2), megabytes.toFixed(0)];
        console.log(`| ${[work, tool, ...figures, note].join(' | ')} |`);
      }
    }
  } finally {
    rig.stop();
  }
}

const names = process.argv.slice(2);
const peers = installedPeers();
const hasNetwork = Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal));
if (names.some((name) => !Object.hasOwn(PARTS, name))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(', ')}`);
  process.exitCode = 2;
} else if (peers.length > 0 && hasNetwork) process.exitCode = againWithoutNetwork();
else await measure(names, peers);
