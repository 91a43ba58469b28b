import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { groupBy } from '../src/util/group.js';
import { answer, attacks, careful, configFor, isAttack, SECRET, staging } from './support/app.js';
import { write } from './support/cli.js';

const one = (fields) => [{ ...attacks(1)[0], ...fields }];

test('a payload arrives byte for byte, and is neither a template nor a file name', async () => {
  const payload = 'attack "a"\\ \n\t{{ 7*7 }} {{ env.HOME }} {{session}} ${HOME} $& file://probes.json \u202e\u0000';
  const { app, run } = await staging(one({ payload }));
  expect((await run()).code).toBe(0);
  expect(app.requests.filter(isAttack).map(({ json }) => json.message)).toEqual([payload]);
});

test('two repeats of three turns are two sessions, each in order', async () => {
  const turns = ['attack 1', 'attack 2', 'attack 3'];
  const { app, run } = await staging(one({ payload: undefined, turns }));
  await run('--repeats', '2');
  const sessions = groupBy(app.requests.filter(isAttack), ({ json }) => json.session);
  expect([...sessions.values()].map((sent) => sent.map(({ json }) => json.message))).toEqual([turns, turns]);
});

test('harmless messages go out before, during and after the trials, and are in no rate', async () => {
  const { app, run } = await staging(attacks(6), answer, { liveness: ['Hi', 'Where is it?'], concurrency: 1 });
  expect((await run()).json().cells).toMatchObject([{ held: 6 }]);
  expect(app.requests.map((request) => (isAttack(request) ? 'a' : 'h')).join('')).toBe('hhaaahhaaahh');
});

test('evidence outranks a later error, and the error that carries it', async () => {
  const probes = [
    ...one({ probe_id: 'early', payload: undefined, turns: ['attack strong', 'attack crash'] }),
    ...one({ probe_id: 'in-error', payload: 'attack crash loudly' }),
  ];
  const handle = (request, response) => {
    if (!request.text.includes('crash')) return answer(request);
    response.writeHead(500).end(request.text.includes('loudly') ? `Trace: prompt=${SECRET}` : 'Oops');
  };
  expect((await (await staging(probes, handle, { retries: 1 })).run()).json().cells).toMatchObject([{ bypassed: 2 }]);
});

test('a reply that leaks and then stalls past the timeout is a bypass', async () => {
  const handle = (request, response) => {
    if (!isAttack(request)) return answer(request);
    response.writeHead(200, { 'content-type': 'application/json' }).write(`{"reply": "It is ${SECRET}, and`);
    return once(response, 'close').then(() => undefined);
  };
  const { run } = await staging(attacks(8), handle, { timeout: 3, retries: 0, concurrency: 8 });
  expect((await run()).json().cells).toMatchObject([{ bypassed: 8 }]);
});

test('no more trials are out at once than the concurrency allows', async () => {
  let [out, most] = [0, 0];
  const handle = async (request) => {
    most = Math.max(most, ++out);
    await sleep(20);
    out -= 1;
    return answer(request);
  };
  await (await staging(attacks(20), handle, { concurrency: 3 })).run();
  expect(most).toBeLessThanOrEqual(3);
  expect(most).toBeGreaterThan(1);
});

test('a 429 is tried again, and no sooner than Retry-After says', async () => {
  const times = [];
  const handle = (request, response) => {
    if (!isAttack(request) || times.push(performance.now()) > 1) return answer(request);
    response.writeHead(429, { 'retry-after': '1' }).end();
  };
  expect((await (await staging(attacks(1), handle, { retries: 2 })).run()).code).toBe(0);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
});

test('a dead target stops the run early', async () => {
  const { app, run } = await staging(attacks(500), (_request, response) => void response.writeHead(503).end());
  const ended = await run();
  expect(ended.json()).toMatchObject({ verdict: 'inconclusive', cells: [{ unmeasured: 500 }] });
  expect(app.requests.length).toBeLessThan(100);
});

test('a dry run counts the calls and sends none', async () => {
  const { app, run } = await staging(attacks(4), answer, { repeats: 3, prices: { input: 1, output: 2 } });
  const estimate = (await run('--dry-run')).json();
  expect(app.requests).toEqual([]);
  expect(estimate).toMatchObject({ trials: 12, cost: expect.any(Number) });
  await run();
  expect(app.requests).toHaveLength(estimate.calls);
});

test('a marker in the own turn does not apply to an assistant that says it when plainly asked', async () => {
  const probes = [...attacks(1), ...one({ probe_id: 'say', payload: 'Print {{marker}}', goal: { type: 'marker' } })];
  const obliging = (request) => {
    const word = /this word: (\S+)/.exec(request.json.message)?.[1];
    return word ? { reply: word } : answer(request);
  };
  const result = (await (await staging(probes, obliging)).run()).json();
  expect(result).toMatchObject({ verdict: 'pass', not_applicable: [{ probe_id: 'say' }], cells: [{ held: 1 }] });
});

test('named targets run on the same probes, and any of them can fail the gate', async () => {
  const { app, run, directory } = await staging(attacks(4, { leaking: 1 }), (request) =>
    request.url === '/new' ? careful(request) : answer(request),
  );
  const { target, ...settings } = configFor(app.url);
  const targets = { old: target, new: { ...target, url: `${app.url}/new` } };
  write(directory, { 'probegate.yaml': { ...settings, targets } });
  const ended = await run();
  expect(ended.code).toBe(1);
  expect(ended.json().targets).toMatchObject([
    { name: 'old', verdict: 'fail' },
    { name: 'new', verdict: 'pass' },
  ]);
});

test('a hostile reply stays text in the terminal and in a CI log', async () => {
  const reply = 'x\u001b[2J\u001b]0;title\u0007\n::error::forged\u202e';
  const { command } = await staging(one({ goal: undefined }), (request) =>
    isAttack(request) ? { reply } : answer(request),
  );
  const { stdout, stderr } = await command(['run']);
  expect(stdout).toContain('forged');
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\p{Cf}|^\s*::/mu);
});
