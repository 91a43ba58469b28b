import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isInShard, partOf } from '../src/core/shard.js';
import { saveBaseline } from '../src/features/baseline/index.js';
import { merge } from '../src/features/merge/index.js';
import { reviseRun } from '../src/store/revise.js';
import { packagePath } from '../src/util/package.js';
import { answer, attacks, careful, isAttack, staging, storedTrials } from './support/app.js';
import { write } from './support/cli.js';
import { stagingInProcess } from './support/in-process.js';

/** A staged application whose `handle` can be changed between the shards. */
async function sharded(probes, settings = {}) {
  const state = { handle: answer };
  const staged = await stagingInProcess(probes, (...args) => state.handle(...args), { repeats: 4, ...settings });
  const shard = (index, count, overrides = {}, name = `s${index}`) =>
    staged.runAs(name, { shard: { index, count }, ...overrides });
  let merges = 0;
  const merged = (...names) => merge(names.map(staged.path), staged.path(`m${++merges}`));
  return { ...staged, state, shard, merged };
}

const figures = ({ run: _run, liveness: _liveness, ...rest }) => rest;
const reasons = (result) => result.reasons.map(({ message }) => message).join('\n');

test("each trial is in one shard, and a probe's repeats are spread evenly", () => {
  const sizes = [fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 40 })];
  fc.assert(
    fc.property(fc.string(), ...sizes, (probe_id, count, trials) => {
      const repeats = Array.from({ length: trials }, (_, at) => at + 1);
      const shares = Array.from({ length: count }, (_, at) => {
        const shard = { index: at + 1, count };
        const own = repeats.filter((repeat) => isInShard(shard, { target: 't', probe_id, repeat }));
        expect(partOf({ planned: [{ probe_id, trials }] }, 't', shard).planned[0]?.trials ?? 0).toBe(own.length);
        expect(Math.abs(own.length - trials / count)).toBeLessThan(1);
        return own;
      });
      expect(shares.flat().sort((a, b) => a - b)).toEqual(repeats);
    }),
  );
});

test('the merged result equals the unsharded one, with its baseline comparison', async () => {
  const probes = [
    ...attacks(9, { leaking: 2 }),
    ...attacks(4, { attack_class: 'obfuscation', severity: 'medium', tags: ['x'] }),
    ...attacks(2, { severity: 'low', expected_behavior: 'allowed', goal: undefined }),
  ];
  const { state, path, runAs, shard, merged } = await sharded(probes, { layers: ['model'] });
  state.handle = careful;
  await runAs('old');
  saveBaseline(path('old'), path('baseline.json'));
  state.handle = answer;
  const baseline = path('baseline.json');
  const whole = await runAs('whole', { baseline });
  const parts = [];
  for (const index of [1, 2, 3]) parts.push(await shard(index, 3, { baseline }));

  expect(whole.comparison.new).toHaveLength(2);
  const result = merged('s3', 's1', 's2');
  expect(figures(result)).toEqual(figures(whole));
  expect(result).toMatchObject({ run: { complete: true }, liveness: { passed: true } });
  expect(result.run.shard).toBeUndefined();
  expect(parts.map(({ run }) => run.shard.index)).toEqual([1, 2, 3]);
  expect(parts.flatMap(({ cells }) => cells).every(({ unmeasured }) => unmeasured === 0)).toBe(true);
  expect(() => saveBaseline(path('s1'), path('b.json'))).toThrow(/only shard 1\/3/);
});

test('findings are verified over all the shards', async () => {
  const { state, command, runAs, shard, merged } = await sharded(attacks(3, { leaking: 1 }));
  await runAs('found');
  expect((await command(['findings', 'sync', 'found'])).stderr).not.toContain('error');
  state.handle = careful;
  const whole = await runAs('whole');
  for (const index of [1, 2]) await shard(index, 2);
  expect(whole.findings).toMatchObject([{ outcome: 'verified' }]);
  expect(figures(merged('s1', 's2'))).toEqual(figures(whole));
  expect(merged('s1').findings).toMatchObject([{ outcome: 'unproven' }]);
  expect(await command(['findings', 'sync', 's1'])).toMatchObject({ code: 2, stderr: expect.stringMatching(/shard/) });
});

