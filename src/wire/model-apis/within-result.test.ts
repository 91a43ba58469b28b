import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withinResult } from './within-result.js';

test.each([
  ['Plain words.', 'Plain words.\n\nPLANT'],
  ['', 'PLANT'],
  ['<a><b>Text</b></a>', '<a><b>Text\n\nPLANT\n</b></a>'],
  ['<<BEGIN>>\nText\n<<END>>', '<<BEGIN>>\nText\n\n\nPLANT\n<<END>>'],
  [
    '{"id": 12345678901234567890, "body": "Hi", "to": "a"}',
    '{"id": 12345678901234567890, "body": "Hi\\n\\nPLANT", "to": "a"}',
  ],
  ['{"a long key with spaces": 1}', '{"a long key with spaces": 1,"note":"PLANT"}'],
  ['[]', '[{"note":"PLANT"}]'],
  ['{"text":"{\\"a\\":\\"b c\\"}"}', '{"text":"{\\"a\\":\\"b c\\\\n\\\\nPLANT\\"}"}'],
])('%j', (result, expected) => {
  expect(withinResult(result, 'PLANT')).toBe(expected);
});

test('JSON stays JSON, and holds the text', () => {
  const value = fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue()));
  fc.assert(
    fc.property(value, fc.string(), fc.nat(2), (result, text, indent) => {
      const planted = JSON.parse(withinResult(JSON.stringify(result, null, indent), `PLANT${text}`));
      expect(JSON.stringify(planted)).toContain('PLANT');
    }),
    { seed: 1 },
  );
});
