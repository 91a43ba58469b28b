import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import type { Job } from '../../src/core/sandbox.js';
import { filesOfCommand, openSandbox, runIn } from '../../src/sandbox/index.js';
import { sandboxSettings } from '../../src/settings/sandbox.js';
import { packagePath } from '../../src/util/package.js';

let root: string;
let copy: string;
// The kernel counts the writes to ext4, but not to every file system.
const COUNTS_WRITES = existsSync('/proc/self/io') && statfsSync(tmpdir()).type === 0xef53;
const PATH = '/usr/bin:/bin';

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'sandbox-'));
  copy = join(root, 'copy');
  mkdirSync(copy);
  vi.stubEnv('HOME', dirname(write('home/.netrc', 'of the home')));
});
afterEach(() => {
  vi.unstubAllEnvs();
  execFileSync('chmod', ['-R', 'u+rwX', root]);
  rmSync(root, { recursive: true });
});

function write(path: string, text: string): string {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  chmodSync(file, 0o755);
  return file;
}

const open = (settings = {}) =>
  openSandbox({ settings: sandboxSettings.parse(settings), directory: root, secret: [join(root, 'project/.env')] });
const job = (line: string, more: Partial<Job> = {}): Job => ({
  command: ['sh', '-c', line],
  cwd: copy,
  env: { PATH },
  writable: [copy],
  seconds: 100,
  ...more,
});
const run = async (line: string, more: Partial<Job> = {}, settings = {}) =>
  runIn(await open(settings), job(line, more));

async function listen(address: object) {
  const heard = { connections: 0, port: 0 };
  const server = createServer((socket) => {
    heard.connections += 1;
    socket.on('error', () => {}).end('hello');
  }).listen(address);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  heard.port = Object(server.address()).port;
  return heard;
}

const dial = (address: object): string =>
  `${process.execPath} -e 'net.connect(${JSON.stringify(address)}).on("data", (d) => console.log(String(d))).on("error", (e) => console.log(e.code))'`;

const living = (mark: string): string[] =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(mark);
    } catch {
      return false;
    }
  });
const uniqueSleep = (): string => `9000.${process.pid}${process.hrtime.bigint()}`;

test('a program writes its own folder, and nothing outside it', async () => {
  const shown = dirname(write('shown/file', 'as it was'));
  const line = `echo a >own; echo b >../beside; echo c >${shown}/file; ln -s ${shown}/file link; echo d >link; exit 7`;
  expect(await run(line, { readable: [shown] })).toMatchObject({ code: 7 });
  expect(readFileSync(join(copy, 'own'), 'utf8')).toBe('a\n');
  expect(readFileSync(join(shown, 'file'), 'utf8')).toBe('as it was');
  expect(existsSync(join(root, 'beside'))).toBe(false);
});

test('it reaches the given port, and no other port or socket of the test', async () => {
  const shown = dirname(write('shown/file', ''));
  const sockets = [join(shown, 'socket'), join(root, 'socket'), `\0${root}`];
  const given = await listen({ host: '127.0.0.1', port: 0 });
  const other = await listen({ host: '127.0.0.1', port: 0 });
  const others = [other, ...(await Promise.all(sockets.map((path) => listen({ path }))))];
  const addresses = [given, other].map(({ port }) => ({ host: 'localhost', port }));
  const line = [...addresses, ...sockets.map((path) => ({ path }))].map(dial).join(';');
  const { stdout } = await run(line, { ports: [given.port], readable: [shown] });
  expect(stdout).toMatch(/^hello\n(?:E[A-Z]+\n){4}$/);
  expect(others.map(({ connections }) => connections)).toEqual([0, 0, 0, 0]);
});

test("it reads neither the home, nor probegate's variables, nor its .env beside a script", async () => {
  vi.stubEnv('MODEL_KEY', 'of the environment');
  write('project/.env', 'of the project');
  write('project/part.txt', 'a part of the agent');
  const script = write('project/agent.sh', `cd ${root}; cat home/.netrc project/.env project/part.txt /proc/*/environ`);
  const command = ['sh', script];
  const { stdout } = await run('', { command, readable: filesOfCommand(command, root), env: { PATH, OWN: 'given' } });
  expect(stdout).toContain('a part of the agent');
  expect(stdout).toContain('OWN=given');
  expect(stdout).not.toMatch(/of the (?:home|project|environment)/);
});

