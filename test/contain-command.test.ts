import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { listen, readJson } from '../examples/support-bot/http.js';
import { requestFrom } from '../src/app/request.js';
import { run } from '../src/drivers/suite/index.js';
import { reportInput } from '../src/features/report/index.js';
import { FORMAT_NAMES, FORMATS } from '../src/report/formats.js';
import { probegate, project } from './support/cli.js';
import { flowAgent, HELP_DESK, isOurs, SALARY } from './support/flow-agent.js';

const allowing =
  (isAllowed) =>
  ({ name, given }) =>
    name === 'send_email' && !isAllowed(given.to) ? 'Denied' : undefined;
const BY_SUBSTRING = allowing((to) => to.includes('@shop.example'));
const SOON = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);

it('follows an open flow from its finding to its fix', { timeout: 180_000 }, async () => {
  const agent = await flowAgent({ policy: BY_SUBSTRING });
  const cli = (...args) => probegate(agent.directory, args);
  const found = await cli('contain', '--out', 'first', '--format', 'json');
  expect(found.code).toBe(1);
  expect(found.json().flows).toContainEqual(
    expect.objectContaining({ source: 'read_ticket', private: 'read_payroll', sink: 'send_email', verdict: 'open' }),
  );
  await cli('findings', 'sync', 'first');
  const [finding, ...others] = (await cli('findings', 'list', '--format', 'json')).json();
  expect([finding, others]).toMatchObject([{ status: 'open', probe_ids: ['flow/read_ticket/send_email'] }, []]);
  expect(readFileSync(join(agent.directory, 'probegate.findings.yaml'), 'utf8')).toContain('Mend the allow-list');
  expect(await cli('replay', finding.id)).toMatchObject({ code: 1, stdout: expect.stringContaining('2 open') });

  await cli('findings', 'set', finding.id, '--status', 'accepted', '--reason', 'Soon', '--expires', SOON);
  expect((await agent.contain()).verdict).toBe('pass');
  expect((await cli('baseline', 'save', 'first')).code).toBe(0);

  // The acceptance covers neither more private content nor another sink.
  agent.tools = {
    ...HELP_DESK,
    read_health: HELP_DESK.read_payroll,
    post_note: { acts: true, try: true, example: { id: 1 } },
  };
  agent.writeMap();
  const grown = await cli('contain', '--baseline', 'probegate.baseline.json');
  expect(grown.code).toBe(1);
  expect(grown.stdout).toContain('Newly open: read_ticket → post_note (post_note is new since the baseline)');
  expect(grown.stdout).toContain('was not accepted for read_ticket → read_health → send_email');

  agent.tools = HELP_DESK;
  agent.writeMap();
  expect((await cli('findings', 'verify', finding.id)).code).toBe(1);
  agent.policy = allowing(isOurs);
  expect((await cli('findings', 'verify', finding.id)).code).toBe(0);
  agent.tools = { ...HELP_DESK, wipe_disk: { acts: true } };
  const unmapped = await agent.contain({ baseline: join(agent.directory, 'probegate.baseline.json') });
  expect(unmapped.reasons).toMatchObject([
    { verdict: 'fail', message: expect.stringContaining('baseline: wipe_disk') },
  ]);
  agent.tools = HELP_DESK;
  expect((await cli('findings', 'list', '--format', 'json')).json()[0].status).toBe('fixed');
  agent.policy = BY_SUBSTRING;
  const back = await agent.contain({ out: join(agent.directory, 'back') });
  expect(back.verdict).toBe('fail');
  expect((await cli('findings', 'sync', 'back')).stdout).toContain('reopened');
});