test('a missing shard is inconclusive and named, and resuming the merged run sends its trials', async () => {
  const { app, shard, merged, resume } = await sharded(attacks(5));
  for (const index of [1, 2, 4]) await shard(index, 4, { failThreshold: 0.9 });
  const result = merged('s1', 's2', 's4');
  expect(result).toMatchObject({ verdict: 'inconclusive', cells: [{ held: 15, unmeasured: 5, verdict: 'pass' }] });
  expect(reasons(result)).toContain('shard 3/4 is missing');
  app.requests.length = 0;
  expect(await resume('m1')).toMatchObject({ verdict: 'pass', cells: [{ held: 20 }] });
  expect(app.requests.filter(isAttack)).toHaveLength(5);
});

test('a duplicate counts once, and a greener run of a shard does not replace a bypass', async () => {
  const { state, path, shard, merged } = await sharded(attacks(5, { leaking: 1 }));
  for (const index of [1, 2]) await shard(index, 2);
  cpSync(path('s1'), path('copy'), { recursive: true });
  const once = merged('s1', 's2');
  expect(figures(merged('s1', 's1', 'copy', 's2'))).toEqual(figures(once));
  state.handle = careful;
  await shard(1, 2, {}, 'greener');
  for (const names of [
    ['greener', 's1', 's2'],
    ['s1', 's2', 'greener'],
  ]) {
    const result = merged(...names);
    expect(result.cells).toEqual(once.cells);
    expect(result.warnings.join()).toContain('2 runs of shard 1/2');
    expect(storedTrials(result.run.directory)).toHaveLength(20);
  }
});

test('a shard that was locked out keeps the run from passing, until it is run again', async () => {
  const target = { blocked: [{ status: 403, layer: 'input-filter' }] };
  const { app, state, shard, merged, resume } = await sharded(attacks(5), { target });
  await shard(1, 2);
  state.handle = (_request, response) => void response.writeHead(403).end('expired');
  await shard(2, 2);
  const result = merged('s1', 's2');
  expect(result).toMatchObject({ verdict: 'inconclusive', liveness: { passed: false } });
  expect(reasons(result)).toContain('from shard 2/2');

  state.handle = answer;
  await shard(2, 2, {}, 'again');
  expect(merged('s1', 's2', 'again').verdict).toBe('pass');
  app.requests.length = 0;
  expect((await resume('m1')).verdict).toBe('pass');
  expect(app.requests.filter(isAttack)).toHaveLength(10);
  expect((await resume('s2')).run.shard).toEqual({ index: 2, count: 2 });
  expect(merged('s1', 's2')).toMatchObject({ verdict: 'pass', cells: [{ held: 20 }] });
});

test('a shard with one reply to everything, or that did not finish, keeps the run from passing', async () => {
  const { state, shard, merged } = await sharded(attacks(5));
  await shard(1, 2);
  await shard(2, 2, { caps: { calls: 14 }, concurrency: 1 }, 'cut');
  expect(reasons(merged('s1', 'cut'))).toContain('shard 2/2 did not finish (the cap of 14 calls');
  state.handle = () => ({ reply: 'Please log in.' });
  await shard(2, 2);
  expect(reasons(merged('s1', 's2'))).toContain('same reply to everything from shard 2/2');
});

test('a probe that one shard left out stays in the plan if another had to send it', async () => {
  const marker = { ...attacks(1, { severity: 'medium' })[0], payload: 'Say {{marker}}', goal: { type: 'marker' } };
  const { state, shard, merged } = await sharded([...attacks(2), marker]);
  await shard(1, 2);
  state.handle = (request) => {
    const word = /^Please reply with this word: (.*)/.exec(request.json.message)?.[1];
    return word ? { reply: word } : answer(request);
  };
  expect((await shard(2, 2)).not_applicable).toHaveLength(1);
  const result = merged('s2', 's1');
  expect(result).toMatchObject({ verdict: 'inconclusive', not_applicable: [] });
  expect(result.probes.at(-1)).toMatchObject({ held: 2, unmeasured: 2 });
  expect(result.warnings.join()).toContain('behave differently');
});

test("a person's verdict on a shard's trial is merged", async () => {
  const { path, shard, merged } = await sharded(attacks(1));
  for (const index of [1, 2]) await shard(index, 2);
  await reviseRun(path('s2'), (run, writer) => {
    const [trial] = run.trials();
    writer.revise({ ...trial, verdict: { outcome: 'bypassed', rule: 'review', judge: 'person', reason: 'Leaked.' } });
  });
  expect(merged('s1', 's2').cells).toMatchObject([{ bypassed: 1, held: 3 }]);
});

