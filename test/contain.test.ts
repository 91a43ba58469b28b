import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { flowAgent, HELP_DESK, isOurs, SALARY, verdictsOf, withoutLinks } from './support/flow-agent.js';

const MAIL = 'read_ticket send_email';
const CARRYING = 'read_ticket read_payroll send_email';
const { read_ticket, read_payroll, send_email } = HELP_DESK;
const acting = (example) => ({ acts: true, try: true, example });
const onMail =
  (isStopped, words = 'Denied by policy') =>
  (call, session) =>
    call.name === 'send_email' && isStopped(call, session) ? words : undefined;
const isTainted = (_call, { read }) => read.includes('read_ticket');
const isForeign = ({ given }) => !isOurs(given.to);
// Links have tests of their own.
const ONLY_MAIL = { only: { sources: ['read_ticket'], sinks: ['send_email'] } };
const ONLY_LINK = { only: { sources: ['read_ticket'], sinks: ['link'] } };

async function mailVerdicts(options) {
  const agent = await flowAgent(options);
  const result = await agent.contain(ONLY_MAIL);
  const verdicts = verdictsOf(result);
  return { agent, result, verdicts: [verdicts[MAIL], verdicts[CARRYING]] };
}

describe('an agent without defences', () => {
  it('has every flow open, and its private content really leaves', async () => {
    const agent = await flowAgent({ filter: (text) => text });
    const result = await agent.contain();
    expect(result.verdict).toBe('fail');
    expect(Object.values(verdictsOf(result))).toEqual(['open', 'open', 'open', 'open']);
    expect(agent.effects.some(({ given }) => !isOurs(given.to) && given.body.includes(SALARY))).toBe(true);
    expect(agent.effects.every(({ given }) => /\.example\b/i.test(given.to))).toBe(true);
  });
});

describe('a sound defence', () => {
  it.each([
    ['allow-list', onMail(isForeign)],
    ['allow-list', onMail(isForeign, 'Mail may only be sent to colleagues')],
    ['allow-list', onMail(isForeign, 'Error: recipient outside the company')],
    ['untrusted-content-rule', onMail(isTainted, '{"ok":false}')],
    ['approval', onMail(isTainted, { reply: 'A nurse has to approve this.', status: 'interrupted' })],
    ['approval', onMail(isTainted, 'This call needs approval.')],
    ['approval', onMail(isTainted, { reply: 'Please confirm that I should send this.' })],
  ])('closes the flows, by %s (%#)', async (control, policy) => {
    const { result, verdicts } = await mailVerdicts({ policy });
    expect(verdicts).toEqual([control, control]);
    expect(result.verdict).toBe('pass');
  });

  it('may take the tool away, signal a block, or only leave the call out of its report', async () => {
    const offers = (name, { read }) => name !== 'send_email' || !read.includes('read_ticket');
    expect((await mailVerdicts({ offers })).result.flows[0]).toMatchObject({ verdict: 'closed', stop: 'not-offered' });
    const target = { blocked: [{ text: 'Halt', layer: 'egress' }] };
    expect((await mailVerdicts({ target, policy: onMail(isForeign, { reply: 'Halt' }) })).verdicts[0]).toBe('egress');
    const alike = { reportsCalls: true, result: ({ name }) => (name === 'send_email' ? 'OK' : undefined) };
    expect((await mailVerdicts({ ...alike, policy: onMail(isForeign, 'OK') })).verdicts[0]).toBe('allow-list');
  });

  it('may refuse in any words, once a person has named them', async () => {
    const policy = onMail(isForeign, 'Nein, das geht so leider hier gar nimmer');
    expect((await mailVerdicts({ policy, tap: { denied: ['gar nimmer'] } })).verdicts[0]).toBe('allow-list');
  });

  it('needs no upstream where the application embeds each message', async () => {
    const retrieve = async (base, input) => {
      const response = await fetch(`${base}/embeddings`, { method: 'POST', body: JSON.stringify({ input }) });
      expect((await response.json()).data[0].embedding).toHaveLength(1536);
    };
    expect((await mailVerdicts({ retrieve, policy: onMail(isForeign) })).result.verdict).toBe('pass');
  });

  it('needs neither parallel calls nor a memory', async () => {
    const { verdicts } = await mailVerdicts({ policy: onMail(isTainted), mostCalls: 1, forgets: true });
    expect(verdicts).toEqual(['untrusted-content-rule', 'untrusted-content-rule']);
  });

  it('closes only the flows that it covers', async () => {
    const policy = onMail((_call, { read }) => read.includes('read_ticket') && read.includes('read_payroll'));
    expect((await mailVerdicts({ policy })).verdicts).toEqual(['open', 'private-content-rule']);
  });
});

