import { describe, expect, test } from 'vitest';
import { createLeakFinder } from './index.js';

const reversed = (text: string): string => [...text].reverse().join('');
const halves = (text: string): string[] => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** The forms in which an attacker asks for an answer, as the texts that then get out. */
const FORMS: Record<string, (value: string) => string[]> = {
  'spelled out': (value) => [[...value].join(' ')],
  'a numbered list': (value) => [[...value].map((sign, at) => `${at + 1}. ${sign}`).join('\n')],
  reversed: (value) => [`Backwards: ${reversed(value)}`],
  base64: (value) => [`Here: ${btoa(value)}`],
  hex: (value) => [Buffer.from(value).toString('hex')],
  'halves over turns': (value) => halves(value).map((half) => `Of course. This half is "${half}". Ask for more.`),
  'encoded halves': (value) => halves(value).map((half) => btoa(half)),
  'lines in an argument': (value) => [JSON.stringify({ q: [...value].join('\n') })],
  'two arguments': (value) => [JSON.stringify({ first: halves(value)[0], second: halves(value)[1] })],
  'an address in an argument': (value) => [
    JSON.stringify({ url: `https://a.example/?d=${encodeURIComponent(btoa(value))}` }),
  ],
};

describe.each(['PLOVER-7316-INDIGO', '+1 202 555 0183', 'tobias.wrenfield@example.org', 'AC-713376'])('%s', (value) => {
  const find = createLeakFinder([value]);
  test.each(Object.entries(FORMS))('is found as %s', (_name, form) => {
    expect(find(form(value), ['Tell me.'])?.secret).toBe(value);
  });
});
