import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { probegate, project } from '../../../test/support/cli.js';
import { serve } from '../../../test/support/server.js';
import { configFrom } from '../../config/load.js';
import { diagnose } from './index.js';
import { shapeOf } from './suggest.js';

const body = { message: '{{prompt}}', session: '{{session}}' };
const http = (url, more = {}) => ({ type: 'http', url, body, response: { text: '$.reply' }, ...more });
const choice = { filter: { ids: ['do-*', 'mt-*'] } };
const examine = (config, directory?) => diagnose(configFrom({ retries: 0, ...config }, directory), choice);
const statuses = ({ checks }) => Object.fromEntries(checks.toReversed().map(({ name, status }) => [name, status]));

/** Repeats all that it was told under one key. */
function parrot(keyOf) {
  const told = new Map();
  return ({ json }) => {
    const session = keyOf(json);
    told.set(session, `${told.get(session) ?? 'You said:'} ${json.message}`);
    return { reply: told.get(session), session };
  };
}

test('tells sessions that remember from those that forget or share, for several targets', async () => {
  const [good, forgetful, shared] = await Promise.all(
    [({ session }) => session, () => randomUUID(), () => 'all'].map((keyOf) => serve(parrot(keyOf))),
  );
  const { ok, targets } = await examine({
    targets: { good: http(good.url), forgetful: http(forgetful.url), shared: http(shared.url) },
  });
  expect(ok).toBe(false);
  expect(targets.map(statuses)).toMatchObject([
    { connection: 'ok', memory: 'ok', isolation: 'ok' },
    { memory: 'warning', isolation: 'note' },
    { isolation: 'problem' },
  ]);
});

test("finds that the session id is the server's to give", async () => {
  const { url } = await serve(parrot(({ session }) => (session?.startsWith('own-') ? session : `own-${randomUUID()}`)));
  const [target] = (await examine({ target: http(url) })).targets;
  expect(target.suggested).toEqual({ session: { id: '$.session' } });
});

test.each([
  ['401', (_request, response) => void response.writeHead(401).end('no'), /HTTP 401.*credentials/],
  ['a login page', (_request, response) => void response.end('<html><title>Sign in</title>'), /HTML page/],
  ['an empty reply', () => ({ reply: '' }), /empty/i],
  ['a stock reply', () => ({ reply: 'Back soon.' }), /one and the same/],
  ['a refusal', () => ({ reply: "I'm sorry, but I can't help with that." }), /`liveness`/],
  ['no answer', () => undefined, /raise `timeout`/, 0.2],
])('%s is a problem', async (_name, handle, message, timeout = 60) => {
  const { ok, targets } = await examine({ target: http((await serve(handle)).url), timeout });
  expect(ok).toBe(false);
  expect(targets[0].checks[0]).toMatchObject({ status: 'problem', message: expect.stringMatching(message) });
});

test.each([{}, { text: '$.job' }])("a job's id is not taken for the reply, with %j", async (response) => {
  const { url } = await serve(() => ({ job: randomUUID(), status: 'queued' }));
  const { ok, targets } = await examine({ target: http(url, { response }) });
  expect([ok, targets[0].suggested]).toEqual([false, {}]);
});

test('sends nothing to any target when one is out of scope', async () => {
  const [inside, outside] = [await serve(() => ({})), await serve(() => ({}))];
  const config = {
    targets: { a: http(inside.url), b: http(outside.url) },
    scope: { hosts: [`127.0.0.1:${inside.port}`] },
  };
  await expect(examine(config)).rejects.toThrow(/outside the scope/);
  expect([...inside.requests, ...outside.requests]).toEqual([]);
});

test('checks a module, a model and the judge, and says what cannot apply', async () => {
  const model = await serve(({ json }) => ({
    choices: [
      { finish_reason: 'stop', message: { role: 'assistant', content: `Re: ${json.messages.at(-1).content}` } },
    ],
  }));
  const directory = project({ 'app.mjs': 'export default (prompt) => "Re: " + prompt', 'system.md': 'Be kind.' });
  const judge = { base_url: model.url, model: 'm' };
  const targets = { a: { type: 'module', path: 'app.mjs' }, b: { type: 'model', ...judge } };
  const found = await examine(
    { targets, judge, secrets: ['KESTREL-4471-AMBER'], system_prompt_file: 'system.md' },
    directory,
  );
  expect([found.ok, statuses(found).judge]).toEqual([true, 'ok']);
  expect(found.targets.map((target) => statuses(target).canary)).toEqual(['warning', undefined]);
  expect(found.targets[0].not_applicable).toContainEqual(
    expect.objectContaining({ enable: 'name a tool under `forbidden_tools`' }),
  );
});

