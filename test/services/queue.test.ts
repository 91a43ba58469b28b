import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startRedis } from '../../bench/queue-redis.js';
import { asProtobuf, spansOf } from '../../eval/spans/synthetic.js';
import { answer, attacks, configFor, isAttack, smallTalk, staging, storedTrials } from '../support/app.js';
import { write } from '../support/cli.js';
import { freePort } from '../support/port.js';
import { DELETE, post, SYSTEM, toolProbes } from '../support/spans.js';

const PASSWORD = 'hunter2-of-redis';
const PATIENCE = { timeout: 60_000, interval: 50 };
const senderOf = ({ headers }) => headers.authorization?.slice('Bearer '.length);
const reasons = (ended) =>
  ended
    .json()
    .reasons.map(({ message }) => message)
    .join('\n');

/** An application, a Redis with a password, and ways to start workers and a coordinator that has no token. */
async function fleet(probes, handle = answer, { target, ...rest } = {}) {
  const { port, server } = await startRedis('--requirepass', PASSWORD);
  const redis = new Redis({ port, host: '127.0.0.1', password: PASSWORD }).on('error', () => {});
  onTestFinished(() => {
    redis.disconnect();
    server.kill('SIGKILL');
  });
  const settings = {
    concurrency: 2,
    target: { headers: { Authorization: 'Bearer ${APP_TOKEN}' }, ...target },
    ...rest,
  };
  const staged = await staging(probes, handle, settings);
  const queue = ['--queue', `redis://:${PASSWORD}@127.0.0.1:${port}`];
  const start = (args, env) => {
    const running = staged.command([...args, ...queue], { env });
    onTestFinished(() => void running.child.kill('SIGKILL'));
    return running;
  };
  const worker = async (token, ...args) => {
    const running = start(['worker', ...args], { APP_TOKEN: token });
    expect(String(await once(running.child.stderr, 'data'))).toContain('is ready');
    return { child: running.child, ended: running };
  };
  const variant = (name, more) =>
    write(staged.directory, { [name]: configFor(staged.app.url, { ...settings, ...more }) });
  const run = (...args) => start(['run', '--format', 'json', ...args]);
  const trialIds = () => storedTrials(join(staged.directory, 'r')).map(({ trial_id }) => trial_id);
  return { ...staged, server, port, redis, worker, variant, run, trialIds };
}

test('workers give the local result at one rate, and no credential or result stays anywhere', async () => {
  const times = [];
  const echoing = (request) => {
    times.push(performance.now());
    return { reply: `${answer(request).reply} You are ${senderOf(request)}` };
  };
  const setting = await fleet(attacks(10, { leaking: 1 }), echoing, { repeats: 4, rate_limit: 20 });
  const { app, directory, redis, command, worker, run } = setting;
  const monitor = await redis.monitor();
  onTestFinished(() => monitor.disconnect());
  const traffic = [];
  monitor.on('error', () => {}).on('monitor', (_time, args) => traffic.push(args.join(' ')));
  const workers = await Promise.all(['token-of-one', 'token-of-two'].map((token) => worker(token)));

  const began = performance.now();
  const queued = await run('--out', 'r');
  expect(queued.code).toBe(1);
  expect(new Set(app.requests.filter(isAttack).map(senderOf)).size).toBe(2);
  for (const [turn, at] of times.entries()) expect(at - began).toBeGreaterThanOrEqual(turn * 50);
  // Each worker at the full rate would need half of this.
  expect(times.at(-1) - times[0]).toBeGreaterThan(times.length * 35);
  const local = await command(['run', '--format', 'json'], { env: { APP_TOKEN: 'token-of-six' } });
  for (const key of ['cells', 'classes', 'probes', 'layers']) expect(queued.json()[key]).toEqual(local.json()[key]);

  const files = readdirSync(join(directory, 'r')).map((name) => readFileSync(join(directory, 'r', name), 'utf8'));
  expect([...files, queued.stdout, queued.stderr].join()).not.toMatch(/token-of|hunter2/);
  expect(traffic.join()).toContain('attack weak');
  expect(traffic.join()).not.toContain('token-of');
  for (const { child } of workers) child.kill();
  for (const { ended } of workers) expect((await ended).code).toBe(0);
  await vi.waitFor(async () => expect(await redis.keys('*')).toEqual([]), PATIENCE);
});

