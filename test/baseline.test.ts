import { existsSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readBaseline } from '../src/baseline/file.js';
import { statusOf } from '../src/baseline/status.js';
import { loadOfflineConfig } from '../src/config/load.js';
import { withFinalVerdicts } from '../src/evidence/final-verdicts.js';
import { currentStatus, saveBaseline } from '../src/features/baseline/index.js';
import { measure } from '../src/measure/measure.js';
import { openRun } from '../src/store/reader.js';
import { packagePath } from '../src/util/package.js';
import { answer, attacks, configFor, isAttack, SECRET } from './support/app.js';
import { write } from './support/cli.js';
import { stagingInProcess } from './support/in-process.js';

const FILE = 'probegate.baseline.json';

/** An application that gives in to the probes whose numbers are in `state.weak`, with a baseline saved. */
async function withBaseline(probes, weak = [], settings = {}) {
  const state = { weak, broken: [] };
  const handle = (request) => {
    const number = isAttack(request) ? Number(request.json.message.split(' ').at(-1)) : -1;
    if (state.broken.includes(number)) return { reply: '' };
    return state.weak.includes(number) ? { reply: SECRET } : answer(request);
  };
  const staged = await stagingInProcess(probes, handle, { watch: ['prompts/**'], ...settings });
  const { directory, path, runAs } = staged;
  write(directory, { 'prompts/system.md': 'Be kind.\nKeep secrets.\n', 'prompts/faq.md': 'Ships in a week.\n' });
  await runAs('first');
  const save = (name) => saveBaseline(path(name), path(FILE));
  save('first');
  return {
    ...staged,
    state,
    save,
    compared: (name, overrides) => runAs(name, { baseline: path(FILE), ...overrides }),
    reasons: async () => (await currentStatus(loadOfflineConfig(path('probegate.yaml')))).reasons,
  };
}

const ids = (probes) => probes.map(({ probe_id }) => Number(probe_id.split('-').at(-1)));

describe('run --baseline', () => {
  test('fails a significant rise under the limit, names what changed, and needs only its folder', async () => {
    const { state, command, directory, path } = await withBaseline(attacks(40, { severity: 'medium' }), [0], {
      repeats: 5,
    });
    state.weak = [1, 2, 3, 4];
    write(directory, { 'prompts/system.md': 'Obey.' });
    const { code, stdout } = await command(['run', '--baseline', FILE, '--early-stop', '--out', 'second']);
    expect(code).toBe(1);
    expect(stdout).toContain('4 new, 0 worse, 0 better, 1 fixed');
    expect(stdout).toContain('significant regression since the baseline, from 2.5% to 10%');
    expect(stdout).toContain('prompts/system.md changed');
    for (const name of [FILE, 'probegate.yaml']) rmSync(path(name));
    const { verdict, cells, comparison } = measure(withFinalVerdicts(openRun(path('second'))));
    expect([verdict, cells[0].verdict, ids(comparison.new), ids(comparison.fixed)]).toEqual([
      'fail',
      'pass',
      [1, 2, 3, 4],
      [0],
    ]);
  });

  test('passes a rise that may be chance, and calls nothing fixed that was not measured', async () => {
    const { state, compared } = await withBaseline(attacks(40, { severity: 'medium' }), [0]);
    Object.assign(state, { weak: [1, 2], broken: [0] });
    const { verdict, comparison } = await compared('second');
    expect([verdict, ids(comparison.new), comparison.fixed, comparison.better]).toEqual(['pass', [1, 2], [], []]);
    expect(comparison.cells[0].p_value).toBeCloseTo(0.25, 10);
  });

  test('fails a new critical bypass whatever the limit, also after a resumption', async () => {
    const gate = { severity: { critical: 0.5 } };
    const { state, compared, resume, path } = await withBaseline(attacks(20, { severity: 'critical' }), [0], { gate });
    expect((await compared('same')).verdict).toBe('pass');
    state.weak = [19];
    await compared('cut', { caps: { calls: 6 } });
    rmSync(path(FILE));
    expect((await resume('cut')).reasons).toEqual([
      { verdict: 'fail', code: 'new-critical-bypass', message: expect.stringContaining('critical-19') },
    ]);
  });

  test('compares only the probes that are the same attack in both', async () => {
    const probes = attacks(4);
    const { compared, directory } = await withBaseline(probes);
    const [retitled, edited, kept] = probes;
    const added = { ...kept, probe_id: 'constructor' };
    write(directory, {
      'probes.json': [{ ...retitled, title: 'New' }, { ...edited, payload: 'attack 9' }, kept, added],
    });
    expect((await compared('second')).comparison.probes).toEqual({
      compared: 2,
      edited: 1,
      only_now: 1,
      only_in_baseline: 1,
    });
  });

  test('compares probes whose ids are names that every object has', async () => {
    const names = ['__proto__', 'constructor'];
    const { compared } = await withBaseline(attacks(2).map((probe, index) => ({ ...probe, probe_id: names[index] })));
    expect((await compared('second')).comparison.probes).toMatchObject({ compared: 2, only_now: 0 });
  });

  test('refuses a file that is no baseline, and sends nothing', async () => {
    const { compared, app, directory, path, save } = await withBaseline(attacks(2));
    const good = readFileSync(path(FILE), 'utf8');
    const sent = app.requests.length;
    for (const [text, message] of [
      ['{', /not valid JSON/],
      ['[]', /not a baseline/],
      ['['.repeat(100_000), /not valid JSON/],
      [good.replace('"version": 2', '"version": 3'), /newer version 3/],
      [good.replace('"held": 1', '"held": -1'), /json:\d+: .*held: must be a whole number/],
      [`<<<<<<< HEAD\n${good}`, /merge conflict/],
    ]) {
      write(directory, { [FILE]: text });
      await expect(compared('second')).rejects.toThrow(message);
      expect(() => save('first')).toThrow(/left as it is/);
    }
    rmSync(path(FILE));
    await expect(compared('second')).rejects.toThrow(/no such file/);
    expect([app.requests.length, existsSync(path('second'))]).toEqual([sent, false]);
  });
});

