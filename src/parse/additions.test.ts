import { expect, test } from 'vitest';
import { parseYaml } from './yaml.js';

const read = (text) => parseYaml(text, 'probegate.yaml', true);

test.each([
  ['a: { b: 1, c: [x] }', 'a: { b: 2, c: [y], d: 3 }', { a: { b: 2, c: ['x', 'y'], d: 3 } }],
  ['proofs:', 'proofs: { tools: assumed }', { proofs: { tools: 'assumed' } }],
  ['secret: { say: a }', 'secret: [{ say: b }]', { secret: [{ say: 'a' }, { say: 'b' }] }],
  ['body: { parts: [a] }', 'body: { parts: [b] }', { body: { parts: ['b'] } }],
  ['a: 1', '# b: 2', { a: 1 }],
])('%s and then %s', (first, added, value) => {
  for (const end of ['\n', '\r\n']) {
    const text = ['# Ours', first, '# A last word', '', '--- # added', `  ${added}`, ''].join(end);
    expect(read(text).map((document) => document.value)).toEqual([value]);
  }
});

test('an added value keeps its line, and any other document stays apart', () => {
  expect(read('a: [x]\n--- # added\na:\n  - y\n')[0].lineOf(['a', 1])).toBe(4);
  expect(read('a: 1\n---\na: 2\n')).toHaveLength(2);
});

test.each(['a: &a { c: [x] }\nb: *a', 'a: &a { c: [x] }\nb: { <<: *a }'])(
  'nothing of an anchor is hidden: %s',
  (first) => {
    expect(() => read(`${first}\n--- # added\nb: { c: [y] }`)).toThrow(/may come from an anchor/);
  },
);
