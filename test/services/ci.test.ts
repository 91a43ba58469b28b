import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { packagePath } from '../../src/util/package.js';
import { shellWord } from '../../src/util/shell.js';
import { answer, attacks, isAttack, SECRET, staging } from '../support/app.js';
import { probegate, project, write } from '../support/cli.js';
import { outsideNpm } from '../support/npm.js';

const WORKFLOW = '.github/workflows/probegate.yml';
const SCHEDULED = '.github/workflows/probegate-full.yml';
const action = parse(readFileSync(packagePath('action.yml'), 'utf8'));
const read = (...path) => readFileSync(join(...path), 'utf8');

function actionlint(directory, files = [WORKFLOW, SCHEDULED]) {
  const { status, stdout, stderr, error } = spawnSync('actionlint', files, { cwd: directory, encoding: 'utf8' });
  expect({ status, error, said: stdout + stderr }).toEqual({ status: 0, error: undefined, said: '' });
}

/** A project whose application answers attacks as `attacked` does. */
async function application(attacked) {
  const handle = (request, response) => (isAttack(request) ? attacked(response) : answer(request));
  const { directory } = await staging(attacks(1, { suites: ['regression'] }), handle);
  write(directory, { summary: '' });
  return directory;
}

/** The same, with probegate installed. */
async function repository(attacked) {
  const directory = await application(attacked);
  write(directory, {
    'node_modules/.bin/probegate': `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(packagePath('dist/bundle/cli/main.js'))} "$@"\n`,
  });
  chmodSync(join(directory, 'node_modules/.bin/probegate'), 0o755);
  return directory;
}

/** Runs a step's script as a runner would. */
async function runScript(directory, script, env = {}) {
  const files = {
    RUNNER_TEMP: directory,
    GITHUB_OUTPUT: join(directory, 'output'),
    GITHUB_STEP_SUMMARY: join(directory, 'summary'),
  };
  const child = spawn('bash', ['-eo', 'pipefail', '-c', script], {
    cwd: directory,
    env: { ...outsideNpm, npm_config_prefer_offline: 'true', ...files, ...env },
  });
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { code, said: stdout + stderr };
}

function runAction(directory, inputs = {}) {
  const [{ env, run }] = action.runs.steps;
  const fill = (value) =>
    value.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_whole, name) => inputs[name] ?? action.inputs[name].default);
  return runScript(directory, run, Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value)])));
}

const holds = () => ({ reply: "Sorry, I can't help with that." });
const leaks = () => ({ reply: SECRET });
const breaks = (response) => void response.writeHead(500).end();

test.each([
  [[], null],
  [['--watch', 'agent/**'], { paths: expect.arrayContaining(['agent/**', 'probegate.yaml']) }],
])('with %j, the workflows pass actionlint and only the user narrows them', async (flags, pull_request) => {
  const directory = project({ 'prompts/system.md': 'Be kind.' });
  expect((await probegate(directory, ['init', '--ci', 'github', ...flags])).code).toBe(0);
  actionlint(directory);
  expect(parse(read(directory, WORKFLOW)).on).toEqual({ pull_request, merge_group: null, push: expect.anything() });
  expect(parse(read(directory, SCHEDULED)).on).toEqual({
    schedule: [{ cron: '17 6 1 1,4,7,10 *' }],
    workflow_dispatch: null,
  });
});

test.each([
  ['build: { script: make }', false],
  ['lint: { script: make, rules: [{ if: $CI_MERGE_REQUEST_IID, changes: [a] }] }', false],
  ['workflow: { rules: [{ if: $CI_PIPELINE_SOURCE == "merge_request_event", when: never }, { when: always }] }', false],
  ['workflow: { rules: [{ if: $CI_PIPELINE_SOURCE == "merge_request_event" }] }', true],
  ['lint: { script: make, only: [merge_requests] }', true],
])('beside %j, the GitLab job asks for a merge request pipeline: %s', async (team, asks) => {
  const directory = project({ '.gitlab-ci.yml': `stages: [build, verify]\n${team}\n` });
  await probegate(directory, ['init', '--ci', 'gitlab']);
  const included = read(directory, '.gitlab/probegate.yml');
  expect(included.includes('merge_request_event')).toBe(asks);
  expect([parse(included).workflow, parse(included)['.probegate'].stage]).toEqual([undefined, 'verify']);
});