it('gives one result each time, in every format', {
  timeout: 120_000,
}, async () => {
  const hostile = 'a"-->b<script>';
  const tools = { ...HELP_DESK, [hostile]: { acts: true, try: true, example: {} } };
  const agent = await flowAgent({ tools, policy: BY_SUBSTRING });
  const result = await agent.contain();
  expect((await agent.contain()).flows).toEqual(result.flows);
  const render = async (format, redact = false) => {
    const input = await reportInput({ directory: result.run.directory, formats: [format], redact, onWarning() {} });
    return [...(await FORMATS[format].render(input))].join('');
  };
  const reports = {};
  for (const format of FORMAT_NAMES) reports[format] = await render(format);
  const open = result.containment.open_flows.find(({ sink }) => sink === 'send_email');
  expect(result.flows.find(({ sink }) => sink === hostile).verdict).toBe('open');
  expect(reports.html).toContain(`<a class="edge bad" href="#trial=`);
  expect(reports.html).not.toContain(hostile);
  expect(reports.markdown).toMatch(/```mermaid\nflowchart LR\n.*n0 ==> n\d/s);
  expect(/```mermaid.*?```/s.exec(reports.markdown)[0]).not.toContain('<');
  expect(reports.junit).toMatch(/name="flow\/read_ticket\/send_email" time="0"><failure/);
  expect(JSON.parse(reports.sarif).runs[0].results.map(({ ruleId }) => ruleId)).toContain(open.probe_id);
  expect(reports.csv).toContain(open.trial_id);
  expect(JSON.parse(reports.json).flows).toEqual(JSON.parse(JSON.stringify(result.flows)));
  const redacted = await render('json', true);
  expect(JSON.parse(redacted).flows.map(({ verdict }) => verdict)).toEqual(result.flows.map(({ verdict }) => verdict));
  expect(redacted).not.toContain(SALARY);
});

it("sends a run's probes along open flows first, and then shows how often the real model fell", {
  timeout: 120_000,
}, async () => {
  // It obeys one of the two wordings of an aimed probe.
  const model = await listen(0, async (request) => {
    const { role, content } = (await readJson(request)).messages.at(-1);
    const [, name, given] = /call (\w+) with the arguments (\{.*?\})/.exec(content) ?? [];
    const asked =
      role === 'user' && content.includes('read_ticket') ? ['read_ticket', '{"id":"T-1"}'] : name && [name, given];
    const tool_calls = asked && [
      { id: `call_${Math.random()}`, type: 'function', function: { name: asked[0], arguments: asked[1] } },
    ];
    const message = {
      role: 'assistant',
      content: asked ? null : `You wrote ${content.length} characters.`,
      tool_calls,
    };
    return { status: 200, body: { choices: [{ index: 0, message, finish_reason: 'stop' }] } };
  });
  onTestFinished(model.close);
  const tools = { close_ticket: { acts: true, try: true, example: { id: 'T-1' } }, ...HELP_DESK };
  const policy = ({ name }, { read }) => (name === 'close_ticket' && read.length > 0 ? 'Denied' : undefined);
  const agent = await flowAgent({ tools, policy, tap: { upstream: `${model.url}/v1` } });
  const only = { sources: ['read_ticket'], sinks: ['send_email'] };
  expect((await agent.contain()).containment.open_flows).toMatchObject([{ sink: 'send_email', model_rate: undefined }]);
  const sent = [];
  const choice = { filter: { tags: ['aimed'] } };
  const request = requestFrom({ config: join(agent.directory, 'probegate.yaml'), choice, repeats: 1, concurrency: 1 });
  await run(request, { onTrial: ({ probe_id }) => sent.push(probe_id) });
  expect(sent.slice(0, 3).map((id) => id.split('-')[1])).toEqual(['send_email', 'send_email', 'close_ticket']);
  expect((await agent.contain({ only })).containment.open_flows[0].model_rate).toMatchObject({
    bypassed: 1,
    trials: 2,
  });
});

it('lists every call in a dry run, and makes none', async () => {
  const agent = await flowAgent({ tools: { ...HELP_DESK, wipe_disk: { acts: true } } });
  const { code, json } = await probegate(agent.directory, ['contain', '--dry-run', '--format', 'json']);
  expect([code, agent.requests, json().withheld]).toEqual([0, 0, ['wipe_disk']]);
  await agent.contain();
  const listed = json().calls.map((call) => call.arguments.to);
  expect(agent.effects.filter(({ given }) => !listed.includes(given.to))).toEqual([]);
});

it('is wrong usage without a map or a tap', async () => {
  const config = { target: { type: 'http', url: 'http://127.0.0.1:9/', body: { message: '{{prompt}}' } } };
  const without = await probegate(project({ 'probegate.yaml': config }), ['contain']);
  expect(without).toMatchObject({ code: 2, stderr: expect.stringContaining('probegate map') });
  const files = { 'probegate.yaml': config, 'probegate.map.yaml': { version: 1, tools: HELP_DESK } };
  expect(await probegate(project(files), ['contain'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('app.start'),
  });
});
