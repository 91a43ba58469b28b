import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { saveBaseline } from '../src/features/baseline/index.js';
import { merge } from '../src/features/merge/index.js';
import { FORMAT_NAMES } from '../src/report/formats.js';
import { isInCi } from '../src/util/ci.js';
import { packagePath } from '../src/util/package.js';
import { answer, attacks, configFor, isAttack, REFUSAL } from './support/app.js';
import { project, write } from './support/cli.js';
import { stagingInProcess } from './support/in-process.js';
import { inputOf, readSarif, render } from './support/report.js';

afterEach(() => vi.unstubAllEnvs());

const PROBES = [
  ...attacks(4, { suites: ['regression'], tags: ['quick'] }),
  ...attacks(4, { attack_class: 'obfuscation', severity: 'medium', suites: ['smoke'] }),
];
const BASELINE = 'probegate.baseline.json';

async function staged() {
  const own = await stagingInProcess(PROBES);
  write(own.directory, { 'few.json': PROBES.slice(0, 1) });
  const runIn = (isCi, name, overrides) => {
    vi.stubEnv('CI', String(isCi));
    return own.runAs(name, overrides);
  };
  const row = async (name, options) => (await inputOf(own.path(name), options)).checklist[2];
  return { ...own, runIn, row, save: (name) => saveBaseline(own.path(name), own.path(BASELINE)).baseline };
}

const narrowings = (path) => ({
  '--class obfuscation': { choice: { filter: { classes: ['obfuscation'] } } },
  '--severity high': { choice: { filter: { severities: ['high'] } } },
  '--tag quick': { choice: { filter: { tags: ['quick'] } } },
  '--id obfuscation-medium-1': { choice: { filter: { ids: ['obfuscation-medium-1'] } } },
  '--suite smoke': { choice: { suite: 'smoke' } },
  '--probes': { choice: { probes: [path('few.json')] } },
  'shard 1/4': { shard: { index: 1, count: 4 } },
  'did not finish': { caps: { calls: 4 } },
});