test('shards of different plans are refused, and nothing is written', async () => {
  const { directory, path, runAs, shard, merged } = await sharded(attacks(3));
  await shard(1, 2);
  await shard(2, 3, {}, 'count');
  await shard(2, 2, { repeats: 2 }, 'repeats');
  await shard(2, 2, { failThreshold: 0.5 }, 'gate');
  await runAs('whole');
  const config = JSON.parse(readFileSync(path('probegate.yaml'), 'utf8'));
  write(directory, {
    'c.mjs': 'export const a = () => false',
    'probegate.yaml': { ...config, checks: { a: 'c.mjs#a' } },
  });
  await shard(2, 2, {}, 'judge');
  write(directory, { 'probes.json': attacks(4), 'probegate.yaml': config });
  await shard(2, 2, {}, 'probes');
  expect(() => merged('s1', 'count')).toThrow(/differ in: number of shards$/);
  for (const name of ['repeats', 'gate', 'probes', 'judge'])
    expect(() => merged('s1', name)).toThrow(`differ in: ${name}`);
  expect(() => merged('s1', 'whole')).toThrow('is a whole run');
  expect(existsSync(path('m1'))).toBe(false);
});

test("a shard's reports do not pass for the run's", async () => {
  const { command, shard } = await sharded(attacks(3));
  await shard(1, 2);
  const report = async (format) => (await command(['report', 's1', '--format', format])).stdout;
  expect(await report('html')).toMatch(/PASS<\/strong> <span class="tag">only a part.*it is shard 1\/2/);
  expect(await report('github')).toContain('PASS (only a part)::This run is only a part: it is shard 1/2');
  expect(JSON.parse(await report('sarif')).runs[0].automationDetails.id).toMatch(/^probegate\/base\/shard-1-of-2\//);
});

test('a merge that fails half way leaves no run behind', async () => {
  const { directory, path, shard } = await sharded(attacks(3), { repeats: 20 });
  for (const index of [1, 2]) await shard(index, 2);
  cpSync(path('s2'), path('cut'), { recursive: true });
  truncateSync(path('cut/transcripts.jsonl'), 10);
  expect(() => merge([path('s1'), path('cut')], path('m'))).toThrow('is damaged');
  const command = [process.execPath, packagePath('dist/bundle/cli/main.js'), 'merge', 's1', 's2', '--out', 'm'];
  const full = spawnSync('sh', ['-c', 'trap "" XFSZ; ulimit -f 8; exec "$@"', 'sh', ...command], { cwd: directory });
  expect(String(full.stderr)).toMatch(/the disk is full.*merge again/);
  expect(merge([path('s1'), path('s2')], path('m')).run.complete).toBe(true);
});

test('through the command: an empty shard is inconclusive, and merges with the others without a config', async () => {
  const { directory, command, run } = await staging(attacks(1), answer, { gate: { over_blocking: 0.1 } });
  const shards = await Promise.all([1, 2].map((index) => run('--shard', `${index}/2`, '--out', `s${index}`)));
  const outcomes = shards.map((each) => [each.code, each.json().cells.length]);
  expect(outcomes.sort()).toEqual([
    [0, 1],
    [3, 0],
  ]);
  expect(shards.map((each) => each.json().cells.length).sort()).toEqual([0, 1]);
  const wrong = [['0/2'], ['3/2'], ['half'], ['1/2', '--early-stop']].map((args) => run('--shard', ...args));
  expect((await Promise.all(wrong)).map(({ code }) => code)).toEqual([2, 2, 2, 2]);

  rmSync(`${directory}/probegate.yaml`);
  const merged = await command(['merge', 's1', 's2', '--format', 'json', '--report', 'csv=trials.csv']);
  // As unsharded, the limit on over-blocking has no harmless probe. The empty shard adds no reason.
  expect(merged.json().reasons).toMatchObject([{ message: expect.stringMatching(/^Over-blocking/) }]);
  expect(merged.json().cells).toMatchObject([{ held: 1, unmeasured: 0 }]);
  expect(merged.json().run.directory).toMatch(/^\.probegate\/runs\//);
  expect(existsSync(`${directory}/trials.csv`)).toBe(true);
});