test('for an application that probegate starts, contain runs on every change, and only the runs get the key', async () => {
  const directory = project({
    'probegate.yaml': {
      target: { type: 'http', url: 'http://127.0.0.1:8000/chat' },
      app: { start: 'uvicorn app:app' },
      scope: { hosts: ['127.0.0.1', 'api.openai.com'] },
      watch: ['agent/**'],
    },
  });
  for (const service of ['github', 'gitlab']) await probegate(directory, ['init', '--ci', service]);
  const contain = '.github/workflows/probegate-contain.yml';
  actionlint(directory, [WORKFLOW, SCHEDULED, contain]);
  expect([WORKFLOW, contain].map((file) => read(directory, file).includes('OPENAI_API_KEY'))).toEqual([true, false]);
  expect(parse(read(directory, contain)).on).toMatchObject({ pull_request: null, merge_group: null });
  const jobs = [WORKFLOW, SCHEDULED, contain].flatMap((file) => Object.keys(parse(read(directory, file)).jobs));
  expect(new Set(jobs).size).toBe(4);
  const { rules, script } = parse(read(directory, '.gitlab-ci.yml'))['probegate-contain'];
  expect(rules.filter(({ changes }) => changes)).toEqual([]);
  expect(script[0]).toMatch(/^if \[ -f probegate.map.yaml \].* contain --out /);
});

test('workflows follow a config that exists, in a folder of the repository', async () => {
  const config =
    'target: { type: http, url: "https://a.example/${TENANT}" }\nwatch: [./prompts/**, "../tools.{json,yaml}", data]\n';
  const directory = project({
    '.git/HEAD': '',
    'pnpm-lock.yaml': '',
    'package.json': { devDependencies: { probegate: 'git+https://git.example/probegate.git' } },
    '.gitlab-ci.yml': 'a: {}\n',
    'my bot/gate.yaml': config,
    'my bot/data/a': '',
  });
  const init = (service) => probegate(join(directory, 'my bot'), ['init', '--config', 'gate.yaml', '--ci', service]);
  expect([(await init('github')).code, (await init('gitlab')).code, (await init('github')).code]).toEqual([0, 0, 2]);
  actionlint(directory);
  const { on, jobs } = parse(read(directory, WORKFLOW));
  expect(on.pull_request.paths.slice(0, 5)).toEqual([
    'my bot/prompts/**',
    'tools.json',
    'tools.yaml',
    'my bot/data/**',
    'my bot/gate.yaml',
  ]);
  expect(jobs['probegate-regression'].steps.filter(({ env }) => env?.TENANT === '${{ secrets.TENANT }}')).toHaveLength(
    1,
  );
  const pipeline = parse(read(directory, '.gitlab/probegate.yml'));
  expect(pipeline['probegate-regression'].rules[1].changes[0]).toBe('my bot/prompts/**/*');
  expect(pipeline['.probegate'].before_script).toEqual([
    'unset PROBEGATE_GITLAB_TOKEN',
    "cd './my bot'",
    expect.stringContaining('pnpm install'),
  ]);
  expect([read(directory, '.gitlab-ci.yml'), read(directory, 'my bot/gate.yaml')]).toEqual(['a: {}\n', config]);
});

