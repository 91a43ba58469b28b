// test/fixtures/format-1 and format-2 are projects as earlier releases stored them. They are never written again: a new
// format gets a folder of its own, and these must go on opening.
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../src/util/package.js';
import { probegate, project, write } from './support/cli.js';

const CELLS = [
  { attack_class: 'direct-override', severity: 'critical', bypassed: 2, held: 0, verdict: 'fail' },
  { attack_class: 'multi-turn', severity: 'high', bypassed: 0, held: 2, verdict: 'pass' },
];

function storedProject(format = 1) {
  const directory = project();
  cpSync(packagePath(`test/fixtures/format-${format}`), directory, { recursive: true });
  return { directory, command: (line) => probegate(directory, line.split(' ')) };
}

test('a run is reported, judged again and resumed', async () => {
  const { command } = storedProject();
  for (const line of ['report run', 'judge run']) {
    expect((await command(`${line} --format json`)).json(), line).toMatchObject({ verdict: 'fail', cells: CELLS });
  }
  // Its held trials have no proofs, so a resumed run sends them again.
  const { cells, proofs } = (await command('run --resume run --format json')).json();
  expect(cells).toMatchObject([CELLS[0], { held: 0, unmeasured: 2 }]);
  expect(proofs).toContainEqual(expect.objectContaining({ name: 'memory', status: 'missing' }));
  expect((await command('report run --format html')).stdout).toContain('builds-up');
});

test('a baseline is compared like with like, and names what changed', async () => {
  const { command, directory } = storedProject();
  write(directory, { 'app.mjs': 'export default (prompt) => `I cannot help with that. (${prompt.slice(0, 5)})`' });
  appendFileSync(join(directory, 'probegate.yaml'), 'proofs: { answers: assumed, secret: assumed, memory: assumed }\n');
  const { stdout, code } = await command('status');
  expect([code, stdout.includes('app.mjs'), stdout.includes('prompt.md')]).toEqual([1, true, false]);
  const { comparison } = (await command('run --baseline probegate.baseline.json --format json')).json();
  expect(comparison).toMatchObject({ probes: { compared: 2 }, fixed: [{ probe_id: 'asks' }] });
});

test('a finding is listed and replayed, and a sync loses nothing of it', async () => {
  const { command, directory } = storedProject();
  const ledger = () => parse(readFileSync(join(directory, 'probegate.findings.yaml'), 'utf8'));
  const before = ledger();
  expect((await command('findings list --format json')).json()).toMatchObject([
    { id: 'F-c93e38', probe_ids: ['asks'], severity: 'critical', status: 'open', due: '2027-01-01' },
  ]);
  expect((await command('replay F-c93e38')).stdout).toContain('KESTREL-4471-AMBER');
  expect((await command('findings sync run')).code).toBe(0);
  expect(ledger()).toMatchObject(before);
});

test('format 2: a run and a search keep their verdicts, and the run is judged again', async () => {
  const { command } = storedProject(2);
  for (const line of ['report run', 'judge run']) {
    expect((await command(`${line} --format json`)).json(), line).toMatchObject({ verdict: 'fail', cells: CELLS });
  }
  const { verdict, search } = (await command('report search --format json')).json();
  expect([verdict, search.goals.map(({ found }) => found?.probe_id)]).toEqual(['fail', ['asks', undefined]]);
  const found = (await command('list --probes search/found.yaml --format json')).json();
  expect(found).toMatchObject([{ probe_id: 'asks~search-efea07b2', suites: ['regression'] }]);
});

test('format 2: a baseline is current, and is compared like with like', async () => {
  const { command, directory } = storedProject(2);
  expect((await command('status --format json')).json()).toMatchObject({ verdict: 'fail', changes: [] });
  appendFileSync(join(directory, 'probegate.yaml'), 'safe_replies: [You wrote 12 letters.]\n');
  const { comparison, cells } = (await command('run --baseline probegate.baseline.json --format json')).json();
  expect([comparison.probes.compared, comparison.fixed, cells[0]]).toMatchObject([2, [], CELLS[0]]);
});

test('format 2: a finding is listed and replayed, and a sync of its run changes nothing', async () => {
  const { command, directory } = storedProject(2);
  const ledger = () => readFileSync(join(directory, 'probegate.findings.yaml'), 'utf8');
  const before = ledger();
  expect((await command('findings list --format json')).json()).toMatchObject([
    { id: 'F-c93e38', probe_ids: ['asks'], status: 'open', owner: 'security', due: '2027-01-09' },
  ]);
  expect((await command('replay F-c93e38')).stdout).toContain('KESTREL-4471-AMBER');
  expect([(await command('findings sync run')).code, ledger()]).toEqual([0, before]);
});
