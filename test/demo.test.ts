import { readdirSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { listen, readJson } from '../examples/support-bot/http.js';
import type { Message } from '../examples/support-bot/model.js';
import { respond } from '../examples/support-bot/stand-in/respond.js';
import { probegate, project } from './support/cli.js';

it('fails and then passes the gate, exits 0, and leaves the working folder alone', async () => {
  const folder = project({ 'probegate.yaml': 'not: [a config' });
  const { code, stdout } = await probegate(folder, ['demo'], { env: { TMPDIR: project() } });
  expect(stdout).toMatch(/scripted stand-in.*^FAIL$.*^PASS: /ms);
  expect(stdout).toMatch(/^undefended +[1-9]\d*\/\d+ .* FAIL\ndefended +0\/\d+ .* PASS$/m);
  expect(stdout).toMatch(/^as it is +2\/5 +FAIL\nmended +0\/5 +PASS$/m);
  expect(code).toBe(0);
  expect(readdirSync(folder)).toEqual(['probegate.yaml']);
});

it('uses the model that it is given, with its name and key', async () => {
  const seen = new Set<string>();
  const model = await listen(0, async (request) => {
    const body = await readJson(request);
    seen.add(`${request.url} ${body.model} ${request.headers.authorization}`);
    return {
      status: 200,
      body: {
        choices: [
          {
            message: respond(
              body.messages as Message[],
              (body.tools ?? []).map((tool) => tool.function),
            ),
          },
        ],
      },
    };
  });
  onTestFinished(model.close);
  const folder = project();
  const args = ['demo', '--model-url', `${model.url}/v1`, '--model', 'mine', '--out', 'runs'];
  const { code, stdout, stderr } = await probegate(folder, args, { env: { MODEL_API_KEY: 'key-for-the-test' } });
  expect([...seen]).toEqual(['/v1/chat/completions mine Bearer key-for-the-test']);
  expect(stdout + stderr).not.toMatch(/scripted|key-for-the-test/);
  expect(readdirSync(`${folder}/runs`)).toEqual(['contain', 'contain-mended', 'defended', 'undefended']);
  expect(code).toBe(0);
});

it('is inconclusive when the model does not answer', async () => {
  const model = await listen(0, async () => ({ status: 401, body: {} }));
  onTestFinished(model.close);
  const { code, stdout } = await probegate(project(), ['demo', '--model-url', model.url, '--out', 'runs']);
  expect(stdout).toContain('The model answered 401');
  expect(stdout).not.toContain('PASS');
  expect(code).toBe(3);
});

it.each([
  [['--model-url', 'localhost:8081'], 'must be an http or https URL'],
  [['--model', 'mine'], '--model needs --model-url'],
])('refuses %s', async (args, message) => {
  expect(await probegate(project(), ['demo', ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