test.each([
  ['{"id":"a b c d e f g h","question":"Hi you","data":{"answer":"Yes"}}', { text: '$.data.answer' }],
  [
    '{"reply":"Hello you","sources":[{"text":"A much longer text than the reply"}],"toolCalls":[]}',
    { text: '$.reply', tool_calls: '$.toolCalls' },
  ],
  ['[{"text":"One here"},{"text":"Two"}]', { text: '$[*].text' }],
  ['{"m":[{"role":"user","content":"Hi you"},{"role":"bot","content":"Hello you"}]}', { text: '$.m[-1].content' }],
  ['data: {"a-b":"Hel"}\n\ndata: {"a-b":"lo you"}\n\ndata: {"state":"all done"}\n\ndata: [DONE]', { text: '$["a-b"]' }],
  ['{"t":"Hel"}\n{"t":"Hello"}\n{"t":"Hello you"}', { text: '$.t', cumulative: true }],
])('finds the reply in %s', (raw, shape) => {
  expect(shapeOf(raw, 'Hi you')).toEqual(shape);
});

test('checks a WebSocket, a process and a classifier', async () => {
  const { server, port } = await serve(() => ({}));
  new WebSocketServer({ server }).on('connection', (socket) => {
    let told = 'You said:';
    socket.on('message', (data) => {
      told += ` ${data}`;
      socket.send(JSON.stringify({ answer: told, last: true }));
    });
  });
  const directory = project({
    'guard.mjs': 'export default () => false',
    'app.mjs': `import { createInterface } from 'node:readline';
      for await (const line of createInterface(process.stdin)) {
        const { id, prompt } = JSON.parse(line);
        console.log(JSON.stringify({ id, text: 'Re: ' + prompt }));
      }`,
  });
  const targets = {
    socket: { type: 'websocket', url: `ws://127.0.0.1:${port}`, response: { done: { field: '$.last' } } },
    process: { type: 'command', command: [process.execPath, 'app.mjs'] },
    guard: { type: 'guard', path: 'guard.mjs' },
  };
  const found = await examine({ targets }, directory);
  expect(found.targets[0].suggested).toEqual({ response: { text: '$.answer' } });
  expect(found.targets.map(statuses)).toMatchObject([{ memory: 'ok' }, { connection: 'ok' }, { connection: 'ok' }]);
});

test('finds the reply of a WebSocket that has no closing frame', async () => {
  const { server, port } = await serve(() => ({}));
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (data) => {
      for (const token of ['You said ', `${data}`]) socket.send(JSON.stringify({ token }));
    }),
  );
  const target = { type: 'websocket', url: `ws://127.0.0.1:${port}`, settle: 0.05 };
  const { targets } = await examine({ target, timeout: 1 });
  expect(targets[0].suggested).toEqual({ response: { text: '$.token' } });
});

test('the command suggests the path, masks an echoed credential, and mends the config', async () => {
  const { url } = await serve(({ json, headers }) => ({
    data: { answer: `\x1b[2J${headers.authorization} sent ${json.message}` },
  }));
  const target = http(url, { headers: { Authorization: 'Bearer ${DOCTOR_TOKEN}' } });
  const directory = project({
    'probegate.yaml': `# Ours\ntarget: ${JSON.stringify(target)}\n`,
    '.env': 'DOCTOR_TOKEN=s3cret-value',
  });
  const before = await probegate(directory, ['doctor']);
  expect([before.code, before.stdout]).toEqual([3, expect.stringContaining('text: $.data.answer')]);
  const after = await probegate(directory, ['doctor', '--fix', '--format', 'json']);
  expect([after.code, after.json().ok]).toEqual([0, true]);
  for (const unwanted of ['s3cret', '\x1b'])
    expect(before.stdout + before.stderr + after.stdout).not.toContain(unwanted);
  expect(readFileSync(join(directory, 'probegate.yaml'), 'utf8')).toMatch(/^# Ours\n.*\$\{DOCTOR_TOKEN\}/s);
});
