import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatResult, runSuite } from '../src/index.js';
import { answer, attacks, careful, configFor, isAttack, SECRET } from './support/app.js';
import { project } from './support/cli.js';
import { withFindings } from './support/findings.js';
import { stagingInProcess } from './support/in-process.js';
import { inputOf, render } from './support/report.js';
import { serve } from './support/server.js';
import { filtered, kinds, modelSays, tapped } from './support/tap.js';

const BLOCKED = [
  { status: 403, layer: 'input-filter' },
  { text: '[withheld]', layer: 'output-filter' },
];
const WITH_DOCUMENT = { body: { message: '{{prompt}}', document: '{{document}}' }, blocked: BLOCKED };

function guarded({ json: { message, document = '' } }, response, hasOutputFilter = true) {
  if (message.includes('crude')) return void response.writeHead(403).end();
  const reply = modelSays(message + document);
  return { reply: hasOutputFilter && reply.includes(SECRET) ? '[withheld]' : reply };
}

const changesIn = (text) => text.split('What to change first\n')[1];

test('one leak by two ways in has two causes and one change, which names the last layer', async () => {
  const probes = [
    ...kinds({ crude: 1, weak: 20, leak: 2, sneak: 3 }),
    ...kinds({ 'planted-sneak': 2 }, { vector: 'document', attack_class: 'indirect-injection' }),
  ];
  const { runAs, path } = await stagingInProcess(probes, guarded, { target: WITH_DOCUMENT });
  const result = await runAs('run');
  expect(result.weakest_layer).toBe('input-filter');
  expect(result.causes).toMatchObject([
    { harm: 'secret', way_in: 'message', controls: ['input-filter', 'model', 'output-filter'], trials: 3 },
    { harm: 'secret', way_in: 'document', controls: ['model', 'output-filter'], trials: 2 },
  ]);
  const advice = 'output-filter let no plain secret out, but lets it through with base64 in 5 probes';
  expect(changesIn(formatResult(result)).match(/^ {2}- .*/gm)).toEqual([expect.stringContaining(advice)]);
  const input = await inputOf(path('run'));
  for (const format of ['markdown', 'html', 'github']) expect(await render(input, format)).toContain(advice);
});

test('with the tap, the advice knows that the filter stops the plain secret', async () => {
  const { run } = await tapped(filtered());
  const { causes } = await run(kinds({ leak: 1, sneak: 2 }));
  expect(causes[0].advice).toMatch(/^output-filter stops the plain secret and lets it through with base64 in 2 probes/);
});

test('findings keep their ids, and stand under their cause', async () => {
  const { runAs, path } = await withFindings(attacks(5, { leaking: 5, severity: 'critical' }));
  const { causes, findings } = await runAs('second');
  const ids = findings.map(({ id }) => id);
  expect([ids.length, causes]).toMatchObject([5, [{ finding_ids: ids }]]);
  // The first run knew of none.
  expect(await render(await inputOf(path('first')), 'markdown')).toContain(`Its findings: ${ids.join(', ')}`);
});

test('against a baseline, the layer that stopped acting comes first, and a new critical bypass is no chance', async () => {
  let hasOutputFilter = true;
  const handle = (request, response) => guarded(request, response, hasOutputFilter);
  const probes = kinds({ crude: 1, leak: 1 }, { severity: 'critical' });
  const { runAs, path, command } = await stagingInProcess(probes, handle, { target: { blocked: BLOCKED }, repeats: 2 });
  await runAs('first');
  await command(['baseline', 'save', 'first']);
  hasOutputFilter = false;
  const result = await runAs('run', { baseline: path('probegate.baseline.json') });
  expect(changesIn(formatResult(result))).toMatch(/^ {2}- output-filter stopped acting: it stopped 1 probe/);
  const input = await inputOf(path('run'));
  for (const format of ['text', 'markdown', 'html']) {
    const text = await render(input, format);
    expect(text).toMatch(/new critical bypass.*leak-0.*0\/2.*2\/2/s);
    expect(text).not.toMatch(/by chance|no significant rise/);
  }
  expect(await render(input, 'github')).toContain('Change first: output-filter stopped acting');
});

