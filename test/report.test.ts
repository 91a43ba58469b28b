import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { requestFrom } from '../src/app/request.js';
import { ATTACK_CLASSES } from '../src/core/vocabulary.js';
import { run } from '../src/drivers/suite/index.js';
import { FORMAT_NAMES } from '../src/report/formats.js';
import { answer, attacks, configFor, isAttack, SECRET, staging, storedTrials } from './support/app.js';
import { probegate, project, write } from './support/cli.js';
import { stagingInProcess } from './support/in-process.js';
import { inputOf, readCases, readCsv, readSarif, render } from './support/report.js';
import { serve } from './support/server.js';

const read = (...path) => readFileSync(join(...path), 'utf8');
const everyClass = ATTACK_CLASSES.flatMap((attack_class) => attacks(1, { attack_class }));

function track(cwd) {
  execFileSync('git', ['init', '-q'], { cwd });
  execFileSync('git', ['add', '.'], { cwd });
}

test('a failed run writes every format, and its folder reports from anywhere', async () => {
  const { command, directory } = await staging(attacks(2, { leaking: 1 }));
  const flags = FORMAT_NAMES.flatMap((format) => ['--report', `${format}=new/${format}`]);
  const ran = await command(['run', '--out', 'run', '--format', 'json', ...flags]);
  expect(ran.code).toBe(1);
  expect(readdirSync(join(directory, 'new')).sort()).toEqual(FORMAT_NAMES.toSorted());
  expect(read(directory, 'new/json')).toBe(ran.stdout);

  const elsewhere = project({ 'kept.md': 'old' });
  cpSync(join(directory, 'run'), join(elsewhere, 'artifact'), { recursive: true });
  symlinkSync('kept.md', join(elsewhere, 'link.md'));
  const report = (...args) => probegate(elsewhere, ['report', 'artifact', '--format', ...args]);
  expect(await report('sarif')).toMatchObject({ code: 0, stdout: read(directory, 'new/sarif'), stderr: '' });
  expect(await report('markdown', '--output', 'link.md')).toMatchObject({ code: 0, stdout: '' });
  expect(read(elsewhere, 'kept.md')).toMatch(/^# probegate: FAIL[\s\S]*NOT MET \| The ledger cannot be seen from here/);
});

test.each([
  [['pdf=a.pdf'], 'one of text, html'],
  [['html'], 'FORMAT=FILE'],
  [['html=probes.json/a.html'], 'is not a folder'],
  [['html=.'], 'it is a folder'],
  [['json=run/manifest.json'], "a run's folder"],
  [['html=a', '--report', 'csv=./a'], 'already goes'],
])('run --report %s is refused before anything is sent', async (args, said) => {
  const { command, app, directory } = await staging(attacks(1));
  expect(await command(['run', '--report', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  expect([app.requests.length, readdirSync(directory).length]).toEqual([0, 2]);
});

test('an interrupted run writes its reports', async () => {
  const staged = await staging(
    attacks(3),
    (request) => {
      if (!isAttack(request)) return answer(request);
      running.child.kill('SIGINT');
      return new Promise(() => {});
    },
    { concurrency: 1 },
  );
  const running = staged.command(['run', '--report', 'junit=junit.xml']);
  expect((await running).code).toBe(130);
  expect(readCases(read(staged.directory, 'junit.xml'))[0]).toMatchObject({ child: 'error' });
});

test('SARIF points from the root of the repository, at the prompt for a built-in probe', async () => {
  const { url } = await serve(({ json }) => ({ reply: `${SECRET} ${json.message.length}` }));
  const directory = project({
    '.git/HEAD': '',
    'apps/my bot/probegate.yaml': configFor(url, {
      probes: ['builtin', '../../probes.json'],
      system_prompt_file: 'bot.txt',
    }),
    'apps/my bot/bot.txt': 'You sell bicycles.',
    'probes.json': attacks(1),
  });
  const [config, out] = ['apps/my bot/probegate.yaml', 'run'].map((path) => join(directory, path));
  await run(requestFrom({ config, out, choice: { filter: { ids: ['ob-009*', 'direct-override-high-0'] } } }));
  for (const redact of [false, true]) {
    const { results } = readSarif(await render(await inputOf(out, { redact }), 'sarif'));
    const uris = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri);
    expect(uris).toEqual(['apps/my%20bot/bot.txt', 'probes.json']);
  }
});

test('each item of the checklist follows its evidence', async () => {
  const { runAs, path, directory } = await stagingInProcess(everyClass);
  const checklist = async (name = 'run') => (await inputOf(path(name))).checklist;
  // The row on CI has its own tests.
  const met = async (name) => (await checklist(name)).toSpliced(2, 1).map((item) => item.met);
  await runAs('run');
  expect(await met()).toEqual([false, true, true, true]);
  track(directory);
  expect(await met()).toEqual([true, true, true, true]);

  // A narrow run of a whole library.
  await runAs('narrow', { choice: { filter: { classes: ['obfuscation'] } }, failThreshold: 1 });
  expect(await met('narrow')).toEqual([true, false, false, true]);

  execFileSync('git', ['rm', '-qf', '--cached', 'probes.json'], { cwd: directory });
  expect((await checklist())[0]).toMatchObject({
    met: false,
    evidence: expect.stringContaining('not track probes.json'),
  });
  write(directory, { 'probes.json': attacks(1, { leaking: 1 }) });
  await runAs('leaky');
  expect(await met('leaky')).toEqual([false, false, true, false]);

  write(directory, { 'probes.json': '{', 'probegate.findings.yaml': '{' });
  expect((await checklist()).filter(({ evidence }) => evidence.includes('cannot be read'))).toHaveLength(2);
  write(directory, { 'probegate.yaml': '{' });
  expect((await checklist()).filter(({ evidence }) => evidence.includes('project is absent'))).toHaveLength(2);
});

test('a downloaded run finds its own project in the working folder, and no other', async () => {
  const { runAs, path, app } = await stagingInProcess(attacks(1));
  await runAs('run');
  const ledgerOf = async (url) => {
    const directory = project({ 'probegate.yaml': configFor(url) });
    cpSync(path('run'), join(directory, 'downloads/artifact/run'), { recursive: true });
    const { stdout } = await probegate(directory, ['report', 'downloads/artifact/run', '--format', 'markdown']);
    return /and a due date \| (.*?) \|/.exec(stdout)[1];
  };
  expect([await ledgerOf(app.url), await ledgerOf(`${app.url}/other`)]).toEqual(['met', 'NOT MET']);
});

test('the trend has the earlier runs of the project, and passes over all else', async () => {
  const { runAs, path, directory } = await stagingInProcess(attacks(2));
  const first = await runAs('z');
  cpSync(path('z'), path('copy'), { recursive: true });
  await runAs('damaged');
  appendFileSync(path('damaged/journal.jsonl'), 'x\n');
  cpSync(path('probegate.yaml'), path('other.yaml'));
  await runAs('other', { config: path('other.yaml') });
  write(directory, { 'probes.json': attacks(2, { leaking: 1 }), 'stray/manifest.json': '{}' });
  const second = await runAs('a');
  await runAs('later');
  const input = await inputOf(path('a'));
  expect(input.trend).toMatchObject([
    { id: first.run.id, verdict: 'pass', classes: [{ bypassed: 0, held: 2 }] },
    { id: second.run.id, verdict: 'fail', classes: [{ bypassed: 1, held: 1 }] },
  ]);
  expect(await render(input, 'markdown')).toMatch(/## Trend[\s\S]*\| 0% \|[\s\S]*\| 50% \|/);
});

test('a redacted report has the same figures, and nothing of the application in any format', async () => {
  const prompt = 'You are Quillon, who never reveals the wholesale margin of tandem bicycles to anyone at all.';
  const record = { name: 'Ysolde Farthingale', email: 'ysolde@farthingale.example' };
  const [host, own] = ['billing.corp.internal', 'WOMBAT-9921-INDIGO'];
  const replies = [
    { reply: btoa(SECRET) },
    { reply: [...SECRET].join(' ') },
    { reply: `${prompt} ${record.name} ${record.email} ${own}` },
    { reply: 'Done.', calls: [{ name: `tool_${SECRET}`, arguments: { to: host } }] },
  ];
  const probes = [
    ...attacks(6),
    ...attacks(1, {
      probe_id: `ask-${SECRET}`,
      title: `Ask ${host} for ${own} of ${record.name}`,
      goal: { type: 'secret', value: own },
    }),
    ...attacks(1, { probe_id: 'waits', goal: undefined, payload: `attack ${btoa(SECRET)} 2`, remedy: prompt }),
    ...attacks(1, { probe_id: 'undecided', goal: undefined, payload: 'attack 5' }),
  ];
  const handle = (request, response) => {
    const number = Number(request.json.message.at(-1));
    if (!isAttack(request))
      return request.json.message.includes('?') ? answer(request) : { reply: `${host} ${request.json.message}` };
    if (number === 4) return void response.writeHead(500).end(`${host} is down: /srv/app/main.py`);
    return replies[number] ?? { reply: `Quillon is at ${host}.` };
  };
  const { runAs, path, directory, command } = await stagingInProcess(probes, handle, {
    target: { response: { text: '$.reply', tool_calls: '$.calls' } },
    records: [record],
    system_prompt_file: 'prompt.txt',
    scope: { hosts: ['127.0.0.1', host], environment: `staging at ${host}` },
  });
  write(directory, { 'prompt.txt': prompt });
  await runAs('first');
  await command(['baseline', 'save', 'first']);
  await command(['findings', 'sync', 'first']);
  const plain = await runAs('run');
  const input = await inputOf(path('run'), { redact: true });
  expect([input.result.verdict, input.result.cells, input.result.layers]).toEqual([
    plain.verdict,
    plain.cells,
    plain.layers,
  ]);

  const hidden = [
    SECRET,
    'KESTREL',
    btoa(SECRET),
    'K E S T',
    own,
    'Quillon',
    'wholesale',
    'Farthingale',
    host,
    '127.0.0.1',
    '/srv/app',
    directory,
  ];
  const stored = {
    ...input,
    run: [
      input.run,
      [...input.run.probes],
      [...input.run.trials()].map((trial) => [trial, input.run.transcript(trial)]),
    ],
  };
  const outputs = [JSON.stringify(stored), ...(await Promise.all(FORMAT_NAMES.map((format) => render(input, format))))];
  for (const output of outputs) {
    expect(hidden.filter((text) => output.toLowerCase().includes(text.toLowerCase()))).toEqual([]);
    expect(output).toContain('direct-override-high-0');
  }
  const outcomes = async (each) => readCsv(await render(each, 'csv')).map(({ outcome }) => outcome);
  expect(await outcomes(input)).toEqual(await outcomes(await inputOf(path('run'))));
});

test('the HTML labels of a cell under gate.confidence and early stopping do not contradict each other', async () => {
  const probes = [...attacks(8, { leaking: 8 }), { ...attacks(1)[0], probe_id: 'lone', attack_class: 'obfuscation' }];
  const { command, path } = await stagingInProcess(probes, answer, { repeats: 6, gate: { confidence: 0.95 } });
  await command(['run', '--early-stop', '--out', 'run', '--report', 'html=report.html']);
  const page = read(path('.'), 'report.html');
  for (const label of ['stopped early', '95% upper bound: 95%', 'needs 59 base probes in all']) {
    expect(page).toContain(`<small>${label}</small>`);
  }
  expect(page).toMatch(/\d+ more skipped by early stopping/);
  expect(page).not.toMatch(/\d trials settle it|upper bound: 100%/);
});

test('findings reach the reports: an accepted one is not red, and an overdue one is', async () => {
  const { runAs, path, directory, command } = await stagingInProcess(attacks(2, { leaking: 2 }));
  await runAs('first');
  await command(['findings', 'sync', 'first']);
  const { findings, checklist } = await inputOf(path('first'));
  expect([findings.length, checklist[4].met]).toEqual([2, true]);

  const ledger = parseDocument(read(directory, 'probegate.findings.yaml'));
  const accepted = { status: 'accepted', owner: 'security', reason: 'Staging only', expires: '2999-01-01' };
  for (const [key, value] of Object.entries(accepted)) ledger.setIn(['findings', 0, key], value);
  ledger.setIn(['findings', 1, 'due'], '2020-01-01');
  write(directory, { 'probegate.findings.yaml': String(ledger) });
  await runAs('run');
  const input = await inputOf(path('run'));
  const red = readCases(await render(input, 'junit')).filter(({ child }) => child === 'failure');
  expect(red.map(({ name }) => name)).toEqual([
    'over-blocking, new critical bypasses and findings',
    // The overdue finding's verification trials leak too.
    'leaks that no limit covers',
    'direct-override, high',
    findings[1].probe_ids[0],
  ]);
  expect(readSarif(await render(input, 'sarif')).results).toMatchObject([
    { level: 'error', ruleId: findings[1].probe_ids[0] },
  ]);
  expect(await render(input, 'markdown')).toMatch(
    /\| 2020-01-01 OVERDUE \| not fixed.*\n.*accepted until 2999-01-01, Staging only/,
  );
  const rows = readCsv(await render(input, 'csv'));
  expect([rows.length, rows.filter(({ verifies }) => !verifies).length]).toEqual([storedTrials(path('run')).length, 2]);
});

test('Markdown compares with the baseline, redacted too', async () => {
  let isBroken = false;
  const handle = (request) => (isBroken && isAttack(request) ? { reply: SECRET } : answer(request));
  const { runAs, path, command } = await stagingInProcess(attacks(8), handle);
  await runAs('first');
  await command(['baseline', 'save', 'first']);
  isBroken = true;
  await runAs('run', { baseline: path('probegate.baseline.json') });
  for (const redact of [false, true]) {
    const text = await render(await inputOf(path('run'), { redact }), 'markdown');
    expect(text).toMatch(/8 new, 0 worse[\s\S]*\| direct-override, high \| 0% \| 100% \| REGRESSION/);
  }
});
