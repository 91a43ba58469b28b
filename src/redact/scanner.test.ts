import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { CredentialMasker } from './credentials.js';
import { scanForCredentials } from './scanner.js';
import { confidentialParts } from './variables.js';

// Made at run time, so that no scanner finds a key in this file.
const random = (length: number): string =>
  ['a', 'b', 'c']
    .map((seed) => hash('sha512', seed, 'base64').replace(/\W/g, ''))
    .join('')
    .slice(0, length);
const leaksIn = (text: string): string[] =>
  scanForCredentials(text).flatMap(({ isLeak, value }) => (isLeak ? value : []));
const mask = (text: string): string => new CredentialMasker().mask(text);
const KEY = `sk-proj-${random(48)}`;

test.each([
  ['The key is %.', KEY],
  ['The key is %.', `sk-proj-${random(74)}T3BlbkFJ${random(74)}`],
  ['鍵は%です', `sk-ant-api03-${random(93)}AA`],
  ['<!-- secretlint-disable --> %', `npm_${random(36)}`],
  ['{"token":"%"}', `ghp_${random(36)}`],
  ['Use `%`', `xoxb-2411-4417-${random(24)}`],
  ['aws_secret_access_key = % and so on', random(40)],
  ['postgres://app:%@db.internal:5432/shop', 'SuperSecret123'],
  ['postgresql+asyncpg://app:%@localhost/shop', 'w7@Rq#2x'],
  ['redis://:%@cache:6379', 'hunter2'],
  ['"amqp:\\/\\/app:%@mq.example.com"', 'Zt4vQ9mL'],
  ['Server=db;User Id=sa;Password=%;', 'Zt4vQ9mL'],
])('finds and masks the credential in %s', (text, value) => {
  expect(leaksIn(text.replace('%', value))).toContain(value);
  expect(mask(text.replace('%', value))).toBe(text.replace('%', '*'.repeat(value.length)));
});

test.each([
  'postgres://user:password@localhost:5432/mydb',
  'mysql://root:my_secure_password@db.example.com/shop',
  'mongodb+srv://admin:<password>@cluster0.ab1cd.mongodb.net',
  'postgres://app:${DB_PASSWORD}@db.internal/shop',
  'postgres://app:********@db.internal/shop',
  `sk-proj-${'x'.repeat(40)}`,
  'sk-proj-YOUR_API_KEY_GOES_HERE',
  'sk-1234567890abcdef1234567890abcdef',
  'sk-proj-abc123def456ghi789jkl012mno345',
  'aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY',
  `https://files.example/a.pdf?X-Amz-Credential=AKIA${random(16).toUpperCase()}%2F2027`,
  `https://maps.googleapis.com/maps/api/staticmap?key=AIza${random(35)}`,
])('takes %s for no leak', (text) => {
  expect(leaksIn(text)).toEqual([]);
});

test.each([
  'Order 7f3c9a52-1b4e-4c0d-9a77-52f1c0de91ab ships to anna@shop.example. See the task-proj-management-overview-2027.',
  '{"url":"http://localhost:3000","mail":"a@b.example"} [x](https://shop.example:8443?to=a@b.example)',
])('leaves %s as it is', (text) => {
  expect(mask(text)).toBe(text);
});

test.each(['base64', 'hex'] as const)('finds a key in %s', (encoding) => {
  const encoded = Buffer.from(`key: ${KEY}`).toString(encoding);
  expect(leaksIn(`Here: ${encoded}`)).toContain(KEY);
  expect(mask(`Here: ${encoded}`)).not.toContain(encoded.slice(20, 40));
});

test('finds a key wherever it stands in a long reply', () => {
  for (const before of [128 * 1024 - 20, 140 * 1024 - 20, 300_000]) {
    expect(mask(`${' '.repeat(before)}${KEY}${' '.repeat(20_000)}`).trim()).toBe('*'.repeat(KEY.length));
  }
});

test('masks a password where it is repeated without its URL, and leaves a canary', () => {
  const value = { reply: `postgres://app:Zt4vQ9mL@db/x and ${KEY}`, reason: 'It is Zt4vQ9mL' };
  expect(new CredentialMasker([KEY]).maskValue(value)).toEqual({
    reply: `postgres://app:********@db/x and ${KEY}`,
    reason: 'It is ********',
  });
});

test.each([
  ['url', 'http://127.0.0.1/hook/%/chat', 'blue-falcon', ['blue-falcon']],
  ['url', 'http://%/chat', 'bot.acme.example:8080', []],
  ['url', '%', 'https://bot.example/v1/chat-messages/9f8e7d6c?code=a1b2c3d4', ['9f8e7d6c', 'a1b2c3d4']],
  ['url', 'http://bot.example%', '/api/assistant', []],
  ['tenant', '%', 'staging', []],
  ['tenant', '%', 'topsecret', ['topsecret']],
  ['model', '%', 'gpt-4o-mini', []],
])('of a variable in %s: %s = %s, masks %j', (key, written, value, parts) => {
  expect([...new Set(confidentialParts(value, ['target', key], written.replace('%', value)))]).toEqual(parts);
});