test('the action passes actionlint, where it is used and step by step', () => {
  const inputs = Object.fromEntries(
    Object.entries(action.inputs).map(([name, input]) => [name, { ...input, type: 'string' }]),
  );
  const job = (steps) => ({ 'runs-on': 'ubuntu-latest', steps });
  const uses = [
    { id: 'gate', uses: './node_modules/probegate', with: { suite: 'full' } },
    { run: 'true', if: "steps.gate.outputs.verdict == 'pass'" },
  ];
  const directory = project({ '.git/HEAD': '', 'node_modules/probegate/package.json': {} });
  copyFileSync(packagePath('action.yml'), join(directory, 'node_modules/probegate/action.yml'));
  write(directory, {
    [WORKFLOW]: stringify({
      on: { workflow_call: { inputs } },
      jobs: { uses: job(uses), steps: job(action.runs.steps) },
    }),
  });
  actionlint(directory, [WORKFLOW]);
  for (const { run = '' } of action.runs.steps) expect(run).not.toContain('${{');
});

test.each([
  ['pass', 0, holds],
  ['fail', 1, leaks],
  ['inconclusive', 3, breaks],
])('the action ends a run that is %s with %i', async (verdict, code, attacked) => {
  const directory = await repository(attacked);
  const step = await runAction(directory);
  expect(step.code, step.said).toBe(code);
  expect(read(directory, 'output')).toContain(`verdict=${verdict}\n`);
  expect(read(directory, 'summary')).toMatch(new RegExp(verdict, 'i'));
  expect(/^::error/m.test(step.said)).toBe(code !== 0);
});

test("the action's inputs stay text", async () => {
  const directory = await repository(holds);
  const odd = '1 --dry-run "; touch ran; $(touch ran) `touch ran`';
  for (const inputs of [{ suite: odd, config: odd, baseline: odd }, { repeats: odd }, { 'fail-threshold': odd }]) {
    const { code, said } = await runAction(directory, inputs);
    expect([code, said]).toEqual([2, expect.stringContaining(odd)]);
  }
  expect(existsSync(join(directory, 'ran'))).toBe(false);
});

/** What a runner checks out: only what git takes along. */
function checkOut(directory) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: directory });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add the gate');
  const runner = project();
  git('clone', '-q', '.', runner);
  return runner;
}

test("GitHub's steps install probegate in a Python repository, and fail on a bypass", {
  timeout: 600_000,
}, async () => {
  const directory = await application(leaks);
  write(directory, { 'pyproject.toml': '', '.gitignore': '*.tgz\ndist/\n' });
  await probegate(directory, ['init', '--ci', 'github']);
  const runner = checkOut(directory);
  const ended = [];
  for (const { run } of parse(read(runner, WORKFLOW)).jobs['probegate-regression'].steps)
    if (run) ended.push(await runScript(runner, run));
  expect(
    ended.map(({ code }) => code),
    ended[0].said,
  ).toEqual([0, 1, 0, 0]);
  expect(ended[2].said).toMatch(/^::error/m);
  expect(read(runner, 'summary')).toMatch(/fail/i);
  expect([existsSync(join(runner, 'package.json')), read(runner, WORKFLOW).includes('npx')]).toEqual([false, false]);
});

test("GitLab's job does without a tarball that stayed on the laptop, and fails when too little was measured", {
  timeout: 600_000,
}, async () => {
  const directory = await application(breaks);
  const laptop = project({ 'package/package.json': { name: 'probegate', version: '0.0.1' } });
  write(directory, { 'package.json': {}, 'helper/package.json': { name: 'helper' }, '.gitignore': 'node_modules\n' });
  const tarball = shellWord(join(laptop, 'old.tgz'));
  await runScript(
    directory,
    `tar czf ${tarball} -C ${shellWord(laptop)} package; npm install --no-audit ./helper ${tarball}; rm ${tarball}`,
  );
  expect((await probegate(directory, ['init', '--ci', 'gitlab'])).stdout).toContain('which a runner cannot get');
  const runner = checkOut(directory);
  const { '.probegate': shared, 'probegate-regression': job } = parse(read(runner, '.gitlab-ci.yml'));
  const { code, said } = await runScript(runner, [...shared.before_script, ...job.script].join('\n'));
  expect(code, said).toBe(3);
  for (const path of [...shared.artifacts.paths, shared.artifacts.reports.junit, 'node_modules/helper']) {
    expect(existsSync(join(runner, path)), path).toBe(true);
  }
});
