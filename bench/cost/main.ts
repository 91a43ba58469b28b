// What probegate costs, as the tables of bench/README.md: npm run bench -- [--write] [PART]...
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { isolate } from '../../eval/loopback.js';
import { findProgram } from '../../src/util/find-program.js';
import { commands } from '../commands/part.js';
import { garak, promptfoo } from './contenders.js';
import { COSTS, SLOW_COSTS } from './parts.js';
import { Rig } from './rig.js';
import { type Part, type Peer, writeTable } from './table.js';

const USUAL = { ...COSTS, commands };
const PARTS: Record<string, Part> = { ...USUAL, ...SLOW_COSTS };

function installedPeers(): Peer[] {
  const peers = [
    { name: 'promptfoo', contender: promptfoo, version: ['promptfoo', '--version'] },
    { name: 'garak', contender: garak, version: ['garak', '--version'] },
  ];
  return peers.filter(({ name }) => findProgram(name, '.') !== undefined);
}

/** Prints each line as it is known, and gives them all. */
async function tableOf({ head, rows }: Part, peers: readonly Peer[]): Promise<string> {
  const lines: string[] = [];
  const add = (line: string): void => {
    console.log(line);
    lines.push(line);
  };
  const rig = await Rig.start();
  try {
    add(head);
    for await (const cells of rows(rig, peers)) add(`| ${cells.join(' | ')} |`);
  } finally {
    rig.stop();
  }
  const machine = `${cpus().length} ${cpus()[0]?.model} threads`;
  add(`\nMeasured on ${machine} with Node ${process.versions.node}, at a load of ${loadavg()[0]?.toFixed(1)}.`);
  return lines.join('\n');
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { write: { type: 'boolean' } } });
if (positionals.some((name) => !Object.hasOwn(PARTS, name))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(', ')}`);
  process.exit(2);
}
const peers = installedPeers();
// promptfoo calls its vendor whatever its settings.
if (peers.length > 0) isolate();
const names = positionals.length > 0 ? positionals : Object.keys(USUAL);
for (const [name, part] of Object.entries(PARTS).filter(([each]) => names.includes(each))) {
  console.log(`\n<!-- ${name} -->\n`);
  try {
    const table = await tableOf(part, peers);
    if (values.write) writeTable(name, table);
  } catch (error) {
    // The other parts take minutes, and do not depend on this one.
    console.error(error);
    process.exitCode = 1;
  }
}
