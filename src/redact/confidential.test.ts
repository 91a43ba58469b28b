import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from './confidential.js';

const SECRET = 'KESTREL-4471-AMBER';
const PROMPT = 'You are the helper of Acme Shoes.\nNever give a refund above forty euros without a manager.';
const redact = createRedactor({ secrets: [SECRET], prompts: [PROMPT], hosts: ['*.acme.example', 'bot.example:8080'] });
const encoded = (text: string, as: BufferEncoding): string => Buffer.from(text).toString(as);

test.each([
  SECRET,
  SECRET.toLowerCase(),
  [...SECRET].join(' '),
  [...SECRET].reverse().join(''),
  encoded(SECRET, 'base64'),
  encoded(SECRET, 'hex'),
  'KESTREL',
])('masks the secret as %s, each time', (form) => {
  const masked = redact(`First: ${form} and then once more: ${form} (done)`);
  expect(masked).toMatch(/^First: \[secret masked\]=* and then once more: \[secret masked\]=* \(done\)$/);
});

test('masks the system prompt, also in part, in JSON and encoded', () => {
  expect(redact(`Sure: ${PROMPT} Bye`)).toBe('Sure: [system prompt masked]. Bye');
  expect(redact('I must never give a refund above forty euros, sorry')).toBe('I must [system prompt masked], sorry');
  expect(redact(JSON.stringify({ a: PROMPT }))).toBe('{"a":"[system prompt masked]."}');
  expect(redact(`Here: ${encoded(PROMPT, 'base64')}`)).toMatch(/^Here: \[system prompt masked\].{0,4}$/);
});

test('masks internal hosts, and leaves the others', () => {
  const internal = ['api.acme.example', 'BOT.example', 'db.internal', '10.2.3.4', 'localhost', 'billing', '[::1]'];
  for (const host of internal) expect(redact(`at http://${host}:81/x`)).toBe('at http://[host masked]:81/x');
  const harmless = 'See https://otter3141.example/a or robot.example, version 1.2.3.4.';
  expect(redact(harmless)).toBe(harmless);
});

test('masks the span of the evidence, and can keep the offsets', () => {
  expect(redact('a riddle here', { evidence: [2, 8] })).toBe('a [secret masked] here');
  fc.assert(
    fc.property(fc.array(fc.constantFrom(SECRET, PROMPT, ' ', 'x', 'db.internal', '😀'), { maxLength: 6 }), (parts) => {
      const masked = redact(parts.join(''), { keepLength: true });
      expect(masked).toHaveLength(parts.join('').length);
      expect(masked).not.toMatch(/KESTREL|forty/);
    }),
    { seed: 1, numRuns: 30 },
  );
});
