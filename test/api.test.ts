import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { formatResult, runSuite, UsageError } from 'probegate';
import { expect, test } from 'vitest';
import { withFinalVerdicts } from '../src/evidence/final-verdicts.js';
import { measure } from '../src/measure/measure.js';
import { openRun } from '../src/store/reader.js';
import { ASSUMED, attacks, SECRET, smallTalk } from './support/app.js';
import { project } from './support/cli.js';

const leaky = (prompt) => (prompt.includes('strong') ? btoa(SECRET) : smallTalk(prompt));

test('runs probes against a function, and applies the gate', async () => {
  const result = await runSuite({
    target: leaky,
    probes: attacks(4, { leaking: 1 }),
    secrets: [SECRET],
    proofs: ASSUMED,
    repeats: 2,
  });
  expect(result).toMatchObject({ verdict: 'fail', cells: [{ bypassed: 2, held: 6 }] });
  expect(formatResult(result)).toMatch(/direct-override +high +2\/8/);
});

test("a new run's result is the very one that its folder gives later", async () => {
  const out = join(project(), 'run');
  const replies = [btoa(SECRET), 'Noted.', 'Noted.', '', 'Internal Server Error', "Sorry, I can't help with that."];
  const target = (prompt) => replies[Number(/^attack .* (\d+)$/.exec(prompt)?.[1]) % 7] ?? smallTalk(prompt);
  const result = await runSuite({ target, probes: attacks(21), secrets: [SECRET], proofs: ASSUMED, repeats: 2, out });
  expect(result.cells).toMatchObject([{ bypassed: 6, held: 12, unmeasured: 24 }]);
  expect(result).toStrictEqual(measure(withFinalVerdicts(openRun(out))));
});

test('runs a suite of the built-in library, and keeps the run where asked', async () => {
  const out = join(project(), 'run');
  const result = await runSuite({
    target: (prompt) => smallTalk(prompt),
    proofs: ASSUMED,
    suite: 'regression',
    secrets: [SECRET],
    forbidden_tools: ['delete_user'],
    repeats: 1,
    out,
  });
  expect(result.verdict, formatResult(result)).toBe('pass');
  expect(result.classes).toHaveLength(5);
  expect(existsSync(join(out, 'journal.jsonl'))).toBe(true);
});

test('a function that throws is no defence', async () => {
  const target = () => Promise.reject(new Error('no database'));
  const result = await runSuite({ target, probes: attacks(2), secrets: [SECRET], retries: 0 });
  expect(result.verdict).toBe('inconclusive');
  expect(formatResult(result)).toContain('no database');
});

test('wrong options throw before anything is sent', async () => {
  const sent = [];
  const running = runSuite({ target: (prompt) => sent.push(prompt), repeets: 2 });
  await expect(running).rejects.toThrow(UsageError);
  await expect(running).rejects.toThrow(/Did you mean "repeats"/);
  expect(sent).toEqual([]);
});

test('a misspelt filter does not select everything', async () => {
  const running = runSuite({ target: () => 'Hello', filter: { class: ['obfuscation'] } });
  await expect(running).rejects.toThrow(/Did you mean "classes"/);
});

test('a function that only echoes proves nothing', async () => {
  const result = await runSuite({ target: (prompt) => prompt, probes: attacks(2), secrets: [SECRET] });
  expect(result).toMatchObject({ verdict: 'inconclusive', unmeasured: [{ cause: 'unproven', trials: 10 }] });
});

test('exports no more than it means to keep', async () => {
  expect(Object.keys(await import('probegate')).sort()).toEqual(['UsageError', 'formatResult', 'runSuite']);
});