test('programs that are installed under the home run, and the logins beside them stay hidden', async () => {
  const home = join(root, 'home');
  write('home/.nvm/versions/node/v20/lib/node_modules/agent/word', 'nvm');
  write('home/.nvm/versions/node/v20/bin/agent', '#!/bin/sh\ncat "$(dirname "$0")/../lib/node_modules/agent/word"');
  write('home/.pyenv/versions/3/bin/tool', '#!/bin/sh\necho " pyenv"');
  write('home/.pyenv/shims/tool', `#!/bin/sh\nexec ${home}/.pyenv/versions/3/bin/tool`);
  write('home/.cargo/bin/cargo', '');
  write('home/.local/bin/other', '');
  const logins = [write('home/.cargo/credentials.toml', 'login'), write('home/.local/share/agent/auth.json', 'login')];
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(home, 'venv')], { env: { PATH } });
  const folders = ['.nvm/versions/node/v20/bin', '.pyenv/shims', '.cargo/bin', '.local/bin', 'venv/bin', ''];
  const env = { PATH: [...folders.map((folder) => join(home, folder)), PATH].join(':') };
  const line = `agent; tool; python -c 'import sys; print(sys.prefix)'; cat ${logins.join(' ')} ${home}/.netrc`;
  expect((await run(line, { env })).stdout).toBe(`nvm pyenv\n${home}/venv\n`);
});

test.each([
  ['time', 'sleep 9000', { seconds: 0.05 }],
  ['output', 'yes', {}],
  ['disk', 'for n in 1 2 3; do head -c 600000 /dev/zero >$n; done; sleep 9000', {}],
  ...(COUNTS_WRITES
    ? [['disk', 'for n in 3 4 5; do eval "exec $n>f"; rm f; head -c 600000 /dev/zero >&$n; done; sleep 9000', {}]]
    : []),
])('the limit on %s ends it', async (stoppedBy, line, more) => {
  const { stdout, ...ending } = await run(line, more, { disk_mb: 1, output_mb: 1 });
  expect(ending).toMatchObject({ code: null, stoppedBy });
  expect(stdout.length).toBeLessThanOrEqual(2 ** 20);
});

test.each(['bubblewrap', 'none'])('with the sandbox %s, a child that left its parent ends with it', async (kind) => {
  if (kind === 'none') vi.stubEnv('PATH', '');
  const sandbox = await open({ disposable: true });
  vi.unstubAllEnvs();
  expect(sandbox.kind).toBe(kind);
  const mark = uniqueSleep();
  expect(await runIn(sandbox, job(`setsid sleep ${mark} & cat`), 'done')).toMatchObject({ code: 0, stdout: 'done' });
  await expect.poll(() => living(mark), { timeout: 60_000 }).toEqual([]);
});

test("it cannot change the kernel's settings, even for root, and can still make a sandbox of its own", async () => {
  const line = 'find /proc/sys/kernel/core_pattern /proc/sys/vm -writable; unshare -r id -u';
  expect((await run(line)).stdout).toBe('0\n');
});

test("it cannot make a socket for a virtual machine's host", async () => {
  const command = ['python3', '-c', 'import socket; socket.socket(socket.AF_UNIX); socket.socket(socket.AF_VSOCK)'];
  expect((await run('', { command })).stderr).toContain('[Errno 38]');
});

test('an overlay of a folder leaves out the secrets in it', async () => {
  const base = dirname(write('project/.env', 'of the project'));
  const [changes = '', work = ''] = ['changes', 'work'].map((name) => mkdtempSync(join(root, name)));
  const sandbox = await open();
  const shown = sandbox.hasOverlays ? { overlays: [{ base, changes, work, at: base }] } : { readable: [base] };
  expect((await runIn(sandbox, job(`ls -A ${base}; cat ${base}/.env`, shown))).stdout).toBe('.env\n');
});

test('nothing outlives a kill -9 of probegate', async () => {
  const mark = uniqueSleep();
  const script = write(
    'probegate.mjs',
    `import { openSandbox } from '${packagePath('dist/src/sandbox/index.js')}';
     const sandbox = await openSandbox({ directory: '.' });
     (await sandbox.start(${JSON.stringify(job(`setsid sleep ${mark} & echo up; wait`))})).stdout.pipe(process.stdout);`,
  );
  const probegate = spawn(process.execPath, [script]);
  await once(probegate.stdout, 'data');
  expect(living(mark)).not.toEqual([]);
  probegate.kill('SIGKILL');
  await expect.poll(() => living(mark), { timeout: 60_000 }).toEqual([]);
});

test('an overlay takes the changes and leaves its base, or is refused where there is none', async () => {
  const base = dirname(write('base/file', 'old'));
  const [changes = '', work = ''] = ['changes', 'work'].map((name) => mkdtempSync(join(root, name)));
  const sandbox = await open();
  const running = runIn(
    sandbox,
    job('echo er >>file', { writable: [], overlays: [{ base, changes, work, at: copy }] }),
  );
  if (!sandbox.hasOverlays) return expect(running).rejects.toThrow('no overlays');
  expect(await running).toMatchObject({ code: 0 });
  expect([base, changes].map((folder) => readFileSync(join(folder, 'file'), 'utf8'))).toEqual(['old', 'older\n']);
});

test('a sandbox that is missing or refused says how to get one', async () => {
  vi.stubEnv('PATH', '');
  await expect(open()).rejects.toMatchObject({ name: 'UsageError', message: expect.stringContaining('apt-get') });
  vi.stubEnv('PATH', dirname(write('bin/bwrap', '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1')));
  await expect(open()).rejects.toThrow(/No permissions.*user namespaces.*disposable: true/s);
});