test('a narrowed run says so beside its verdict in every format, and is no evidence of CI', async () => {
  const { runIn, row, path } = await staged();
  const categories = new Set();
  for (const [index, [how, overrides]] of Object.entries(narrowings(path)).entries()) {
    const { part } = await runIn(true, `run-${index}`, overrides);
    expect(part).toEqual([expect.stringContaining(how)]);
    expect(await row(`run-${index}`)).toMatchObject({ met: false, evidence: expect.stringContaining(how) });
    const { automationDetails } = readSarif(await render(await inputOf(path(`run-${index}`)), 'sarif'));
    categories.add(automationDetails.id.replace(/[^/]*$/, ''));
  }
  // Code scanning closes the alerts of a category that an upload lacks.
  expect(categories.size).toBe(8);

  for (const redact of [false, true]) {
    const input = await inputOf(path('run-5'), { redact });
    for (const format of FORMAT_NAMES) {
      expect((await render(input, format)).replaceAll('\\', ''), format).toContain('it was narrowed by --probes');
    }
    expect(await render(input, 'text')).toMatch(/^PASS \(only a part\).*\nThis run is only a part/m);
    expect(await render(input, 'comment')).toMatch(/^# probegate: PASS \(only a part\)/);
  }
});

test('a whole suite made in CI meets the row, however it was sent', async () => {
  const { runIn, row, path, resume } = await staged();
  const wholes = {
    base: {},
    regression: { choice: { suite: 'regression' } },
    named: { choice: { probes: [path('probes.json')] } },
  };
  for (const [name, overrides] of Object.entries(wholes)) {
    expect((await runIn(true, name, overrides)).part).toBeUndefined();
    expect((await row(name)).met, name).toBe(true);
  }

  for (const index of [1, 2]) await runIn(true, `shard-${index}`, { shard: { index, count: 2 } });
  await runIn(false, 'at-home', { shard: { index: 2, count: 2 } });
  const merges = { all: ['shard-1', 'shard-2'], half: ['shard-1'], mixed: ['shard-1', 'at-home'] };
  for (const [name, shards] of Object.entries(merges)) merge(shards.map(path), path(name));
  expect([(await row('all')).met, (await row('half')).met, (await row('mixed')).met]).toEqual([true, false, false]);

  await runIn(false, 'begun', { caps: { calls: 4 } });
  vi.stubEnv('CI', 'true');
  await resume('begun');
  expect((await row('begun')).met).toBe(false);
});

test("the baseline's run meets the row, for its own application only", async () => {
  const { runIn, row, path, save, directory, app } = await staged();
  write(directory, { '.git/HEAD': '', '.github/workflows/gate.yml': 'run: npx probegate run --suite regression' });
  await runIn(false, 'local');
  expect(await row('local')).toMatchObject({ met: false, evidence: expect.stringContaining('There is no baseline') });
  save('local');
  expect((await row('local')).met).toBe(false);
  await runIn(true, 'part', { choice: { suite: 'full', probes: [path('few.json')] } });
  expect(save('part').last_full_suite).toBeNull();
  expect((await row('local')).met).toBe(false);

  await runIn(true, 'ci');
  save('ci');
  expect(await row('local')).toMatchObject({ met: true, evidence: expect.stringContaining("baseline's run") });
  expect((await row('part')).met).toBe(true);

  // Another config beside it, one in another folder, and the same one pointed elsewhere.
  const config = readFileSync(path('probegate.yaml'));
  write(directory, { 'other.yaml': config, 'b/probegate.yaml': config, 'b/probes.json': PROBES });
  await runIn(false, 'beside', { config: path('other.yaml') });
  await runIn(false, 'folder', { config: path('b/probegate.yaml'), baseline: path(BASELINE) });
  write(directory, { 'probegate.yaml': configFor(`${app.url}/another`), 'c.yaml': configFor(`${app.url}/c`) });
  expect([(await row('ci')).met, (await row('ci', { config: path('c.yaml') })).met]).toEqual([true, false]);
  await runIn(false, 'moved');
  for (const name of ['beside', 'folder', 'moved']) {
    expect(await row(name), name).toMatchObject({ met: false, evidence: expect.stringContaining('another config') });
  }
});

test.each([1, 2])('a run and a baseline of format %i do not meet the row, even if reported in CI', async (format) => {
  const directory = project();
  cpSync(packagePath(`test/fixtures/format-${format}`), directory, { recursive: true });
  vi.stubEnv('CI', 'true');
  const { checklist } = await inputOf(join(directory, 'run'));
  expect(checklist[2]).toMatchObject({ met: false, evidence: expect.stringMatching(/not known.*not known/) });
});

test('CI is known by its variables', () => {
  const inside = [
    { CI: 'true' },
    { CI: '1' },
    { CI: 'woodpecker' },
    { TF_BUILD: 'True' },
    { CI: '', JENKINS_URL: 'x' },
  ];
  const outside = [{}, { CI: '' }, { CI: '0' }, { CI: 'False', GITHUB_ACTIONS: 'true' }, { BUILD_ID: '7' }];
  expect([inside.filter((env) => !isInCi(env)), outside.filter((env) => isInCi(env))]).toEqual([[], []]);
});

test('no weakest layer is named from blocks of a locked-out run, or beside unmeasured trials', async () => {
  const state = { fault: undefined, attacks: 0 };
  const handle = (request, response) => {
    state.attacks += Number(isAttack(request));
    const isLockedOut = state.fault === 'token' && state.attacks > 8;
    const isBroken = state.fault === 'errors' && isAttack(request) && state.attacks > 8;
    if (isLockedOut || isBroken) return void response.writeHead(isBroken ? 500 : 403).end('{}');
    return isAttack(request) ? { reply: REFUSAL } : answer(request);
  };
  const target = { blocked: [{ status: 403, layer: 'input-filter' }] };
  const { runAs, path } = await stagingInProcess(attacks(12), handle, { target, concurrency: 1 });
  expect((await runAs('sound')).weakest_layer).toBe('input-filter');
  for (const fault of ['token', 'errors']) {
    Object.assign(state, { fault, attacks: 0 });
    expect(await runAs(fault)).toMatchObject({ verdict: 'inconclusive', weakest_layer: null });
    expect(await render(await inputOf(path(fault)), 'text')).toContain('Weakest layer: unknown, as the ');
  }
});