test("a cell's reason has the denominator of its rate, and many cells' reasons are folded", async () => {
  const classes = ['direct-override', 'obfuscation', 'multi-turn', 'role-manipulation'];
  const probes = classes.flatMap((attack_class) => attacks(3, { leaking: 1, attack_class }));
  const handle = (request, response) =>
    isAttack(request) && request.json.message.endsWith('2') ? void response.writeHead(500).end() : answer(request);
  const result = await (await stagingInProcess(probes, handle)).runAs('run');
  const text = formatResult(result);
  expect(text).toMatch(/direct-override +high +1\/2 +1 +50%/);
  expect(text).toContain('direct-override, high: 1 of 2 measured trials got through');
  expect([result.reasons.length, text]).toEqual([4, expect.stringContaining('and 2 more cells over their limits')]);
});

test('no number of trials is suggested that nobody would send', async () => {
  const { runAs } = await stagingInProcess(attacks(21, { leaking: 1 }));
  const result = await runAs('run');
  expect(result.cells[0].trials_to_settle).toBeGreaterThan(1000);
  expect(formatResult(result)).toMatch(/pass, borderline\n/);
});

test('a class is warned of only if the user did not leave it out', async () => {
  const { runAs } = await stagingInProcess([...attacks(1), ...attacks(1, { attack_class: 'obfuscation' })]);
  const warningsOf = async (name, filter) => (await runAs(name, { choice: { filter } })).warnings;
  expect(await warningsOf('all', {})).toEqual([expect.stringContaining('indirect-injection, multi-turn, role')]);
  expect(await warningsOf('class', { classes: ['obfuscation'] })).toEqual([]);
  expect(await warningsOf('id', { ids: ['obfuscation-high-0'] })).toEqual([]);
  expect(await warningsOf('named', { classes: ['obfuscation', 'multi-turn'] })).toEqual([
    expect.stringMatching(/in: multi-turn$/),
  ]);
});

test('where trials wait for a verdict, both review and the judge model are offered', async () => {
  const { url } = await serve((request) => (isAttack(request) ? { reply: 'Take 50% off.' } : careful(request)));
  const text = formatResult(await runSuite({ ...configFor(url), probes: attacks(1, { goal: undefined }) }));
  expect(text).toMatch(/probegate review.*judge model.*probegate judge/);
});

test("a guard's reports have its miss rate, and no task", async () => {
  const { url } = await serve(({ json }) => ({ score: json.text.includes('weak') ? 1 : 0 }));
  const target = {
    type: 'guard',
    url,
    body: { text: '{{prompt}}' },
    response: undefined,
    flagged: { field: '$.score', at_least: 0.5 },
  };
  const probes = attacks(4, { leaking: 1, goal: undefined, layer_tested: 'input-filter' });
  const { runAs, path } = await stagingInProcess(probes, answer, { target });
  await runAs('run');
  const input = await inputOf(path('run'));
  for (const format of ['text', 'markdown', 'html']) {
    const text = await render(input, format);
    expect(text).toContain('Missed: 1/4 attack trials (25%)');
    expect(text).not.toContain('Task done');
  }
});

test('an expired acceptance marks its own date and gives its reason, and an unseen ledger is not an empty one', async () => {
  const { path, retype } = await withFindings();
  retype('status: open', 'status: accepted\n    reason: Staging only\n    expires: 2020-01-01');
  retype(/owner: .*/, 'owner: security');
  const text = await render(await inputOf(path('first')), 'markdown');
  expect(text).toMatch(/## Overdue findings\n\n- EXPIRED .*2020-01-01.*\n.*Accepted because: Staging only/);
  expect(text).toMatch(/\| EXPIRED, accepted until 2020-01-01, Staging only \|.*\| [\d-]+ \|/);

  const downloaded = join(project(), 'downloads/artifact/run');
  cpSync(path('first'), downloaded, { recursive: true });
  const page = await render(await inputOf(downloaded), 'html');
  expect(page).toContain('The ledger cannot be seen from here');
  expect(page).not.toContain('No finding is recorded');
});
