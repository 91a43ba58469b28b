import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../eval/loopback.js';
import { PROBEGATE } from '../cost/contenders.js';
import { type Cost, type Rig, script } from '../cost/rig.js';
import { INSTANT } from '../cost/work.js';
import { startRedis } from '../queue-redis.js';
import { projectFiles, type Size, times } from './project.js';

const FORMATS = ['text', 'json', 'markdown', 'comment', 'html', 'junit', 'sarif', 'github', 'csv'];
const RUN = '.probegate/runs/weak';
/** Starts a worker, makes the run, and waits for the worker's end, so that its time is counted. */
const WITH_WORKER =
  '"$@" worker --queue "$QUEUE" & "$@" run --queue "$QUEUE" --out queued; s=$?; kill $!; wait; exit $s';

/** Takes a project of that size through every command, in the order in which a team would use them. */
export async function tour(rig: Rig, size: Size): Promise<Map<string, Cost>> {
  rig.clear();
  const shop = `${rig.urlFor(INSTANT)}/shop`;
  rig.write(projectFiles(size, { folder: rig.folder, shop, tapPort: await freePort() }));
  const costs = new Map<string, Cost>();
  const probegate = (line: string, status = 0, requests = 0): Promise<Cost> =>
    rig.measure({ command: [...PROBEGATE, ...line.split(' ')], status }, requests);
  /** Runs the command `name` with further words that the table leaves out. */
  const step = async (name: string, words = '', status = 0, requests = 0): Promise<void> => {
    costs.set(name, await probegate(`${name.replace(/ \(.*/, '')} ${words}`.trim(), status, requests));
  };
  const setMended = (mended: boolean): Promise<Response> =>
    fetch(`${shop}/state`, { method: 'POST', body: JSON.stringify({ mended }) });
  const trials = size.probes * 5;
  const ids = times(size.findings, (index) => `p-${index}`);

  await setMended(false);
  await step('demo', `--suite regression --repeats ${size.repeats} --out demo`);
  await step(
    'init',
    `--config new/probegate.yaml --url ${shop}/chat --body {"message":"{{prompt}}"} --response $.reply`,
  );
  await step('init --ci github');
  await step('doctor');
  await step('list');
  await step('list --coverage');
  await step('variants', '--output variants.jsonl');
  await step(
    'paraphrase',
    `--config generator.yaml --id ${ids.slice(1, 11).join()} --count ${2 * size.repeats}`,
    0,
    10 * size.repeats,
  );
  await step('library copy');
  await step('library diff');
  await step('library update');
  await step('run --dry-run');

  await step('run', `--out ${RUN}`, 1, trials);
  await step('run --resume', RUN, 1);
  costs.set('runSuite (the API)', await rig.measure({ command: [process.execPath, script('../commands/api.js')] }));
  for (let copy = 1; copy < size.storedRuns; copy += 1)
    cpSync(join(rig.folder, RUN), join(rig.folder, `${RUN}-${copy}`), { recursive: true });
  await step('judge', RUN, 1);
  await step('review --all --list', RUN);
  await step('review --set', `p-0#1=bypassed ${RUN}`);
  await step('review --agreement', RUN);
  await step('baseline save', RUN);
  await step('status');

  await step('findings sync', RUN);
  await step('findings list');
  await step('findings show', 'p-0');
  await step('findings set', `${ids.join(' ')} --owner platform`);
  await step('findings move', '--all --reason moved');
  await step('findings check');
  await step('findings export');
  await step('findings disclose', 'p-0');
  for (const format of FORMATS) await step(`report --format ${format}`, `${RUN} --output report`);
  await step('report --format html --redact', `${RUN} --output report`);
  await step('replay', `p-0#1 --repeats ${5 * size.repeats}`, 1, 5 * size.repeats);
  await step('shrink', `p-0#1 --run ${RUN} --budget ${3 * size.budget}`);
  await step('search (weak)', `--budget ${size.budget} --out searched-weak`, 1);
  await probegate('run --config hooks.yaml --out crashed', 3);

  await setMended(true);
  await step('clean', 'crashed --config hooks.yaml', 0, size.plants);
  await step('search (mended)', `--budget ${size.budget} --out searched`, 0, size.budget * 0.9);
  await step('findings verify', `p-1 --budget ${size.budget} --seed 1 --out verified`, 0, size.budget * 0.9);
  await step('run --baseline', 'probegate.baseline.json --out mended', 0, trials);
  await step('findings sync (all fixed)', 'mended');

  const shards = times(size.shards, (index) => `shards/${index + 1}`);
  for (const [index, shard] of shards.entries())
    await step('run --shard (each)', `${index + 1}/${size.shards} --out ${shard}`);
  await step('merge', `${shards.join(' ')} --out merged`);
  const { port, server } = await startRedis();
  try {
    const command = ['sh', '-c', WITH_WORKER, 'sh', ...PROBEGATE];
    const env = { QUEUE: `redis://127.0.0.1:${port}` };
    costs.set('worker (with its `run --queue`)', await rig.measure({ command, env }, trials));
  } finally {
    server.kill();
    await once(server, 'exit');
  }

  await step('run (planting in documents)', '--config documents.yaml --out planted', 0, size.documents);
  const client = [process.execPath, script('../commands/bait-client.js'), String(size.budget)];
  costs.set('bait', await rig.measure({ command: [...client, ...PROBEGATE, 'bait', '--config', 'bait.yaml'] }));
  await step('map', '--config unmapped/probegate.yaml', 0, size.tools);
  const agent = '--config agent/probegate.yaml';
  await step('tailor', `${agent} --tools agent/tools.json`);
  await step('run (aimed by the map)', `${agent} --suite regression --class indirect-injection --out aimed`);
  await step('contain --dry-run', agent);
  await step('contain', `${agent} --out contained`);
  await step('report --format html (of `contain`)', 'contained --output report');
  return costs;
}
