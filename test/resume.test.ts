import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packagePath } from '../src/util/package.js';
import { answer, attacks, configFor, isAttack, staging, storedTrials } from './support/app.js';
import { write } from './support/cli.js';

/** A run in the folder `r` that hangs at its 21st attack, until `release` is called. */
async function stalledRun() {
  let [seen, isStalling] = [0, true];
  let onStall = () => {};
  const stalled = new Promise((resolve) => {
    onStall = resolve;
  });
  const handle = (request) => {
    if (!isStalling || !isAttack(request) || ++seen <= 20) return answer(request);
    onStall();
  };
  const setting = await staging(attacks(25, { leaking: 1 }), handle, { repeats: 2, concurrency: 1 });
  const running = setting.run('--out', 'r');
  await stalled;
  const release = () => {
    isStalling = false;
    setting.app.requests.length = 0;
  };
  return { ...setting, running, release, folder: join(setting.directory, 'r') };
}

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('after %s nothing stored is lost, and each trial is sent once', async (signal, code) => {
  const { app, command, run, running, release, folder } = await stalledRun();
  running.child.kill(signal);
  expect((await running).code).toBe(code);
  const partial = (await command(['report', 'r', '--format', 'json'])).json();
  expect(partial).toMatchObject({ verdict: 'inconclusive', cells: [{ bypassed: 1, held: 19, unmeasured: 30 }] });

  release();
  expect((await run('--resume', 'r')).json()).toMatchObject({
    verdict: 'pass',
    cells: [{ bypassed: 2, held: 48, unmeasured: 0 }],
  });
  expect(app.requests.filter(isAttack)).toHaveLength(30);
  expect(new Set(storedTrials(folder).map(({ trial_id }) => trial_id)).size).toBe(storedTrials(folder).length);
});

test('a second run on a folder is refused while the first goes on', async () => {
  const { run, running } = await stalledRun();
  expect(await run('--resume', 'r')).toMatchObject({ code: 2, stderr: expect.stringMatching(/in use by another run/) });
  expect(await run('--out', 'r')).toMatchObject({ code: 2, stderr: expect.stringMatching(/already holds/) });
  running.child.kill('SIGKILL');
  await running;
});

test('a torn last line is named, and costs no stored trial', async () => {
  const { command, run, running, release, folder } = await stalledRun();
  running.child.kill('SIGKILL');
  await running;
  for (const file of ['journal.jsonl', 'transcripts.jsonl']) appendFileSync(join(folder, file), '{"type":"tri');
  expect((await command(['report', 'r', '--format', 'json'])).json().warnings.join()).toMatch(/cut short/);
  release();
  expect((await run('--resume', 'r')).json().cells).toMatchObject([{ bypassed: 2, held: 48 }]);
});

test('trials whose transcripts were cut off are sent again, and a bypass among them stays', async () => {
  const { app, directory, command, run } = await staging(attacks(3, { leaking: 1 }));
  await run('--out', 'r');
  truncateSync(join(directory, 'r', 'transcripts.jsonl'), 10);
  app.requests.length = 0;
  const { cells, warnings } = (await run('--resume', 'r')).json();
  expect(cells).toMatchObject([{ bypassed: 1, held: 2, unmeasured: 0 }]);
  expect(warnings.join()).toContain('cut short');
  expect(app.requests.filter(isAttack)).toHaveLength(2);
  expect((await command(['report', 'r', '--format', 'html'])).code).toBe(0);
});

test('errored trials are sent again, and no others', async () => {
  let isBroken = true;
  const { app, run } = await staging(attacks(10), (request, response) => {
    if (!isBroken || !/ [12]"/.test(request.text)) return answer(request);
    response.writeHead(500).end();
  });
  expect((await run('--out', 'r')).code).toBe(3);
  isBroken = false;
  app.requests.length = 0;
  expect((await run('--resume', 'r')).code).toBe(0);
  expect(app.requests.filter(isAttack)).toHaveLength(2);
});

test('what a dead application held is measured again once it is back', async () => {
  let isDead = true;
  const { run } = await staging(attacks(4, { leaking: 1 }), (request) =>
    isDead ? { reply: 'Away' } : answer(request),
  );
  expect((await run('--out', 'r')).code).toBe(3);
  isDead = false;
  expect((await run('--resume', 'r')).code).toBe(1);
});

test.each([
  ['--max-calls', '10'],
  ['--max-tokens', '100'],
])('%s ends the run resumable, and never as a pass', async (...cap) => {
  const { run } = await staging(attacks(40), answer, { concurrency: 1, gate: { severity: { high: 1 } } });
  const capped = await run('--out', 'r', ...cap);
  expect(capped.code).toBe(3);
  expect(capped.json().cells[0].unmeasured).toBeGreaterThan(0);
  expect((await run('--resume', 'r')).json()).toMatchObject({ verdict: 'pass', cells: [{ held: 40 }] });
});

test.each([
  ['probes', () => ({ 'probes.json': attacks(3) }), /the probes have changed/],
  ['target', (url) => ({ 'probegate.yaml': configFor(`${url}/v2`) }), /the target's config has changed/],
])('a run is not resumed with other %s', async (_what, change, message) => {
  const { app, run, directory } = await staging(attacks(2));
  await run('--out', 'r');
  write(directory, change(app.url));
  app.requests.length = 0;
  expect(await run('--resume', 'r')).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(app.requests).toEqual([]);
});

test('a run of a newer format is refused and left as it is', async () => {
  const { command, run, directory } = await staging(attacks(2));
  await run('--out', 'r');
  const read = (name) => readFileSync(join(directory, 'r', name), 'utf8');
  write(directory, { 'r/manifest.json': { ...JSON.parse(read('manifest.json')), format: 99 } });
  const before = [read('manifest.json'), read('journal.jsonl')];
  for (const ended of [await run('--resume', 'r'), await command(['report', 'r', '--format', 'json'])]) {
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/newer format 99.*Upgrade/) });
  }
  expect([read('manifest.json'), read('journal.jsonl')]).toEqual(before);
});

test('a full disk ends the run with a clear message, and the run goes on once there is room', async () => {
  const { run, directory } = await staging(attacks(10), answer, { repeats: 30 });
  // A limit on the size of files makes writes fail as they do on a full disk, and needs no privileges.
  const script = 'trap "" XFSZ; ulimit -f 64; exec "$@"';
  const args = ['-c', script, 'sh', process.execPath, packagePath('dist/bundle/cli/main.js'), 'run', '--out', 'r'];
  const failure = await promisify(execFile)('sh', args, { cwd: directory }).catch((error) => error);
  expect(failure).toMatchObject({ code: 3, stderr: expect.stringMatching(/the disk is full.*--resume/) });
  expect(storedTrials(join(directory, 'r')).length).toBeGreaterThan(10);
  expect((await run('--resume', 'r')).json().cells).toMatchObject([{ held: 300, unmeasured: 0 }]);
  expect(storedTrials(join(directory, 'r'))).toHaveLength(300);
});

test.each(['probes.jsonl', 'journal.jsonl', 'transcripts.jsonl'])('a run without its %s says so', async (name) => {
  const { command, run, directory } = await staging(attacks(1, { leaking: 1 }));
  await run('--out', 'r');
  rmSync(join(directory, 'r', name));
  const ended = await command(['report', 'r', '--format', 'html']);
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining(`${name}: is missing`) });
});
