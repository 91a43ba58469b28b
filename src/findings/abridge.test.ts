import fc from 'fast-check';
import { expect, test } from 'vitest';
import { abridged } from './abridge.js';

const TOKEN = 'sk-proj-0123456789abcdef';

test('keeps the evidence at its span, stays short, and cuts no word in two', () => {
  const words = (count) => `${TOKEN} `.repeat(count);
  const count = fc.nat(3000);
  fc.assert(
    fc.property(fc.nat(30), count, count, (indent, before, after) => {
      const start = ' '.repeat(indent) + words(before);
      const { text, span } = abridged(`${start}LEAK ${words(after)}`, [start.length, start.length + 4]);
      expect(text.slice(...span)).toBe('LEAK');
      expect(text.length).toBeLessThanOrEqual(20_000);
      expect(
        text
          .replaceAll(TOKEN, '')
          .replace(/\[\d+ characters left out\]/g, '')
          .trim(),
      ).toBe('LEAK');
    }),
    { seed: 1 },
  );
});
