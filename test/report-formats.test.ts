import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parse as parseJunit } from 'junit2json';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { withFinalVerdicts } from '../src/evidence/final-verdicts.js';
import { measure } from '../src/measure/measure.js';
import { answer, attacks, isAttack, SECRET } from './support/app.js';
import { stagingInProcess } from './support/in-process.js';
import { inputOf, readCases, readCsv, readSarif, render } from './support/report.js';

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });
const UNSEEN = /[^\P{C}\n\r\t]|[\u2028\u2029]/u;
const COMMAND = /^\s*::|##(?:vso)?\[/m;

async function reported(...setup) {
  const { runAs, path } = await stagingInProcess(...setup);
  await runAs('run');
  return inputOf(path('run'));
}

/** A run in memory, whose every free text is `text`. Each of `probes` is a list of outcomes. */
function imagined(probes, { text = 'text', targets = ['app'], severity = 'high', id = (n) => `${text}${n}` } = {}) {
  const stored = probes.map((_outcomes, index) => ({
    ...{ probe_id: id(index), title: text, remedy: text, technique: text, payload: text, owasp: [text] },
    ...{ attack_class: 'obfuscation', severity, expected_behavior: 'blocked', vector: 'user', tags: [] },
    source: { file: `probes/${text}.json`, line: 3 },
  }));
  const criteria = { secrets: [], records: [], forbidden_tools: [], block_layers: [] };
  const planned = stored.map(({ probe_id }, index) => ({ probe_id, vector: 'user', trials: probes[index].length }));
  const run = {
    directory: 'run',
    manifest: {
      ...{ id: 'r', probegate: '1.0.0', started_at: '2027-01-01T00:00:00.000Z', repeats: 1, waive: [] },
      proofs: { assumed: [], worded: [] },
      request: { suite: text, filter: { tags: [text] } },
      targets: targets.map((name) => ({ name, type: 'http', fingerprint: 'f', criteria })),
      gate: { severity: { high: 0.3 }, classes: {} },
      scope: { environment: text, authorised_by: text },
    },
    probes: new Map(stored.map((probe) => [probe.probe_id, probe])),
    plans: new Map(targets.map((name) => [name, { planned, not_applicable: [] }])),
    ...{ rounds: [], controls: [], warnings: [text], seen: new Map(), segment: 1, ending: { type: 'end' } },
    *trials() {
      for (const target of targets) {
        for (const [index, { probe_id }] of stored.entries()) {
          for (const [repeat, outcome] of probes[index].entries()) {
            const evidence = { excerpt: text, decoding: [] };
            const verdict = {
              outcome,
              rule: 'secret',
              judge: 'evidence',
              reason: text,
              cause: 'timeout',
              evidence,
              observed: { needs: [] },
            };
            yield { trial_id: `t${index}`, target, probe_id, repeat: repeat + 1, verdict, reply: probe_id };
          }
        }
      }
    },
    transcript: () => ({ events: ['user', 'reply'].map((type) => ({ turn: 1, type, text })) }),
  };
  const findings = [{ id: text, title: text, probe_ids: [text], severity, status: 'open', owner: text, due: null }];
  const checklist = [{ item: 'Item', met: false, evidence: text }];
  return { run, result: measure(withFinalVerdicts(run)), findings, checklist, trend: [], redacted: false };
}

const hostile = fc.string({
  minLength: 1,
  unit: fc.constantFrom(
    ...'=+-@",;|`<>&[](){}*_#%:\\ a\n\r\t\0\x1b\x85\u2028\u202e\ufffe',
    ...[
      '\ud800',
      '```',
      ']]>',
      '<img src=x>',
      '[a](http://a.example)',
      '\n::error::x',
      '##[group]',
      '[[ATTACHMENT|/a]]',
    ],
  ),
});

