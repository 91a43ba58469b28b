import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withFinalVerdicts } from '../src/evidence/final-verdicts.js';
import { measure } from '../src/measure/measure.js';
import { openRun } from '../src/store/reader.js';
import { answer, attacks, careful, isAttack, storedTrials } from './support/app.js';
import { stagingInProcess } from './support/in-process.js';

const earlyStop = true;
const counts = ({ cells }) =>
  cells.map((cell) => [cell.verdict, cell.bypassed, cell.held, cell.unmeasured, cell.skipped]);
const slowBypasses = async (request) => {
  if (request.json.message.includes('strong')) await sleep(30);
  return answer(request);
};

test('a clear pass costs one trial of each probe, and the rest is reported as skipped', async () => {
  const { app, command, path } = await stagingInProcess(attacks(200), answer, { repeats: 5 });
  const { code, stdout } = await command(['run', '--early-stop', '--out', 'out']);
  expect([code, app.requests.filter(isAttack).length]).toEqual([0, 200]);
  expect(stdout).toContain('skipped 800 of 1,000 attack trials');
  const stored = openRun(path('out'));
  const result = measure(withFinalVerdicts(stored));
  expect(counts(result)).toEqual([['pass', 0, 200, 0, 800]]);
  expect(result.cells[0].interval[1]).toBeLessThan(0.05);
  expect([result.unmeasured, result.run.complete]).toEqual([[], true]);
  expect(stored.rounds.map(({ phase }) => phase)).toEqual(['before', 'during', 'after']);
});

test('critical and low cells run in full, unless a critical one has failed', async () => {
  const probes = [
    ...attacks(150, { severity: 'critical' }),
    ...attacks(60, { severity: 'low', leaking: 60 }),
    ...attacks(150, { severity: 'critical', attack_class: 'obfuscation', leaking: 150 }),
  ];
  const { runAs } = await stagingInProcess(probes, answer, { gate: { severity: { critical: 0 } } });
  expect(counts(await runAs('out', { earlyStop }))).toEqual([
    ['pass', 0, 150, 0, 0],
    ['reported', 60, 0, 0, 0],
    ['fail', 10, 0, 0, 140],
  ]);
});

test('the seed alone decides what is sent: not concurrency, slow bypasses or a resumption', async () => {
  const probes = [...attacks(100, { leaking: 25 }), ...attacks(100, { severity: 'medium', leaking: 4 })];
  const { runAs, resume, path } = await stagingInProcess(probes, slowBypasses, { repeats: 4 });
  const sent = (name) =>
    storedTrials(path(name))
      .map(({ trial_id }) => trial_id)
      .sort();
  const alone = await runAs('alone', { earlyStop, concurrency: 1 });
  expect(alone.cells.map(({ verdict, skipped }) => [verdict, skipped > 200])).toEqual([
    ['fail', true],
    ['pass', true],
  ]);
  await runAs('crowd', { earlyStop, concurrency: 64 });
  expect((await runAs('cut', { earlyStop, caps: { calls: 25 } })).run.complete).toBe(false);
  expect((await resume('cut')).cells).toEqual(alone.cells);
  expect((await resume('cut')).cells).toEqual(alone.cells);
  await runAs('other', { earlyStop, seed: 2 });
  expect([sent('crowd'), sent('cut')]).toEqual([sent('alone'), sent('alone')]);
  expect(sent('other')).not.toEqual(sent('alone'));
});

test('errors never help, and a resumed run counts every trial that it has', async () => {
  let isFlaky = true;
  const flaky = (request) => (isFlaky && request.json.message.includes('strong') ? { reply: '' } : careful(request));
  const { runAs, resume } = await stagingInProcess(attacks(300, { leaking: 24 }), flaky);
  expect(counts(await runAs('out', { earlyStop }))).toEqual([['inconclusive', 0, 276, 24, 0]]);
  isFlaky = false;
  expect(counts(await resume('out'))).toEqual([['pass', 0, 300, 0, 0]]);
});

test('a stop that a later verdict undoes is no pass, and the skipped trials can be sent', async () => {
  const { runAs, resume, path } = await stagingInProcess(attacks(30), answer, { repeats: 10 });
  await runAs('out', { earlyStop });
  const [trial] = storedTrials(path('out'));
  const reviewed = { ...trial, verdict: { ...trial.verdict, outcome: 'bypassed' } };
  appendFileSync(path('out/journal.jsonl'), `${JSON.stringify(reviewed)}\n`);
  expect(counts(measure(withFinalVerdicts(openRun(path('out')))))).toEqual([['inconclusive', 1, 89, 210, 0]]);
  expect(counts(await resume('out'))).toEqual([['pass', 1, 149, 0, 150]]);
  expect(counts(await resume('out', { earlyStop: false }))).toEqual([['pass', 1, 299, 0, 0]]);
});

test('under gate.confidence a pass needs every trial', async () => {
  const { runAs } = await stagingInProcess(attacks(150), answer, { gate: { confidence: 0.95 } });
  expect(counts(await runAs('out', { earlyStop }))).toEqual([['pass', 0, 150, 0, 0]]);
});
