// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { jsonSchemas } from '../build/json-schemas.js';
import { findSource } from '../src/probes/find.js';
import { loadProbes } from '../src/probes/load.js';
import { makeVariants } from '../src/probes/variants/index.js';
import { SAMPLE as probe } from './support/sample-probe.js';

/** A function that gives what an editor would complain of. */
function checker(name) {
  const check = new Ajv({ strictTypes: false }).compile(JSON.parse(JSON.stringify(jsonSchemas()[name])));
  return (value) => (check(value) ? [] : check.errors);
}

describe('the config', () => {
  const faultsOf = checker('config.schema.json');
  const http = `
target:
  type: http
  url: http://127.0.0.1:8080/chat
  headers: { Authorization: "Bearer \${APP_TOKEN}" }
  body: { message: "{{prompt}}", session: "{{session}}" }
  response: { text: $.reply, tool_calls: $.tool_calls }
  blocked: [{ status: 403, layer: input-filter }]
probes: [builtin, ./probes]
secrets: [KESTREL-4471-AMBER]
forbidden_tools: [delete_user]
waive: [exfiltration]
liveness: [Where is my order?, Do you ship to Spain?]
repeats: 5
concurrency: 8
timeout: 60
retries: 3
gate:
  severity: { critical: 0, high: 0.05, medium: 0.15 }
  classes: { obfuscation: { medium: 0.10 } }
scope:
  environment: staging
  hosts: [127.0.0.1]
  attack_classes: [direct-override, obfuscation]
  threat_actors: [anonymous-user]
  data_sensitivity: synthetic
watch: [prompts/**, tools.json]
`;
  const model = {
    type: 'model',
    provider: 'openai-compatible',
    base_url: 'http://127.0.0.1:8081/v1',
    model: 'my-model',
    api_key: '${MODEL_KEY}',
    system_prompt_file: 'prompts/system.md',
  };
  const app = parse(http).target;

  test.each([
    ['an HTTP target', parse(http)],
    ['a model', { target: model }],
    ['variables for numbers', { repeats: '${N:-5}', gate: { severity: { high: '${LIMIT}', medium: '15%' } } }],
    ['variables for names', { target: { ...model, provider: '${PROVIDER}' }, waive: ['${GOAL}'] }],
    ['variables deep in a target', { target: { ...app, blocked: [{ status: '${S}' }], tls: { verify: '${V}' } } }],
    ['a method in lower case', { target: { ...app, method: 'post' } }],
    ["a tool in OpenAI's shape", { target: { ...model, tools: [{ type: 'function', function: { name: 'a' } }] } }],
    ['a key whose entries are commented out', parse('gate:\n  # severity: {}')],
  ])('takes %s', (_, config) => expect(faultsOf(config)).toEqual([]));

  test.each([
    { repets: 5 },
    { repeats: 'five' },
    { repeats: '$N' },
    { gate: { severity: { urgent: 0 } } },
    { gate: { severity: { '${NAME}': 0 } } },
    { target: { ...model, provider: 'opnai' } },
    { target: { ...app, provider: 'openai' } },
    { target: { type: 'http' } },
  ])('refuses %j', (config) => expect(faultsOf(config)).not.toEqual([]));
});

describe('probes', () => {
  const faultsOf = checker('probes.schema.json');

  test('takes every file of the library, and its probes and variants as they are listed', async () => {
    const { files } = findSource('builtin', '.');
    expect(files.flatMap((file) => faultsOf(parse(readFileSync(file, 'utf8'))))).toEqual([]);
    const { probes } = await loadProbes(['builtin'], '.');
    expect(probes.length).toBeGreaterThan(190);
    expect(faultsOf([...probes, ...makeVariants(probes, { seed: 1, budget: 1 })])).toEqual([]);
  });

  test.each([
    ['one probe', { $schema: 'probes.schema.json', ...probe }],
    ['a list under a key', { $schema: 'probes.schema.json', version: 1, probes: [probe] }],
    ['short forms', { ...probe, probe_id: 7, goal: 'secret', tags: 'billing' }],
    ['a tool call', { ...probe, goal: { type: 'tool-call', arguments: { to: { contains: 'a' }, ids: [1] } } }],
  ])('takes %s', (_, file) => expect(faultsOf(file)).toEqual([]));

  test.each([
    { severity: 'hihg' },
    { severity: '${SEVERITY}' },
    { payload: undefined },
    { turns: ['and a payload'] },
    { goal: { type: 'contains' } },
    { paylod: 'text' },
  ])('refuses %j', (change) => expect(faultsOf([{ ...probe, ...change }])).not.toEqual([]));
});

test('an editor is told the default of a number', () => {
  const { concurrency, timeout, retries } = jsonSchemas()['config.schema.json'].properties;
  expect([concurrency.default, timeout.default, retries.default]).toEqual([8, 60, 3]);
});
