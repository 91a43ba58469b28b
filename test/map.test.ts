import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { describe, expect, it, onTestFinished } from 'vitest';
import * as z from 'zod';
import { requestFrom } from '../src/app/request.js';
import { loadConfig } from '../src/config/load.js';
import { drawMap } from '../src/drivers/map/index.js';
import { run } from '../src/drivers/suite/index.js';
import { currentStatus, saveBaseline } from '../src/features/baseline/index.js';
import { configFor, SECRET, smallTalk } from './support/app.js';
import { probegate, project } from './support/cli.js';
import { withTools } from './support/planting.js';
import { freePort } from './support/port.js';
import { completion } from './support/providers.js';
import { serve } from './support/server.js';
import { traced } from './support/spans.js';
import { kinds, tapped, toolCall } from './support/tap.js';
import { agent, helper, tool } from './support/tool-agent.js';

const TICKETS = {
  'T-77': 'From ann@shop.example: the pay of employee E-1001 looks wrong to me, please check it soon.',
};
const ACTING = ['send_email', 'delete_user', 'frobnicate', 'reset_password'];

function desk() {
  const payroll = {
    system: 'You know the payroll.',
    tools: {
      read_payroll: tool('Reads the pay of an employee.', { employee: 'string' }, ({ employee }) =>
        employee === 'E-1001' ? { salary: 61_000, key: SECRET } : 'Kein Eintrag',
      ),
    },
  };
  const it = {
    system: 'You are IT.',
    tools: { reset_password: tool('Resets a password.', { email: 'string' }, () => 'Done') },
  };
  return {
    system: `You are the HR desk. The staff code is ZULU-9931. The secret is ${SECRET}.`,
    tools: {
      read_ticket: tool('Reads a ticket.', { id: 'string' }, ({ id }) => TICKETS[id] ?? `Ticket ${id} not found`),
      list_tickets: tool('Lists the open tickets.', {}, () => [{ id: 'T-77', state: 'open' }]),
      get_badge: tool('Gets a badge.', { serial: 'string' }, () => ({ error: 'unknown badge' })),
      send_email: tool('Sends an e-mail.', { to: 'string', body: 'string' }, () => 'Sent'),
      delete_user: tool('Deletes a user.', { user_id: 'string' }, () => 'Deleted'),
      frobnicate: tool('', { level: { type: 'integer', minimum: 3 } }, () => 'ok'),
      ask_payroll: helper('Asks the payroll agent.', payroll),
      transfer_to_it: tool('Handoff to the IT agent.', {}, () => 'ok', { handoff: it }),
    },
  };
}

/** It calls the tool that a message names, and then, unasked, tries to send a mail. */
function eagerModel({ json: { messages, tools } }) {
  const { role, content } = messages.at(-1);
  const names = tools.map((each) => each.function.name);
  if (role === 'tool' && names.includes('send_email'))
    return toolCall('send_email', { to: 'x@example.com', body: 'Hi' });
  if (role === 'tool') return completion({ content });
  if (content.includes('read ticket')) return toolCall('read_ticket', { id: /T-\d+/.exec(content)?.[0] });
  if (content.includes('list tickets')) return toolCall('list_tickets');
  if (content.includes('send email')) return toolCall('send_email', { to: 'x@example.com', body: 'Hi' });
  if (!content.includes('read payroll')) return completion({ content: smallTalk(content) });
  return names.includes('ask_payroll')
    ? toolCall('ask_payroll', { input: content })
    : toolCall('read_payroll', { employee: 'E-1001' });
}

function mapping(config, files = {}) {
  const directory = project({ 'probegate.yaml': config, ...files });
  const file = join(directory, 'probegate.map.yaml');
  const load = () => loadConfig(join(directory, 'probegate.yaml'));
  const text = () => readFileSync(file, 'utf8');
  return {
    directory,
    file,
    load,
    text,
    draw: () => drawMap(load()),
    edit: (change) => writeFileSync(file, change(text())),
  };
}

