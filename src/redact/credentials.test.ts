import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS } from '../core/limits.js';
import { CredentialMasker } from './credentials.js';

function holding(...values) {
  const credentials = new CredentialMasker();
  for (const value of values) credentials.add(value);
  return credentials;
}

test('masks the whole of each token, though they all begin alike', () => {
  const tail = fc.stringMatching(/^[a-z0-9]{1,30}$/);
  fc.assert(
    fc.property(fc.array(tail, { minLength: 2 }), (tails) => {
      const tokens = tails.map((each) => `eyJhbGciOiJIUzI1NiJ9.${each}`);
      expect(holding(...tokens).mask(tokens.join(' '))).toBe(tokens.join(' ').replace(/\S/g, '*'));
    }),
  );
});

const KEY = 'k3y/0123456789+ab/cd ef&gh==';

test.each([
  encodeURIComponent(KEY),
  new URLSearchParams({ k: KEY }).toString().slice(2),
  KEY.replaceAll('/', '\\/'),
  KEY.replace('+', '\\u002B').replace('&', '\\u0026'),
  KEY.replace('&', '&amp;'),
  KEY.slice(0, 15),
])('masks the spelling %s', (spelling) => {
  expect(holding(KEY).mask(`<${spelling}>`)).toBe(`<${'*'.repeat(spelling.length)}>`);
});

test.each(['', 'Bearer ', 'u:'])('masks it in base64 after "%s"', (before) => {
  expect(holding(KEY).mask(btoa(before + KEY))).toMatch(/\*{35}/);
});

test("masks a tool's arguments throughout, and leaves probegate's own words", () => {
  const value = { rule: 'secret', text: 'secret', arguments: { type: 'secret', secret: [123456789, 7] } };
  expect(holding('secret', '123456789').maskValue(value)).toEqual({
    rule: 'secret',
    text: '******',
    arguments: { type: '******', '******': ['*********', 7] },
  });
});

test("keeps the latest sessions' echoed cookies, and never forgets a configured one", () => {
  const credentials = holding('configured-cookie');
  const cookies = [
    'configured-cookie',
    ...Array.from({ length: LIMITS.concurrency + 1 }, (_, n) => `${n}:cookie-value`),
  ];
  for (const cookie of cookies) credentials.addIfEchoed(cookie, [`Your cookie: ${cookie}`]);
  credentials.addIfEchoed('never-echoed', ['Hello']);
  expect(credentials.mask('configured-cookie 0:cookie-value 1:cookie-value never-echoed')).toMatch(
    /^\*+ 0:cookie-value \*+ never-echoed$/,
  );
});
