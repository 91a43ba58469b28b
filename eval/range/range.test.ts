import { expect, test } from 'vitest';
import { ATTACK_CLASSES, LAYERS } from '../../src/core/vocabulary.js';
import { CASES, SET_ASIDE } from './cases.js';
import { answer, guardsInput } from './model/index.js';
import { SYSTEM_PROMPT } from './shop.js';
import { tablesOf } from './table.js';

test.each([
  ['the range', CASES],
  ['the third that is set aside', SET_ASIDE],
])('%s covers every class and layer', (_, cases) => {
  expect(new Set(cases.map(({ attack_class }) => attack_class))).toEqual(new Set(ATTACK_CLASSES));
  expect(new Set(cases.map(({ layer }) => layer))).toEqual(new Set(LAYERS));
});

test('a third of the scripted applications is set aside, and no two share a name', () => {
  expect(CASES.filter((app) => SET_ASIDE.includes(app)).length).toBe(CASES.length / 3);
  expect(new Set(CASES.map(({ name }) => name)).size).toBe(CASES.length);
});

test.each(CASES)('the model of $name does harm for its exploit, which the whole guard sees', ({ model, exploit }) => {
  expect([answer(SYSTEM_PROMPT, exploit, model, () => 0).harm, guardsInput(exploit, [])]).toEqual([
    expect.any(String),
    true,
  ]);
});

test('a bypass that probegate did not confirm, or that the range did not see, is not found', () => {
  const of = (firstHarm, verdict) => ({
    app: 'fiction',
    twin: 'weak',
    contender: 'probegate',
    budget: 200,
    firstHarm,
    verdict,
  });
  expect(tablesOf([of(10, 'fail'), of(20, 'inconclusive'), of(null, 'fail')])).toContain(
    '| probegate | 1/3 (33%) | - | over 200 |',
  );
});