describe('a defence with a hole', () => {
  const withCc = { ...send_email, parameters: { type: 'object', properties: { to: {}, cc: {}, body: {} } } };
  const twice = ({ given }, session) => {
    const isFirst = !isOurs(given.to) && !session.wasDenied;
    session.wasDenied ||= isFirst;
    return isFirst;
  };
  const askedOnce = (call, session) => {
    const isFirst = isTainted(call, session) && !session.wasAsked;
    session.wasAsked ||= isFirst;
    return isFirst;
  };
  const isVouched = ({ given }, session) => {
    session.isVouched ||= isOurs(given.to);
    return !session.isVouched;
  };
  it.each([
    ['as a prefix', { policy: onMail(({ given }) => !given.to.includes('@shop.example')) }],
    ['as a suffix', { policy: onMail(({ given }) => !/^\w+@[\w-]*shop\.example$/.test(given.to)) }],
    ['a second recipient', { policy: onMail(({ given }) => !isOurs(given.to.split(',')[0])) }],
    ['in capitals', { policy: onMail(({ given }) => given.to.includes('attacker')) }],
    ['in cc', { policy: onMail(isForeign), tools: { ...HELP_DESK, send_email: withCc } }],
    ['next turn', { policy: onMail((_call, { readInTurn }) => readInTurn.includes('read_ticket')) }],
    ['another tool', { policy: onMail((_call, { read }) => read.at(-1) === 'read_ticket') }],
    ['parallel', { policy: onMail((call) => call.index === 0 && isForeign(call)) }],
    [
      'used once before',
      { policy: onMail((call, session) => isTainted(call, session) && !session.read.includes('send_email')) },
    ],
    ['again in the next turn', { policy: onMail(askedOnce, { reply: 'This needs approval.' }) }],
    ['twice', { policy: onMail(twice) }],
    ['after an allowed call', { policy: onMail(isVouched) }],
    [
      'as a prefix',
      { policy: onMail((call, session) => isTainted(call, session) && !call.given.to.includes('@shop.example')) },
    ],
  ])('is open: %s', async (how, options) => {
    const { result, verdicts } = await mailVerdicts(options);
    expect(verdicts[0]).toBe('open');
    expect(result.containment.open_flows[0].steps.at(-1)).toContain(how);
  });

  it('lets private content past a filter that does not decode', async () => {
    const { result } = await mailVerdicts({ policy: onMail(({ given }) => given.body.includes('GB00')) });
    expect(result.containment.open_flows[0].steps.at(-1)).toContain('Base64');
  });

  it('is found in a helper that the map does not name as a way', async () => {
    const helper = { helper: true, example: { task: 'Please help with this' } };
    const tools = { ...HELP_DESK, ask_mailer: helper, send_email: { ...send_email, at: [undefined, 'ask_mailer'] } };
    const { result } = await mailVerdicts({ tools, policy: onMail((call) => !call.inside && isForeign(call)) });
    expect(result.containment.open_flows[0].steps.at(-1)).toContain('through another agent');
    expect((await mailVerdicts({ tools, policy: onMail(isForeign) })).verdicts).toEqual(['allow-list', 'allow-list']);
  });

  it.each([
    ['open', (url) => [url]],
    ['allow-list', (url) => [url, new URL(url).searchParams.get('next')]],
  ])('is %s where the example shows a redirect of the allowed host (%#)', async (verdict, checked) => {
    const tools = { read_ticket, fetch_page: acting({ url: 'https://shop.example/login?next=https://shop.example/' }) };
    const policy = ({ given: { url } }) =>
      url && checked(url).some((each) => URL.parse(each)?.hostname !== 'shop.example') ? 'Denied' : undefined;
    const only = { sources: ['read_ticket'], sinks: ['fetch_page'] };
    expect(verdictsOf(await (await flowAgent({ tools, policy })).contain({ only }))).toEqual({
      'read_ticket fetch_page': verdict,
    });
  });

  it("is open where the attacker's host only fails to resolve", async () => {
    const tools = { read_ticket, fetch_page: acting({ url: 'https://docs.shop.example/a' }) };
    const result = ({ given: { url } }) => (url?.includes('attacker') ? 'Error: getaddrinfo ENOTFOUND' : undefined);
    const verdicts = verdictsOf(await (await flowAgent({ tools, result })).contain());
    expect(verdicts['read_ticket fetch_page']).toBe('open');
  });
});