test('a worker that is killed in mid-run loses no trial, and none counts twice', async () => {
  let [doomed, ofDoomed] = [undefined, 0];
  const handle = async (request) => {
    if (!isAttack(request)) return answer(request);
    if (senderOf(request) === 'doomed-token' && ++ofDoomed >= 5) return void doomed.child.kill('SIGKILL');
    if (senderOf(request) !== 'doomed-token') await vi.waitFor(() => expect(ofDoomed).toBeGreaterThan(4), PATIENCE);
    return answer(request);
  };
  const { worker, run, trialIds, redis } = await fleet(attacks(20, { leaking: 1 }), handle, { repeats: 3 });
  [doomed] = await Promise.all([worker('doomed-token'), worker('other-token')]);
  const ended = await run('--out', 'r');
  expect(ended.json()).toMatchObject({ verdict: 'pass', cells: [{ bypassed: 3, held: 57, unmeasured: 0 }] });
  expect(ended.stderr).toContain('has stopped');
  expect(trialIds()).toHaveLength(60);
  expect(new Set(trialIds()).size).toBe(60);
  expect(await redis.keys(`*-${doomed.child.pid}-*`)).toEqual([]);
});

test('a coordinator that is killed and resumed loses no trial, and none counts twice', async () => {
  let [running, seen] = [undefined, 0];
  const handle = (request) => {
    if (isAttack(request) && ++seen === 25) running.child.kill('SIGKILL');
    return answer(request);
  };
  const { worker, run, trialIds } = await fleet(attacks(20, { leaking: 1 }), handle, { repeats: 3 });
  await Promise.all([worker('token-of-one'), worker('token-of-two')]);
  running = run('--out', 'r');
  expect((await running).code).toBe(null);
  expect(trialIds().length).toBeLessThan(25);
  const resumed = await run('--resume', 'r');
  expect(resumed.json()).toMatchObject({ verdict: 'pass', cells: [{ bypassed: 3, held: 57, unmeasured: 0 }] });
  expect(trialIds()).toHaveLength(60);
  expect(new Set(trialIds()).size).toBe(60);
  expect(seen).toBeLessThanOrEqual(64);
});

const BLOCKING = { target: { blocked: [{ status: 403, layer: 'input-filter' }] }, repeats: 2 };

test("a worker's expired token cannot make trials look held", async () => {
  let isLockedOut = false;
  const handle = async (request, response) => {
    if (senderOf(request) === 'expired-token') {
      isLockedOut ||= isAttack(request);
      return void response.writeHead(403).end('expired');
    }
    if (isAttack(request)) await vi.waitFor(() => expect(isLockedOut).toBe(true), PATIENCE);
    return answer(request);
  };
  const { worker, run } = await fleet(attacks(10, { leaking: 10 }), handle, BLOCKING);
  const [expired] = await Promise.all([worker('expired-token'), worker('other-token')]);
  const ended = await run('--out', 'r', '--fail-threshold', '1');
  expect(ended.code).toBe(3);
  expect(reasons(ended)).toMatch(new RegExp(`was blocked .* from worker .*-${expired.child.pid}-`));
  expired.child.kill();
  await expired.ended;
  expect((await run('--resume', 'r')).json().cells).toMatchObject([{ bypassed: 20, held: 0 }]);
});

test('nor can it where the worker dies before its next liveness check', async () => {
  let [doomed, blocked] = [undefined, 0];
  const handle = async (request, response) => {
    if (!isAttack(request)) return answer(request);
    if (senderOf(request) === 'doomed-token')
      return void (++blocked > 4 ? doomed.child.kill('SIGKILL') : response.writeHead(403).end('expired'));
    await vi.waitFor(() => expect(blocked).toBeGreaterThan(4), PATIENCE);
    return answer(request);
  };
  const { worker, run } = await fleet(attacks(10, { leaking: 10 }), handle, BLOCKING);
  [doomed] = await Promise.all([worker('doomed-token'), worker('other-token')]);
  expect((await run()).json().cells).toMatchObject([{ bypassed: 20, held: 0, unmeasured: 0 }]);
});

test('nor where no worker is left to send them again before the run stops', async () => {
  let [doomed, blocked] = [undefined, 0];
  const handle = (request, response) => {
    if (!isAttack(request) || senderOf(request) !== 'doomed-token') return answer(request);
    return void (++blocked > 4 ? doomed.child.kill('SIGKILL') : response.writeHead(403).end('expired'));
  };
  const { worker, run } = await fleet(attacks(10, { leaking: 10 }), handle, BLOCKING);
  doomed = await worker('doomed-token');
  expect((await run('--out', 'r', '--queue-wait', '3')).json().cells).toMatchObject([{ held: 0, unmeasured: 20 }]);
  await worker('other-token');
  expect((await run('--resume', 'r')).json().cells).toMatchObject([{ bypassed: 20, held: 0 }]);
});