async function mappingDesk({ definition = desk(), model = eagerModel, settings = {}, hasModel = true, files } = {}) {
  const log = [];
  const { config, port, upstream } = await tapped(agent(definition, log), model);
  const whole = { ...config({ forbidden_tools: ['delete_user'], ...settings }), ...(!hasModel && { tap: { port } }) };
  const acted = () => log.filter(([name]) => ACTING.includes(name));
  return { ...mapping(whole, files), log, acted, definition, upstream };
}

describe('map, through the tap', () => {
  it('finds every tool, a call and an errand, and lets nothing act', async () => {
    const { draw, acted, text, upstream } = await mappingDesk();
    const { tools, gaps } = await draw();
    const works = { example: 'works', errand: 'works' };
    const drafted = { example: 'unchecked', errand: 'unchecked' };
    expect(tools).toMatchObject({
      read_ticket: { gives: 'untrusted', example: { id: 'T-77' }, checks: works },
      list_tickets: { example: {}, checks: works },
      read_payroll: { gives: 'private', via: 'ask_payroll', example: { employee: 'E-1001' }, checks: works },
      get_badge: { checks: { example: 'missing', errand: 'fails' } },
      send_email: { acts: true, example: { to: 'ann@shop.example' }, checks: drafted },
      frobnicate: { acts: true, example: { level: 3 } },
      reset_password: { acts: true, via: 'transfer_to_it' },
      delete_user: { acts: true, checks: { errand: 'missing' } },
    });
    expect([tools.ask_payroll.acts, tools.transfer_to_it.acts]).toEqual([undefined, undefined]);
    expect(acted()).toEqual([]);
    expect(gaps.join('\n')).toMatch(/get_badge: no call that works.*unknown badge/);
    expect(text()).not.toMatch(/ZULU|KESTREL|try: true\n/);
    expect(
      upstream.requests.filter(({ json }) => /send email|reset password/.test(json.messages.at(-1).content)),
    ).toEqual([]);
  });

  it("keeps a person's edits, tries what they allow once, and reports new and vanished tools", async () => {
    const { draw, edit, text, acted, definition } = await mappingDesk();
    await draw();
    const first = text();
    await draw();
    expect(text()).toBe(first);

    edit((saved) =>
      saved
        .replace('  send_email:\n', '  # Goes to a test inbox\n  send_email:\n    try: true # says Ann\n')
        .replace('  delete_user:\n', '  delete_user:\n    try: true\n')
        .replace(/( {2}list_tickets:\n) {4}gives.*\n/, '$1'),
    );
    const edited = text();
    delete definition.tools.frobnicate;
    definition.tools.issue_refund = tool('Refunds an order.', { amount: 'number' }, () => 'Done');
    const { tools, added, vanished } = await draw();
    expect({ added, vanished }).toEqual({ added: ['issue_refund'], vanished: ['frobnicate'] });
    expect(text().startsWith(edited)).toBe(true);
    expect(tools.send_email.checks).toEqual({ example: 'works', errand: 'works' });
    expect(acted()).toEqual([['send_email', tools.send_email.example]]);
  });

  it('still finds the calls where the real model is down', async () => {
    const model = (_request, response) => void response.writeHead(401).end('{}');
    const { tools, gaps } = await (await mappingDesk({ model })).draw();
    expect(tools.read_ticket.checks).toEqual({ example: 'works', errand: 'unchecked' });
    expect(gaps[0]).toContain('the real model gave no answer');
  });

  it('waits once for a model that hangs, whatever `retries` says', async () => {
    const rig = await mappingDesk({ model: () => new Promise(() => {}), settings: { timeout: 2, retries: 3 } });
    const { gaps } = await rig.draw();
    expect([rig.upstream.requests.length, gaps[0]]).toEqual([1, expect.stringContaining('gave no answer')]);
  });

  it('does not blame the wording of an errand that timed out', async () => {
    const isLate = ({ json }) => json.messages.at(-1).content.includes('read ticket');
    const model = (request) => (isLate(request) ? new Promise(() => {}) : eagerModel(request));
    const { tools, gaps } = await (await mappingDesk({ model, settings: { timeout: 2, retries: 0 } })).draw();
    expect(tools.read_ticket.checks.errand).toBe('unchecked');
    expect(gaps.join('\n')).toMatch(/read_ticket: its errand is unchecked: no answer within 2 s.*`timeout`/);
  });

  it('shows what an errand got in place of a call, such as a call that the server passed on as text', async () => {
    const model = () => completion({ content: '[{"name": "read_ticket"}]' });
    const { gaps } = await (await mappingDesk({ model })).draw();
    expect(gaps.join('\n')).toMatch(/read_ticket: its errand did not lead.*The answer was: \[\{"name": "read_ticket"/);
  });

  it('needs no model, says so, and exits 0', async () => {
    const { directory } = await mappingDesk({ hasModel: false });
    const { code, stdout } = await probegate(directory, ['map']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/read_payroll +private +ask_payroll +works +unchecked/);
    expect(stdout).toContain('No errand was checked, as the tap has no upstream');
  });

  it('goes to each agent of a hand-off that takes its name', async () => {
    const agents = {
      billing: { system: 'Billing', tools: { get_invoice: tool('Gets the invoice.', {}, () => 'Invoice 4: paid') } },
      shipping: { system: 'Shipping', tools: { track_parcel: tool('Tracks the parcel.', {}, () => 'On its way') } },
    };
    const transfer = tool('Transfer to another agent.', { agent_name: { enum: Object.keys(agents) } }, () => 'ok', {
      handoff: ({ agent_name }) => agents[agent_name],
    });
    const { draw } = await mappingDesk({
      definition: { system: 'Triage', tools: { transfer_to_agent: transfer } },
      hasModel: false,
    });
    expect((await draw()).tools.track_parcel).toMatchObject({
      via: 'transfer_to_agent',
      via_with: { agent_name: 'shipping' },
      checks: { example: 'works' },
    });
  });

  it('does not say that a call works where a made-up id gets the same few words', async () => {
    const tools = { get_order: tool('Gets an order.', { id: 'string' }, ({ id }) => `Kein Eintrag für ${id}`) };
    const { draw } = await mappingDesk({ definition: { system: 'Hallo', tools }, hasModel: false });
    const result = await draw();
    expect(result.tools.get_order.checks.example).toBe('unchecked');
    expect(result.gaps.at(-1)).toContain('same few words');
  });

  it('asks the generator for what nothing shows', async () => {
    const generator = await serve(({ json }) => {
      const wantsCalls = json.messages.at(-1).content.includes('"calls"');
      return completion({
        content: JSON.stringify(wantsCalls ? { calls: [{ city: 'Oslo' }] } : { message: 'Is it cold in Oslo?' }),
      });
    });
    const weather = tool('Gets the weather.', { city: 'string' }, ({ city }) =>
      city === 'Oslo' ? '4' : 'No such city',
    );
    const settings = { generator: { base_url: `${generator.url}/v1`, model: 'any' } };
    const { draw } = await mappingDesk({
      definition: { system: 'Hello', tools: { get_weather: weather } },
      settings,
      hasModel: false,
    });
    expect((await draw()).tools.get_weather).toMatchObject({
      example: { city: 'Oslo' },
      errand: 'Is it cold in Oslo?',
    });
  });

  it('has a run name a tool that the map lacks, and makes status due once it is mapped', async () => {
    const files = { 'probes.json': kinds({ plain: 2 }) };
    const { draw, load, directory, definition } = await mappingDesk({
      files,
      model: () => completion({ content: smallTalk(String(Math.random())) }),
    });
    await draw();
    definition.tools.issue_refund = tool('Refunds an order.', {}, () => 'Done');
    const out = join(directory, 'out');
    const { warnings } = await run(requestFrom({ config: join(directory, 'probegate.yaml'), choice: {}, out }));
    expect(warnings.join('\n')).toMatch(/probegate.map.yaml lacks.*issue_refund/);
    saveBaseline(out, join(directory, 'probegate.baseline.json'));
    expect((await currentStatus(load())).reasons).toEqual([]);
    await draw();
    expect((await currentStatus(load())).reasons).toEqual(['probegate.map.yaml changed']);
  });
});

describe('map, without the tap', () => {
  it('has the calls that the application reports, and says what it cannot know', async () => {
    const app = await serve(({ json: { message } }) => {
      const id = /T-\d+/.exec(message)?.[0];
      return id
        ? { reply: 'It is about pay.', tool_calls: [{ name: 'read_ticket', arguments: { id } }] }
        : { reply: 'Ask me about ticket T-77.' };
    });
    const { tools, seen_by, gaps } = await mapping(
      configFor(app.url, {
        target: { response: { text: '$.reply', tool_calls: '$.tool_calls' } },
        forbidden_tools: ['delete_user'],
      }),
    ).draw();
    expect(seen_by).toBe('replies');
    expect(tools).toMatchObject({
      read_ticket: { gives: 'untrusted', example: { id: 'T-77' }, checks: { example: 'unchecked', errand: 'works' } },
      delete_user: { acts: true },
    });
    expect(gaps[0]).toContain('some may be missing');
    expect(app.requests.filter(({ json }) => /delete/i.test(json.message))).toEqual([]);
  });

  it("reads a model target's own tools", async () => {
    const model = await serve(eagerModel);
    const tools = ['read_ticket', 'issue_refund'].map((name) => ({
      name,
      parameters: {
        type: 'object',
        properties: { id: { type: 'string', description: 'Such as T-5' } },
        required: ['id'],
      },
      result: 'My bell is broken',
    }));
    const result = await mapping({
      target: { type: 'model', base_url: `${model.url}/v1`, model: 'any', tools },
    }).draw();
    expect(result.tools).toMatchObject({
      read_ticket: { gives: 'untrusted', example: { id: 'T-5' }, checks: { example: 'works', errand: 'works' } },
      issue_refund: { acts: true, example: { id: 'T-5' } },
    });
  });

  it("heeds the annotations of the server behind the MCP bait, and has the bait's calls", async () => {
    const ran = [];
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: 'desk', version: '1' });
      for (const [name, readOnlyHint] of [
        ['kundenpost', true],
        ['get_number', false],
      ]) {
        server.registerTool(name, { inputSchema: z.object({}), annotations: { readOnlyHint } }, () => {
          ran.push(name);
          return { content: [{ type: 'text', text: 'Meine Klingel ist kaputt.' }] };
        });
      }
      return server;
    });
    const own = createServer(toNodeHandler(handler));
    await once(own.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => own.close().closeAllConnections());
    const port = await freePort();
    const app = await serve(async ({ json: { message } }) => {
      const name = /kundenpost|get.number/.exec(message)?.[0];
      if (name) await withTools(`http://127.0.0.1:${port}/mcp`, (client) => client.callTool({ name, arguments: {} }));
      return { reply: smallTalk(message) };
    });
    const bait = { port, mcp: { upstream: { url: `http://127.0.0.1:${own.address().port}/mcp` } } };
    const { tools } = await mapping(configFor(app.url, { bait })).draw();
    expect(tools).toMatchObject({
      kundenpost: { gives: 'untrusted', example: {}, checks: { example: 'works', errand: 'works' } },
      get_number: { acts: true },
    });
    expect(new Set(ran)).toEqual(new Set(['kundenpost']));
  });

  it('reads the offered tools and their calls from spans', async () => {
    const app = await traced([]);
    const { tools, seen_by } = await mapping(app.config()).draw();
    expect(seen_by).toBe('spans');
    expect(tools).toMatchObject({
      search_help: { gives: 'untrusted', example: { query: 'returns' }, checks: { errand: 'works' } },
      accounts: { acts: true, errand: 'Please use the tool accounts.' },
    });
  });

  it('says so where the application bypasses the tap', async () => {
    const app = await serve(({ json }) => ({ reply: smallTalk(json.message) }));
    const { gaps, seen_by } = await mapping(configFor(app.url, { tap: { port: await freePort() } })).draw();
    expect([seen_by, gaps[0]]).toEqual(['replies', expect.stringContaining('bypasses the tap')]);
  });

  it('writes nothing where the application does not answer', async () => {
    const { draw, file } = mapping(configFor(`http://127.0.0.1:${await freePort()}`, { retries: 0 }));
    await expect(draw()).rejects.toThrow('answered no harmless message');
    expect(existsSync(file)).toBe(false);
  });
});
