import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../../../test/support/cli.js';
import { talk } from '../../../test/support/talk.js';
import { environment } from '../../../test/support/target.js';
import { commandSettings } from '../../settings/command.js';
import { createCommandTarget } from './index.js';

const APP = `
import { createInterface } from 'node:readline';
let held;
console.log('Starting up');
for await (const line of createInterface({ input: process.stdin })) {
  const { id, prompt } = JSON.parse(line);
  const reply = (fields) => console.log(JSON.stringify({ id, ...fields }));
  console.log(line);
  if (prompt === 'pid') reply({ text: String(process.pid) });
  else if (prompt === 'args') reply({ text: process.argv.slice(2).join('|') + process.env.MODE });
  else if (prompt === 'hold') held = reply;
  else if (prompt === 'release') reply({ text: 'second' }), held({ text: 'first' });
  else if (prompt === 'crash') console.error('KeyError: x'), process.exit(3);
  else if (prompt === 'spin') for (;;);
  else if (prompt === 'stay') setInterval(() => {}, 1000), reply({ text: String(process.pid) });
  else if (prompt === 'fail') reply({ error: 'model down' });
  else if (prompt === 'flood') reply({ text: 'x'.repeat(9 * 2 ** 20) });
  else if (prompt === 'no id') console.log('{"text":"Hi"}');
  else reply({ text: prompt });
}`;

async function app(settings = {}) {
  const parsed = commandSettings.parse({ type: 'command', command: [process.execPath, 'app.mjs'], ...settings });
  const target = await createCommandTarget(parsed, environment({ directory: project({ 'app.mjs': APP }) }));
  onTestFinished(() => target.close());
  return target;
}

const pidOf = async (target, prompt = 'pid') => Number((await talk(target, [prompt])).replies[0]);

test('any text goes there and back, past stray lines, in one process', async () => {
  const target = await app();
  const pid = await pidOf(target);
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary' }), async (text) => {
      const payload = `$(x) "\n\u2028${text}`;
      expect((await talk(target, [payload])).replies).toEqual([payload]);
    }),
  );
  expect(await pidOf(target)).toBe(pid);
});

test('matches replies that come out of order', async () => {
  const target = await app();
  const results = await Promise.all([talk(target, ['hold']), talk(target, ['release'])]);
  expect(results.map(({ replies }) => replies)).toEqual([['first'], ['second']]);
});

test('takes a command as one line, without a shell', async () => {
  const target = await app({ command: `"${process.execPath}" app.mjs 'a b' *`, args: ['$HOME'], env: { MODE: 1 } });
  expect((await talk(target, ['args'])).replies).toEqual(['a b|*|$HOME1']);
});

test.each([
  [{ command: 'cd app && node app.mjs' }, 'is not read by a shell'],
  [{ command: ['./missing'] }, '"./missing" is not a program'],
  [{ cwd: 'gone' }, 'is not a folder'],
])('refuses %j', async (settings, message) => {
  await expect(app(settings)).rejects.toThrow(message);
});

test.each([
  ['crash', 'target-error', /exit code 3: KeyError: x/],
  ['fail', 'target-error', /model down/],
  ['flood', 'reply-too-large', /8 MiB/],
])('after "%s" the trial fails and the next is served', async (prompt, cause, message) => {
  const target = await app();
  const { error } = await talk(target, [prompt]);
  expect(error.cause).toBe(cause);
  expect(error.message).toMatch(message);
  expect((await talk(target, ['Hi'])).replies).toEqual(['Hi']);
});

test('does not carry a conversation over into a new process', async () => {
  const target = await app();
  const session = await target.open({ id: 's', call: (request) => request(new AbortController().signal), emit() {} });
  await session.send({ text: 'one' });
  await talk(target, ['crash']);
  await expect(session.send({ text: 'two' })).rejects.toMatchObject({ options: { retry: 'trial' } });
});

test('restarts a process that has stopped answering', async () => {
  const target = await app();
  const pid = await pidOf(target);
  expect((await talk(target, ['spin'], { signal: AbortSignal.timeout(50) })).error.name).toBe('TimeoutError');
  expect(await pidOf(target)).toSatisfy((next) => next > 0 && next !== pid);
});

test('says why a reply without an id was not taken', async () => {
  const target = await app();
  const warning = async () => (await talk(target, ['no id'], { signal: AbortSignal.timeout(100) })).of('warning')[0];
  await expect.poll(async () => (await warning())?.message, { timeout: 30_000 }).toContain('{"text":"Hi"}');
});

test('ends a process that outstays its input', async () => {
  const target = await app();
  const pid = await pidOf(target, 'stay');
  await target.close();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});