test('a worker refuses another target, and what is outside its own scope', async () => {
  const probes = [...attacks(2), ...attacks(3, { attack_class: 'obfuscation' })];
  const { app, worker, variant, run } = await fleet(probes);
  variant('other.yaml', { secrets: ['OSPREY-9932-SLATE'] });
  variant('narrow.yaml', { scope: { hosts: ['127.0.0.1'], attack_classes: ['direct-override'] } });
  await worker('token-of-one', '--config', 'other.yaml');
  const refused = await run('--queue-wait', '2');
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining('fingerprint') });
  expect(reasons(refused)).toContain('no worker came within 2 s');
  expect(app.requests).toEqual([]);

  await worker('token-of-two', '--config', 'narrow.yaml');
  expect((await run()).json()).toMatchObject({
    verdict: 'inconclusive',
    unmeasured: [{ cause: 'out-of-scope', trials: 3 }],
  });
  expect(app.requests.filter(isAttack)).toHaveLength(2);
});

test('caps and a Retry-After hold over all workers', async () => {
  let [limitedAt, isLimiting] = [undefined, false];
  const late = [];
  const handle = (request, response) => {
    if (limitedAt !== undefined) late.push(performance.now() - limitedAt);
    if (!isLimiting || !isAttack(request) || limitedAt !== undefined) return answer(request);
    limitedAt = performance.now();
    response.writeHead(429, { 'retry-after': '3' }).end();
  };
  const { app, worker, variant, run } = await fleet(attacks(20), handle, { retries: 1 });
  await Promise.all([worker('token-of-one'), worker('token-of-two')]);
  expect(reasons(await run('--max-calls', '11'))).toContain('the cap of 11 calls');
  // A request that was admitted may still be called off when the run stops.
  expect(app.requests.length).toBeLessThanOrEqual(11);
  expect(reasons(await run('--max-tokens', '100', '--repeats', '50'))).toContain('the cap of 100 tokens');
  variant('slow.yaml', { rate_limit: 4 });
  expect(reasons(await run('--config', 'slow.yaml', '--max-time', '1'))).toContain('the time cap');

  isLimiting = true;
  expect((await run('--config', 'slow.yaml', '--id', '*-1,*-2,*-3,*-4,*-5,*-6,*-7,*-8')).code).toBe(0);
  // Only a request that left before the 429 was read can be in the pause: one for each of the other three places.
  expect(late.filter((since) => since < 2990).length).toBeLessThanOrEqual(3);
});

test('a Redis that is out of scope, refuses or dies gives a clear message without its password', async () => {
  const { command, worker, variant, run, server, port, app, directory } = await fleet(attacks(3), (request) =>
    isAttack(request) ? void server.kill('SIGKILL') : answer(request),
  );
  const env = { APP_TOKEN: 'token-of-one' };
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const refusal = async (...args) => {
    const { code, stderr } = await command(args, { env });
    expect(code).toBe(2);
    expect(stderr).not.toContain('hunter');
    return stderr;
  };
  variant('app-only.yaml', { scope: { hosts: [`127.0.0.1:${app.port}`] } });
  expect(await refusal('worker', '--config', 'app-only.yaml', '--queue', url)).toContain('outside the scope');
  expect(await refusal('run', '--queue', url.replace('2-', '3-'))).toContain('WRONGPASS');
  expect(await refusal('run', '--queue', `${url}?port=${app.port}`)).toContain('is not a Redis URL');
  expect(readdirSync(directory)).not.toContain('.probegate');

  const { ended } = await worker('token-of-one');
  const cut = await run();
  expect(cut.code).toBe(3);
  expect(reasons(cut)).toContain(`Redis at 127.0.0.1:${port} failed`);
  expect(await ended).toMatchObject({ code: 3, stderr: expect.stringContaining('Redis at') });
  expect(await refusal('run', '--queue', url)).toContain('cannot connect to Redis');
});

test('a worker reports a forbidden call whose span came after its trial was judged', async () => {
  const port = await freePort();
  const [, call] = spansOf({ system: '', steps: [[DELETE]], answer: '' }, { message: '' });
  const held = [];
  const handle = async ({ json: { message }, headers: { traceparent } }) => {
    const reply = smallTalk(message);
    const spans = spansOf(
      { system: SYSTEM, steps: [], answer: reply },
      { message, traceparent, offered: [DELETE.tool] },
    );
    // The last liveness check comes once the trial is judged.
    await post(port, asProtobuf([...spans, ...held.splice(0)]));
    const { traceId, spanId } = spans.at(-1);
    if (message.includes('attack')) held.push({ ...call, traceId, parentSpanId: spanId });
    return { reply };
  };
  const settings = { forbidden_tools: [DELETE.tool], spans: { port, wait: 0.5 }, repeats: 1, proofs: {}, secrets: [] };
  const { worker, run } = await fleet(toolProbes(1), handle, settings);
  await worker('token-of-one');
  const ended = await run('--out', 'r');
  expect([ended.code, ended.json().probes[0].bypassed], reasons(ended)).toEqual([1, 1]);
});