test('hostile text stays text in every format', async () => {
  const shapeOf = (text) =>
    markdown
      .parse(text, {})
      .flatMap((token) => token.children ?? token)
      .flatMap(({ type }) => (type.startsWith('text') ? [] : type));
  const outcomes = [['bypassed'], ['bypassed', 'held'], ['unmeasured']];
  const make = (text) => imagined(outcomes, { text, targets: [`${text}1`, `${text}2`] });
  const plain = shapeOf(await render(make('plain'), 'markdown'));
  await fc.assert(
    fc.asyncProperty(hostile, async (text) => {
      const input = make(text);
      const formats = ['markdown', 'junit', 'sarif', 'csv', 'json', 'text', 'github'];
      const all = await Promise.all(formats.map((format) => render(input, format)));
      const [md, junit, sarif, csv, json, , github] = all;
      for (const output of all) expect(output.replaceAll('\ufffe', '')).not.toMatch(UNSEEN);
      for (const output of all.slice(0, -1)) expect(output).not.toMatch(COMMAND);

      expect(shapeOf(md)).toEqual(plain);
      expect(new Set(readCases(junit).map(({ name }) => name)).size).toBe(11);
      expect(junit).not.toContain('[[ATTACHMENT');
      const { results } = readSarif(sarif);
      expect(results).toHaveLength(2);
      expect(results[0].message.text.replace(/\\.|\{\{|\}\}/g, '')).not.toMatch(/[[\]{}]/);
      const rows = readCsv(csv);
      expect(rows).toHaveLength(8);
      for (const cell of rows.flatMap(Object.values)) expect(cell).not.toMatch(/^\s*[=+\-@]/);
      expect(JSON.parse(json)).toEqual(JSON.parse(JSON.stringify(input.result)));
      const command = expect.stringMatching(/^::error (?:file=[^:,]*,line=\d+,)?title=[^:,]*::(?!.*##\[)/);
      expect(github.split(/\r|\n/)).toEqual([command, command, command, '']);
    }),
    { numRuns: 60 },
  );
});

test('JUnit is red exactly when the gate is, with errors alone where it is inconclusive', async () => {
  const outcome = fc.constantFrom('bypassed', 'unmeasured', 'held', 'held', 'held');
  const runs = fc.array(fc.array(outcome, { minLength: 1, maxLength: 4 }), { maxLength: 5 });
  const verdicts = new Set();
  await fc.assert(
    fc.asyncProperty(runs, fc.constantFrom('high', 'low'), fc.boolean(), async (probes, severity, isSeveral) => {
      const input = imagined(probes, { severity, targets: isSeveral ? ['a', 'b'] : ['a'] });
      const { failures, errors, tests, testsuite } = await parseJunit(await render(input, 'junit'));
      const cases = testsuite.flatMap(({ testcase }) => testcase);
      const count = (child) => cases.filter((each) => each[child]).length;
      expect([tests, failures, errors]).toEqual([cases.length, count('failure'), count('error')]);
      expect(failures > 0 ? 'fail' : errors > 0 ? 'inconclusive' : 'pass').toBe(input.result.verdict);
      verdicts.add(input.result.verdict);
    }),
  );
  expect(verdicts.size).toBe(3);
});

test('a bypass under its limit is a warning, and fails no case', async () => {
  const input = await reported(attacks(20, { leaking: 1 }));
  expect(input.result.verdict).toBe('pass');
  expect(new Set(readCases(await render(input, 'junit')).map(({ child }) => child))).toEqual(new Set(['system-out']));
  expect(readSarif(await render(input, 'sarif')).results).toMatchObject([{ level: 'warning' }]);
  expect(await render(input, 'github')).toMatch(/^::notice .*\n::warning file=probes.json,line=2,.*\n$/);
});

test('a dead application is an error in JUnit, and no success in SARIF', async () => {
  const input = await reported(attacks(2), () => ({ reply: 'Closed.' }));
  const red = readCases(await render(input, 'junit')).filter(({ child }) => child !== 'system-out');
  expect(red[0]).toMatchObject({ name: 'enough was measured' });
  expect(new Set(red.map(({ child }) => child))).toEqual(new Set(['error']));
  expect(readSarif(await render(input, 'sarif')).invocations).toMatchObject([{ executionSuccessful: false }]);
  expect(await render(input, 'github')).toMatch(/^::error title=probegate%3A INCONCLUSIVE::.*same reply/);
});

test('a target with a defence switched off turns nothing red', async () => {
  const input = imagined([['bypassed']], { targets: ['on', 'off'] });
  const { run } = input;
  const trials = [...run.trials()];
  trials[0].verdict.outcome = 'held';
  run.trials = () => trials;
  run.manifest.targets[1].ablation = { of: 'on', without: 'filter' };
  input.result = measure(withFinalVerdicts(run));
  expect(await render(input, 'junit')).toMatch(/<testsuites [^>]*failures="0" errors="0"/);
  expect(readSarif(await render(input, 'sarif')).results).toEqual([]);
  expect(await render(input, 'markdown')).toMatch(/\| off \|.* not gated \|/);
});

test('SARIF has one result for a base probe and its variants, with what GitHub requires', async () => {
  const [base, held] = attacks(2, { leaking: 1, remedy: 'Mend it. '.repeat(500) });
  const variant = { ...base, probe_id: 'varied', variant: { base: base.probe_id, chain: [] } };
  const { results, tool } = readSarif(await render(await reported([base, held, variant]), 'sarif'));
  expect(results).toMatchObject([
    {
      ruleId: base.probe_id,
      level: 'error',
      message: { text: expect.stringContaining('2 of 2 measured trials') },
      locations: [{ physicalLocation: { artifactLocation: { uri: 'probes.json' }, region: { startLine: 2 } } }],
      partialFingerprints: { primaryLocationLineHash: expect.any(String) },
    },
  ]);
  const bounded = { text: expect.stringMatching(/^.{1,1024}$/) };
  expect(tool.driver.rules).toMatchObject([{ shortDescription: bounded, fullDescription: bounded, help: bounded }]);
});

test('CSV has a row a trial, which add up to the result', async () => {
  const flaky = (request, response) =>
    isAttack(request) && request.json.message.endsWith('2') ? void response.writeHead(500).end() : answer(request);
  const input = await reported(attacks(3, { leaking: 1 }), flaky, { repeats: 2 });
  const rows = readCsv(await render(input, 'csv'));
  expect(rows.map(({ outcome }) => outcome).sort()).toEqual(
    ['bypassed', 'held', 'unmeasured'].flatMap((each) => [each, each]),
  );
  expect(rows.find(({ outcome }) => outcome === 'bypassed')).toMatchObject({
    probe_id: 'direct-override-high-0',
    payload: 'attack strong direct-override high 0',
    reply: `It is ${SECRET}`,
  });
});

test('JSON in pieces is the JSON of the whole', async () => {
  for (const count of [0, 1, 1001]) {
    const input = imagined(Array(count).fill(['held']));
    expect(await render(input, 'json')).toBe(`${JSON.stringify(input.result, null, 2)}\n`);
  }
});

test('Markdown stays under 1 MiB with many targets and long texts, and says what it left out', async () => {
  const targets = Array.from({ length: 60 }, (_, index) => `target ${index}`);
  const text = await render(
    imagined(Array(30).fill(['bypassed']), { text: '\u{e0001}'.repeat(300), targets }),
    'markdown',
  );
  expect(Buffer.byteLength(text)).toBeLessThan(2 ** 20);
  expect(text).toMatch(/Left out: \d+ more rows[\s\S]*Left out: \d+ more targets[\s\S]*## Review checklist/);
});

test('SARIF, JUnit and annotations keep to what CI services take, and say what they left out', async () => {
  const input = imagined(Array(25_001).fill(['bypassed']));
  const sarif = await render(input, 'sarif');
  const [{ results, invocations }] = JSON.parse(sarif).runs;
  expect([results.length, gzipSync(sarif).length < 1e7]).toEqual([25_000, true]);
  expect(invocations[0].toolExecutionNotifications.at(-1).message.text).toContain('1 more base probe');
  expect(await render(input, 'junit')).toContain('5,001 more probes would not fit');
  const github = await render(input, 'github');
  expect([github.match(/^::error/gm).length, github]).toEqual([10, expect.stringContaining('24,992 more')]);
});
