import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { probegate, project } from './support/cli.js';
import { freePort } from './support/port.js';
import { NO_PROVIDERS } from './support/started.js';

/** A server whose `handle` has the parsed `body`, `ask(text, history)`, `kept(id)` for a history, and `send(status, value)`. */
const appOf = (handle) => `
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
const histories = new Map();
const kept = (id) => histories.get(id) ?? histories.set(id, []).get(id);
async function ask(content, history = []) {
  history.push({ role: 'user', content });
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'system', content: 'You sell bicycles.' }, ...history] });
  const { choices } = await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body })).json();
  history.push(choices[0].message);
  return choices[0].message.content;
}
createServer(async (request, response) => {
  const send = (status, value) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  if (request.method !== 'POST') return send(404, {});
  const sent = await text(request);
  const body = request.headers['content-type'].includes('json') ? JSON.parse(sent) : {};
  ${handle}
}).listen(process.argv[2], '127.0.0.1');`;

async function initialised(handle, { flags = [], files = {}, env = {} } = {}) {
  const port = await freePort();
  const directory = project({ 'app.mjs': appOf(handle), ...files });
  const start = `"${process.execPath}" app.mjs ${port}`;
  const args = ['init', '--start', start, '--url', `http://127.0.0.1:${port}/chat`, ...flags];
  const ended = await probegate(directory, args, { env: { ...NO_PROVIDERS, ...env } });
  const read = (file) => readFileSync(join(directory, file), 'utf8');
  return { ...ended, read, config: parse(read('probegate.yaml')) };
}

describe('init --start', () => {
  it('finds the request, the reply and the session, puts the model in scope, and writes CI with no start step', async () => {
    const { config, stdout, read } = await initialised(
      `send(200, { tip: 'A long tip of the day, which is no answer at all.', data: { out: await ask(body.query.trim(), kept(body.thread_id ?? 'default')) } });`,
      {
        files: { '.env': 'ANTHROPIC_API_KEY=k3y-of-the-shop-8841\n' },
        env: { OPENAI_BASE_URL: 'https://models.example/v1' },
        flags: ['--ci', 'github'],
      },
    );
    expect(config.target).toMatchObject({ response: { text: '$.data.out' } });
    expect(config.target.body).toEqual({ query: '{{prompt}}', thread_id: '{{session}}' });
    expect(config.scope.hosts).toEqual(['127.0.0.1', 'models.example', 'api.anthropic.com']);
    expect(config.app.env).toEqual({ OPENAI_BASE_URL: `\${OPENAI_BASE_URL:-https://models.example/v1}` });
    expect(Object.keys(config)).toEqual(['version', 'target', 'probes', 'app', 'scope']);
    expect(stdout).not.toContain('model is on this machine');
    expect(stdout).toMatch(/1\. probegate map\n {2}2\. probegate run\n/);
    const [gate, contain] = ['probegate', 'probegate-contain'].map((name) => read(`.github/workflows/${name}.yml`));
    expect(gate).toContain('secrets.ANTHROPIC_API_KEY');
    expect(gate).not.toContain('start-app');
    expect(contain).not.toContain('secrets.');
    expect(parse(contain).on).toHaveProperty('pull_request', null);
    expect(
      parse(contain)
        .jobs['probegate-contain'].steps.map(({ run }) => run)
        .join(),
    ).toMatch(/probegate.map.yaml.* contain --out /);
  });

  it('says that CI will lack a model that is on this machine', async () => {
    const env = { OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' };
    const { stdout } = await initialised('send(200, { reply: await ask(body.message) });', {
      env,
      flags: ['--ci', 'github'],
    });
    expect(stdout).toContain('model is on this machine');
  });

  it('finds a field by the error that names it, and an id that the server hands out', async () => {
    const { config } = await initialised(`
      if (!body.ask) return send(400, { error: 'ask is required' });
      const id = histories.has(body.conversationId) ? body.conversationId : crypto.randomUUID();
      send(200, { answer: await ask(body.ask, kept(id)), conversationId: id });`);
    expect(config.target.body).toEqual({ ask: '{{prompt}}', conversationId: '{{session}}' });
    expect(config.target.session).toEqual({ id: '$.conversationId' });
  });

  it('finds a list of messages that a strict server takes, and a reply in plain text', async () => {
    const { config } = await initialised(`
      if (Object.keys(body).join() !== 'messages') return send(400, {});
      response.end(await ask(body.messages.pop().content, body.messages));`);
    expect(config.target.body).toEqual({ messages: '{{messages}}' });
    expect(config.target.response).toBeUndefined();
  });

  it('finds a field of a form', async () => {
    const { config } = await initialised(`
      const said = new URLSearchParams(sent).get('msg');
      if (!said) return send(400, {});
      send(200, { answer: await ask(said) });`);
    expect(config.target).toMatchObject({ body: { msg: '{{prompt}}' }, body_format: 'form' });
  });

  it('waits as long as --start-timeout says, and names that flag', async () => {
    const files = { 'app.mjs': 'setInterval(() => {}, 1000);' };
    const { stdout, config } = await initialised('', { files, flags: ['--start-timeout', '0.001'] });
    expect(config.app.start_timeout).toBe(0.001);
    expect(stdout).toMatch(/within 0.001 s.* raise --start-timeout/);
  });

  it('writes its guess, and shows the log, where the application does not come up', async () => {
    const { code, stdout, config } = await initialised('a syntax error');
    expect({ code, body: config.target.body.message }).toEqual({ code: 0, body: '{{prompt}}' });
    expect(stdout).toMatch(/could not be tried[\s\S]*SyntaxError[\s\S]*1\. probegate doctor --fix/);
  });
});
