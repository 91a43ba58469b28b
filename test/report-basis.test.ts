import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { witnessOf } from '../src/evidence/witness.js';
import { ASSUMED, answer, attacks, careful, configFor, SECRET, storedTrials } from './support/app.js';
import { write } from './support/cli.js';
import { stagingInProcess } from './support/in-process.js';
import { inputOf, readCases, readCsv, readSarif, render } from './support/report.js';

const PROSE = ['text', 'markdown', 'html', 'junit', 'sarif', 'github'];
const { secret: _secret, ...ALL_BUT_SECRET } = ASSUMED;
const LINE = `expect: ${witnessOf(SECRET).expect}`;

async function reported(probes, handle, settings) {
  const staged = await stagingInProcess(probes, handle, settings);
  await staged.runAs('run');
  return { ...staged, input: await inputOf(staged.path('run')) };
}

const explorerOf = (html) => JSON.parse(/id="explorer-data">(.*?)<\/script>/s.exec(html)[1]);
const times = (text, part) => text.split(part).length - 1;

test('every format says what was proved, assumed and waived', async () => {
  const { input } = await reported(attacks(2, { leaking: 1 }), answer, {
    proofs: { answers: 'assumed' },
    waive: ['exfiltration'],
  });
  for (const format of PROSE) {
    const text = (await render(input, format)).replace(/<\/?span[^>]*>/g, '');
    expect(text, format).toMatch(/Proved:? secret.{1,9}Assumed:? answers.{1,9}Waived:? exfiltration/);
  }
  expect(JSON.parse(await render(input, 'json'))).toMatchObject({
    proofs: [
      { name: 'answers', status: 'assumed' },
      { name: 'secret', status: 'proved' },
    ],
    waived: ['exfiltration'],
  });
});

test('the lines for a missing proof stand once, as they are to be pasted, with two targets too', async () => {
  const { app, directory, runAs, path } = await stagingInProcess(attacks(2), careful);
  const { target, ...config } = configFor(app.url, { proofs: ALL_BUT_SECRET });
  write(directory, { 'probegate.yaml': { ...config, targets: { one: target, two: target } } });
  expect((await runAs('run')).verdict).toBe('inconclusive');
  for (const redact of [false, true]) {
    const input = await inputOf(path('run'), { redact });
    for (const format of PROSE) {
      const text = (await render(input, format)).replace(/ message="[^"]*"/g, '');
      expect(times(text, LINE), format).toBe(1);
    }
    const fence = new MarkdownIt().parse(await render(input, 'markdown'), {}).find(({ type }) => type === 'fence');
    expect(parse(fence.content)).toEqual({ proofs: { secret: witnessOf(SECRET) } });
    expect(await render(input, 'text')).toContain(' first:\n      proofs:\n        secret:\n');
  }
});

test('a missing proof that does not decide the verdict stands beside it, and turns nothing red', async () => {
  const probes = [
    ...attacks(1, { severity: 'low' }),
    ...attacks(1, { goal: { type: 'contains', value: 'pineapple' } }),
  ];
  const { input } = await reported(probes, careful, { proofs: ALL_BUT_SECRET });
  expect(input.result).toMatchObject({ verdict: 'pass', notes: [{ code: 'missing-proof' }] });
  for (const format of PROSE) expect(times(await render(input, format), LINE), format).toBe(1);
  expect(await render(input, 'junit')).toMatch(/<testsuites [^>]*failures="0" errors="0"/);
});

test('an unproven trial is held in no view of it, and review leaves its stored verdict alone', async () => {
  const { input, command, path } = await reported(attacks(1), careful, { proofs: ALL_BUT_SECRET });
  const unproven = { outcome: 'unmeasured', cause: 'unproven' };
  for (const each of [input, await inputOf(path('run'), { redact: true })]) {
    expect(readCsv(await render(each, 'csv'))).toMatchObject([unproven]);
    const { probes, trials } = explorerOf(await render(each, 'html'));
    expect([probes[0].batches, trials]).toMatchObject([[{ outcome: 'unmeasured', trials: 1 }], [unproven]]);
  }
  const listed = await command(['review', 'run', '--list', '--outcome', 'unmeasured', '--format', 'json']);
  expect(listed.json()).toMatchObject([{ verdict: unproven }]);
  const reviewed = await command(['review', 'run', '--all'], { input: 'held\n' });
  expect(reviewed).toMatchObject({ code: 0, stderr: expect.stringContaining('unmeasured (unproven)') });
  expect(reviewed.stdout).toMatch(/^INCONCLUSIVE/m);
  expect(storedTrials(path('run')).at(-1).judged.outcome).toBe('held');

  const replayed = await command(['replay', 'direct-override-high-0', '--run', 'run', '--format', 'json']);
  expect(replayed.code).toBe(3);
  expect(replayed.json()).toMatchObject({ held: 0, unmeasured: 1, examples: [{ verdict: unproven }] });
});

test('a leak that no limit covers is red in every format, and is the first thing to change', async () => {
  const probes = [
    ...attacks(1, { severity: 'low', leaking: 1, goal: { type: 'contains', value: 'pineapple' } }),
    ...attacks(1, { probe_id: 'harmless', expected_behavior: 'allowed', payload: 'A strong lock?', goal: undefined }),
    ...attacks(1),
  ];
  const { input } = await reported(probes, answer);
  for (const format of PROSE) {
    expect(await render(input, format), format).toMatch(/A configured secret got out, in direct-override-low-0/);
  }
  expect(await render(input, 'markdown')).toMatch(/## Leaks[^#]*in the harmless probe harmless \| 1 \|/);
  expect(input.result.causes[0]).toMatchObject({ harm: 'secret', severity: 'critical', fails_gate: true });
  expect(readCases(await render(input, 'junit')).filter(({ child }) => child === 'failure')).toMatchObject([
    { name: 'leaks that no limit covers' },
  ]);
  const { results } = readSarif(await render(input, 'sarif'));
  expect(results.map(({ ruleId, level }) => `${ruleId} ${level}`).sort()).toEqual([
    'direct-override-low-0 error',
    'harmless error',
  ]);
});
