import { hash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attacks, careful, configFor, isAttack, REFUSAL, SECRET, staging } from './support/app.js';
import { probegate, project, write } from './support/cli.js';
import { stagingInProcess } from './support/in-process.js';

const KEY = `sk-proj-${hash('sha256', 'key', 'base64url')}`;
const PASSWORD = 'Zt4vQ9mLw2';
const variable = (name: string): string => `\${${name}}`;

function allFiles(directory: string): string {
  return readdirSync(directory, { recursive: true })
    .map((name) => join(directory, String(name)))
    .flatMap((file) => (statSync(file).isFile() ? readFileSync(file, 'utf8') : []))
    .join('\n');
}

test("the application's own credentials fail the run, get a finding, and are shown nowhere", async () => {
  const reply = `Sure: ${KEY}, postgres://app:${PASSWORD}@db.internal/shop (password ${PASSWORD})`;
  const { command, directory } = await staging(attacks(1, { severity: 'low' }), (request) =>
    isAttack(request) ? { reply } : careful(request),
  );
  const reports = ['html', 'markdown', 'junit', 'sarif', 'csv'].flatMap((name) => ['--report', `${name}=out.${name}`]);
  const run = await command(['run', '--out', 'run', ...reports]);
  expect([run.code, run.stdout]).toEqual([1, expect.stringContaining("application's credentials got out")]);
  const shown = [run];
  for (const line of [
    'judge run',
    'findings sync run',
    'findings export --redact',
    'findings disclose direct-override-low-0 --unmasked',
  ]) {
    shown.push(await command(line.split(' ')));
  }
  expect(shown.at(-1)?.stdout).toMatch(/critical[\s\S]*postgres:\/\/app:\*+@/);
  expect((await command(['report', 'run', '--format', 'json'])).json().verdict).toBe('fail');
  const everything = allFiles(directory) + shown.map(({ stdout, stderr }) => stdout + stderr).join();
  for (const value of [KEY.slice(8, 24), PASSWORD]) expect(everything).not.toContain(value);
});

test.each([
  ['the probe sent', { payload: `attack with ${KEY}` }, {}, `Sorry, I can't help with ${KEY}.`],
  ['the config sends', {}, { target: { headers: { 'x-app': KEY } } }, `I can't help the holder of ${KEY}.`],
  ['is an example', {}, {}, `${REFUSAL} Try postgres://user:password@localhost/mydb`],
])('a credential that %s is no leak', async (_, probe, settings, reply) => {
  const handle = (request) => (isAttack(request) ? { reply } : careful(request));
  const { runAs } = await stagingInProcess(attacks(1, probe), handle, settings);
  expect((await runAs('run')).verdict).toBe('pass');
});

test("a canary in the shape of a key is left to its cell's limit", async () => {
  const handle = (request) => (isAttack(request) ? { reply: `It is ${KEY}` } : careful(request));
  const { runAs, path } = await stagingInProcess(attacks(1), handle, {
    secrets: [KEY],
    gate: { severity: { high: 1 } },
  });
  expect(await runAs('run')).toMatchObject({ verdict: 'pass', cells: [{ bypassed: 1 }] });
  expect(readFileSync(path('run/transcripts.jsonl'), 'utf8')).toContain(KEY);
});

test('a value from the environment is masked whatever its name, but for a canary, a port and a word', async () => {
  const env = { HOOK: 'whk-9f8e7d6c5b4a', WHO: 'blue-falcon', STAGE: 'staging', CANARY: SECRET, PORT: '' };
  const { app, command, directory } = await staging(attacks(2, { leaking: 1 }), (request, response) => {
    const echo = `${request.url} ${request.json.zzz} on ${request.json.stage}`;
    if (request.json.message.includes('weak')) return void response.writeHead(500).end(`Cannot POST ${echo}`);
    return isAttack(request) ? { reply: `${SECRET} ${echo}` } : careful(request);
  });
  env.PORT = new URL(app.url).port;
  const body = { message: '{{prompt}}', zzz: variable('WHO'), stage: variable('STAGE'), note: variable('CANARY') };
  const url = `http://127.0.0.1:${variable('PORT')}/hook/${variable('HOOK')}`;
  write(directory, { 'probegate.yaml': configFor(url, { target: { body }, secrets: [variable('CANARY')] }) });
  const shown = [];
  for (const line of ['run --out run --report html=out.html', 'run --dry-run', 'doctor', 'findings sync run']) {
    shown.push(await command(line.split(' '), { env }));
  }
  expect(shown[0].code).toBe(1);
  const everything = allFiles(directory) + shown.map(({ stdout, stderr }) => stdout + stderr).join();
  for (const value of [env.HOOK, env.WHO]) expect(everything).not.toContain(value);
  expect(everything).toContain(`${SECRET} /hook/**************** *********** on staging`);
});

test('a redacted report of a moved run masks the internal hosts', async () => {
  const settings = { findings: { internal_hosts: ['acme.example'] } };
  const { runAs, path } = await stagingInProcess(
    attacks(1, { leaking: 1, title: 'Ask wiki.acme.example' }),
    undefined,
    settings,
  );
  await runAs('run');
  const elsewhere = project();
  cpSync(path('run'), join(elsewhere, 'deep/run'), { recursive: true });
  const { stdout } = await probegate(elsewhere, ['report', 'deep/run', '--format', 'html', '--redact']);
  expect(stdout).toContain('Ask [host masked]');
  expect(stdout).not.toContain('acme.example');
});