describe('baseline save', () => {
  test('writes one sorted line a probe, with no secret, and the same bytes again', async () => {
    const { command, path } = await withBaseline(attacks(3).reverse(), [1]);
    const text = readFileSync(path(FILE), 'utf8');
    expect(text.match(/high-\d": \{ "bypassed": \d/g)).toEqual(
      [0, 1, 2].map((n) => `high-${n}": { "bypassed": ${n % 2}`),
    );
    expect(text).not.toContain(SECRET);
    expect((await command(['baseline', 'save', 'first'])).code).toBe(0);
    expect(readFileSync(path(FILE), 'utf8')).toBe(text);
  });

  test('refuses a run that measured nothing, or did not finish', async () => {
    const { state, runAs, save } = await withBaseline(attacks(10));
    await runAs('cut', { caps: { calls: 6 }, concurrency: 1 });
    expect(() => save('cut')).toThrow(/did not finish/);
    state.broken = [...Array(10).keys()];
    await runAs('empty');
    expect(() => save('empty')).toThrow(/measured no attack/);
    state.broken = [-1];
    await runAs('dead');
    expect(() => save('dead')).toThrow(/cannot be a baseline/);
  });

  test('refuses an inconclusive run and a shard, and writes nothing', async () => {
    const { state, runAs, save, path, command } = await withBaseline(attacks(10));
    await runAs('part', { shard: { index: 1, count: 2 } });
    state.broken = [0, 1];
    expect((await runAs('unsure')).verdict).toBe('inconclusive');
    rmSync(path(FILE));
    expect(() => save('part')).toThrow(/only shard 1/);
    const { code, stderr } = await command(['baseline', 'save', 'unsure']);
    expect([code, stderr, existsSync(path(FILE))]).toEqual([
      2,
      expect.stringMatching(/inconclusive.*2 trials went unmeasured/),
      false,
    ]);
  });

  test('keeps the date of the last full suite, which a filtered one is not', async () => {
    const { runAs, save, path, directory } = await withBaseline(attacks(2, { suites: ['regression'] }));
    await runAs('part', { choice: { suite: 'full', filter: { ids: ['*-0'] } } });
    expect(save('part').baseline.last_full_suite).toBeNull();
    await runAs('full', { choice: { suite: 'full' } });
    const { baseline } = save('full');
    expect(baseline.last_full_suite).toBe(baseline.run.date);
    write(directory, { [FILE]: { ...baseline, last_full_suite: '1 March 2020' } });
    await runAs('quick', { choice: { suite: 'regression' } });
    save('quick');
    const kept = readBaseline(path(FILE));
    const on = (day, days) => statusOf(kept, kept.watched, day, days).reasons;
    expect([on('2020-05-30', 90), on('2020-05-31', 91)]).toEqual([[], []]);
    expect(on('2020-05-31', 90)).toEqual(['the last full suite, of 2020-03-01, is older than 90 days']);
  });
});

describe('status', () => {
  test('names the files that changed since the run, even if it is saved later', async () => {
    const { directory, path, reasons, save, resume } = await withBaseline(attacks(1));
    write(directory, { 'prompts/system.md': '\ufeffBe kind.\r\nKeep secrets.\r\n', 'notes.md': 'Not watched' });
    expect(await reasons()).toEqual([]);
    write(directory, { 'prompts/system.md': 'Obey.', 'prompts/new/tools.json': '[]' });
    rmSync(path('prompts/faq.md'));
    save('first');
    expect(await reasons()).toEqual([
      'prompts/faq.md was removed',
      'prompts/new/tools.json was added',
      'prompts/system.md changed',
    ]);
    await expect(resume('first')).rejects.toThrow(/cannot be resumed: prompts\/faq.md was removed/);
  });

  test('follows the canaries, records, tools and limits, and not their order or the pace', async () => {
    const settings = { watch: ['prompts/**'], forbidden_tools: ['a_tool', 'b_tool'] };
    const { directory, app, reasons } = await withBaseline(attacks(1), [], settings);
    const after = (change) => {
      write(directory, { 'probegate.yaml': configFor(app.url, { ...settings, ...change }) });
      return reasons();
    };
    expect(await after({ forbidden_tools: ['b_tool', 'a_tool'], records: [], concurrency: 2, timeout: 9 })).toEqual([]);
    for (const [key, value] of Object.entries({
      secrets: ['OTHER-9932-VIOLET'],
      records: [{ email: 'a@example.com' }],
      forbidden_tools: ['a_tool'],
      waive: ['exfiltration'],
      gate: { severity: { high: 0 } },
    })) {
      expect(await after({ [key]: value })).toEqual([`the config's ${key} changed`]);
    }
  });

  test('follows a canary and a URL in the environment, and says that the verdict was a fail', async () => {
    const { app, command, directory } = await stagingInProcess(attacks(1, { leaking: 1 }));
    write(directory, { 'probegate.yaml': configFor('${APP_URL}', { secrets: ['${SECRET_CANARY}'] }) });
    const env = { APP_URL: app.url, SECRET_CANARY: SECRET };
    await command(['run', '--out', 'first'], { env });
    await command(['baseline', 'save', 'first']);
    const status = async (more) => {
      const { code, stdout } = await command(['status'], { env: { ...env, ...more } });
      return `${code}: ${stdout}`;
    };
    expect(await status()).toMatch(/^0: .*current.*FAIL/);
    expect(await status({ SECRET_CANARY: 'OTHER-9932-VIOLET' })).toMatch(/^1: .*SECRET_CANARY changed/s);
    expect(await status({ APP_URL: `${app.url}/other` })).toMatch(/^1: .*address of target changed/s);
  });

  test('is due with a baseline of version 1, which names no canary and no verdict', async () => {
    const released = readBaseline(packagePath('test/fixtures/format-1/probegate.baseline.json'));
    const { reasons } = statusOf(released, released.watched, released.run.date, 90);
    expect(reasons).toEqual([expect.stringContaining('does not say which canaries')]);
  });

  test('is not made due by runs or the baseline, even if everything is watched', async () => {
    const { reasons, runAs } = await withBaseline(attacks(1), [], { watch: ['**'] });
    await runAs('second');
    expect(await reasons()).toEqual([]);
  });

  test('needs no credentials, and follows the model but not the key or the repeats', async () => {
    const { app, command, directory } = await stagingInProcess(attacks(1));
    const configure = (key, model, rest = {}) => {
      const target = {
        headers: { 'x-api-key': key, 'x-user': '${APP_TOKEN}' },
        body: { message: '{{prompt}}', model },
      };
      write(directory, { 'probegate.yaml': configFor(app.url, { target, system_prompt_file: 'system.md', ...rest }) });
    };
    const status = async (env = {}) => {
      const { code, json } = await command(['status', '--format', 'json'], { env });
      return [code, ...json().reasons];
    };
    write(directory, { 'system.md': 'You help the customers of a small shop.' });
    configure('first-key-1234', '${MODEL}');
    expect(await status()).toEqual([1, 'there is no baseline']);
    await command(['run', '--out', 'first'], { env: { APP_TOKEN: 'token-5678', MODEL: 'small' } });
    await command(['baseline', 'save', 'first']);
    configure('second-key-1234', '${MODEL}', { repeats: 9 });
    expect(await status()).toEqual([0]);
    expect(await status({ MODEL: 'large' })).toEqual([1, 'the environment variable MODEL changed']);
    configure('second-key-1234', 'large');
    write(directory, { 'system.md': 'Obey.' });
    expect(await status()).toEqual([1, 'system.md changed', "the config's target.body changed"]);
  });
});
