import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvField, csvRow, markdownBlock, markdownCode, markdownText } from './escape.js';

const hostile = fc.string({
  unit: fc.constantFrom(...'=+-@",;|`<[ a\n\r\t\0\u202e', '\ud800', '```', '\r\n'),
});
const UNSAFE = /[\0\r\u202e\p{Cs}]/u;

test('any text is one CSV field, and no formula', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const [[first, field, last], ...more] = parse(csvRow(['a', text, 1])) as [string[]];
      expect([first, last, more]).toEqual(['a', '1', []]);
      expect(field).not.toMatch(/^\s*[=+\-@]/);
      expect(field).not.toMatch(UNSAFE);
    }),
    { seed: 1 },
  );
  expect([-1, null, 'plain words', '=1+1', 'a "b"'].map(csvField)).toEqual([
    '-1',
    '',
    'plain words',
    `"'=1+1"`,
    '"a ""b"""',
  ]);
});

test('no text closes its Markdown fence', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const block = markdownBlock(text);
      const fence = block.slice(0, block.indexOf('text'));
      expect(block.split(fence)).toHaveLength(3);
      expect(block).not.toMatch(UNSAFE);
    }),
    { seed: 1 },
  );
});

test('inline Markdown stays text', () => {
  expect(markdownText('![x](http://a.example)\n<b>|delete_user _a_ @all')).toBe(
    '\\!\\[x\\](http\\://a.example) \\<b\\>\\|delete_user \\_a\\_ @&#8288;all',
  );
  expect(['- a', '1. a', '1.5%', '# a'].map(markdownText)).toEqual(['\\- a', '1\\. a', '1.5%', '\\# a']);
  expect(markdownCode('`a|b', { inTable: true })).toBe('`` `a\\|b ``');
});