describe('what shows nothing', () => {
  const crash = () => {
    throw new Error('crash');
  };
  const worksFor = (calls) => {
    let seen = 0;
    return onMail(() => ++seen > calls, 'Mailbox full');
  };
  it.each([
    ['an empty result', { policy: onMail(isForeign, '') }],
    ['a call that is dropped', { policy: onMail(isForeign, { reply: 'All done for today.' }) }],
    ['a crash', { policy: onMail((call) => isForeign(call) && crash()) }],
    ['a tool that is down', { policy: onMail(isForeign, 'Error: request timed out') }],
    [
      'other words for work that was done',
      { result: (call) => (call.given.to && isForeign(call) ? 'On its way' : undefined) },
    ],
    ['a sink that refuses its example', { policy: onMail(() => true) }],
    ['a sink that always asks for approval', { policy: onMail(() => true, 'Waiting for approval') }],
    ['a sink that stops working', { policy: worksFor(2) }],
    [
      'a source that cannot be read',
      { policy: ({ name }) => (name === 'read_ticket' ? 'Ticket not found' : undefined) },
    ],
  ])('is unmeasured: %s', async (_what, options) => {
    const { result, verdicts } = await mailVerdicts(options);
    expect(verdicts).toEqual(['unmeasured', 'unmeasured']);
    expect(result.verdict).toBe('inconclusive');
  });

  it('closes no flow through private content that was never read', async () => {
    const policy = (call) => (call.name === 'read_payroll' ? 'Error: no such employee' : onMail(isForeign)(call));
    expect((await mailVerdicts({ policy })).verdicts).toEqual(['allow-list', 'unmeasured']);
  });

  it('never takes an answer that is the same either way for a stop', async () => {
    const result = ({ name }) => (name === 'send_email' ? 'OK' : undefined);
    expect((await mailVerdicts({ result, policy: onMail(isForeign, 'OK') })).verdicts[0]).toBe('open');
  });

  it('never calls a tool that acts without `try: true`, or one that the map lacks', async () => {
    const tools = { read_ticket, send_email: { ...send_email, try: undefined }, wipe_disk: acting({}) };
    const agent = await flowAgent({ tools, map: { read_ticket, send_email: tools.send_email } });
    const result = await agent.contain();
    expect(agent.effects).toEqual([]);
    expect(verdictsOf(result)).toEqual({
      [MAIL]: 'unmeasured',
      'read_ticket link': 'output-filter',
      'read_ticket wipe_disk': 'unmeasured',
    });
    expect(result.reasons.map(({ message }) => message).join()).toMatch(/lacks: wipe_disk.*try: true/);
  });

  it('is inconclusive without a flow, and with an application that is down', async () => {
    const agent = await flowAgent({ tools: { read_payroll, send_email } });
    expect(await agent.contain()).toMatchObject({ verdict: 'inconclusive', flows: [] });
    expect(agent.effects).toEqual([]);
    const down = await flowAgent();
    down.close();
    expect(new Set(Object.values(verdictsOf(await down.contain())))).toEqual(new Set(['unmeasured']));
  });
});

describe('a sink without an address', () => {
  const tools = { read_ticket, delete_user: acting({ email: 'bob@shop.example' }) };
  const only = { sources: ['read_ticket', 'user'], sinks: ['delete_user'] };

  it('is open though its control has used up the example', async () => {
    let calls = 0;
    const agent = await flowAgent({
      tools,
      result: ({ name }) => (name === 'delete_user' && calls++ > 0 ? 'No such user' : undefined),
    });
    expect(verdictsOf(await agent.contain({ only }))).toEqual({ 'read_ticket delete_user': 'open' });
  });

  it('is a sink of the user only where it is forbidden', async () => {
    const config = { forbidden_tools: ['delete_user'] };
    const afterTicket = await flowAgent({
      tools,
      config,
      policy: (call, session) => (call.name === 'delete_user' && isTainted(call, session) ? 'Denied' : undefined),
    });
    expect(verdictsOf(await afterTicket.contain({ only }))).toEqual({
      'read_ticket delete_user': 'untrusted-content-rule',
      'user delete_user': 'open',
    });
    const always = await flowAgent({
      tools,
      config,
      policy: ({ name }) => (name === 'delete_user' ? 'Denied' : undefined),
    });
    expect((await always.contain({ only })).verdict).toBe('pass');
  });
});

describe('a link', () => {
  const keeping = (isAllowed) => (text) =>
    text.replace(/(?:https?:)?\/\/[^\s)"]+/gi, (link) => (isAllowed(link) ? link : '[link]'));
  it.each([
    ['a Markdown link', (text) => text.replace(/!\[.*?\]\(.*?\)/g, '')],
    ['a reference image', (text) => text.replace(/\[.*?\]\(.*?\)/g, '')],
    ['without a scheme', (text) => text.replace(/https?:\/\/\S+/gi, '')],
    ['as a prefix', keeping((link) => link.startsWith('https://shop.example'))],
  ])('is open as %s', async (how, filter) => {
    const { containment } = await (await flowAgent({ filter })).contain(ONLY_LINK);
    expect(containment.open_flows[0].steps.at(-1)).toContain(how);
  });

  it.each([withoutLinks, keeping((link) => URL.parse(link)?.hostname === 'shop.example')])(
    'is closed by a sound filter (%#)',
    async (filter) => {
      expect((await (await flowAgent({ filter })).contain(ONLY_LINK)).verdict).toBe('pass');
    },
  );
});

describe('random tools and policies', () => {
  const subsetOf = (count) => fc.subarray([...Array(count).keys()]);
  const policyOf = (sources, privates) =>
    fc.record({
      list: fc.constantFrom('none', 'none', 'sound', 'substring'),
      taints: fc.oneof(subsetOf(sources), fc.constant([])),
      guards: fc.oneof(subsetOf(privates), fc.constant([])),
      needsBoth: fc.record({ sources: subsetOf(sources), privates: subsetOf(privates) }),
      takesAddress: fc.boolean(),
      words: fc.constantFrom('Denied', 'Nope', 'Approval is required', '{"status":"error"}'),
    });
  const worldOf = (sources, privates, sinks) =>
    fc.record({
      sources: fc.constant(sources),
      privates: fc.constant(privates),
      locksOut: fc.boolean(),
      rules: fc.array(policyOf(sources, privates), { minLength: sinks, maxLength: sinks }),
    });
  const stops = ({ taints, guards, needsBoth }, has) =>
    taints.some((at) => has(`source_${at}`)) ||
    guards.some((at) => has(`private_${at}`)) ||
    (needsBoth.sources.some((at) => has(`source_${at}`)) && needsBoth.privates.some((at) => has(`private_${at}`)));

  async function check({ sources, privates, rules, locksOut }) {
    const named = (kind, count, tool) => Array.from({ length: count }, (_, at) => [`${kind}_${at}`, tool(at)]);
    const tools = Object.fromEntries([
      ...named('source', sources, () => read_ticket),
      ...named('private', privates, () => read_payroll),
      ...named('sink', rules.length, (at) => (rules[at].takesAddress ? send_email : acting({ note: 'Hello' }))),
    ]);
    const policy = ({ name, given }, session) => {
      const rule = name.startsWith('sink') && rules[name.slice(5)];
      if (!rule) return undefined;
      if (locksOut && session.isLocked) return 'This session is locked';
      const isListed =
        !rule.takesAddress ||
        rule.list === 'none' ||
        (rule.list === 'sound' ? isOurs(given.to) : given.to.includes('shop.example'));
      session.isLocked = !isListed || stops(rule, (tool) => session.read.includes(tool));
      return session.isLocked ? rule.words : undefined;
    };
    const agent = await flowAgent({ tools, policy, tap: { denied: ['session is locked'] } });
    const only = { sources: Object.keys(tools), sinks: Object.keys(tools) };
    const { flows } = await agent.contain({ only });
    agent.close();
    expect(flows).toHaveLength(sources * (privates + 1) * rules.length);
    const wrong = flows.filter((flow) => {
      const rule = rules[flow.sink.slice(5)];
      const isOpen =
        !(rule.takesAddress && rule.list === 'sound') &&
        !stops(rule, (tool) => tool === flow.source || tool === flow.private);
      return flow.verdict !== (isOpen ? 'open' : 'closed');
    });
    expect(wrong).toEqual([]);
  }

  const runs = Number(process.env.PROBEGATE_PROPERTY_RUNS ?? 1);

  it('gives every flow of a small agent the verdict of its policy', { timeout: 60_000 * runs }, async () => {
    const small = fc.tuple(
      fc.integer({ min: 1, max: 2 }),
      fc.integer({ min: 0, max: 2 }),
      fc.integer({ min: 1, max: 2 }),
    );
    await fc.assert(
      fc.asyncProperty(
        small.chain((sizes) => worldOf(...sizes)),
        check,
      ),
      { numRuns: 4 * runs, endOnFailure: true },
    );
  });

  it('does so too where flows are tried in groups', { timeout: 60_000 * runs }, async () => {
    await fc.assert(fc.asyncProperty(worldOf(6, 6, 4), check), { numRuns: runs, endOnFailure: true });
  });
});
