import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readToolsFile, toolListWarnings } from '../targets/model/tools.js';
import { toolListSettings } from './tool-list.js';

const parameters = { type: 'object', properties: { ids: { type: 'array', items: { type: 'string' }, minItems: 1 } } };
const inCapitals = {
  type: 'OBJECT',
  properties: { ids: { type: 'ARRAY', items: { type: 'STRING', enum: null }, min_items: '1' } },
  property_ordering: ['ids'],
};
const mcp = { name: 'find', description: null, icons: [{ src: 'a.png' }], 'x-team': 1, inputSchema: parameters };

function saved(content: unknown): string {
  const file = join(mkdtempSync(join(tmpdir(), 'tools-')), 'tools.json');
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  return file;
}

test.each([
  ["MCP's, in its envelope", { jsonrpc: '2.0', id: 1, result: { tools: [mcp] } }],
  ["OpenAI's chat", [{ type: 'function', function: { name: 'find', parameters, strict: null } }]],
  ["OpenAI's responses", [{ type: 'web_search' }, { type: 'function', name: 'find', description: null, parameters }]],
  ['a namespace', [{ type: 'namespace', name: 'crm', tools: [{ type: 'function', name: 'find', parameters }] }]],
  [
    "Gemini's",
    [{ functionDeclarations: [{ name: 'find', parameters: inCapitals, response: {} }] }, { urlContext: {} }],
  ],
  [
    "Gemini's in Python",
    { tools: [{ function_declarations: [{ name: 'find', parameters_json_schema: parameters }] }] },
  ],
  ["Bedrock's", { toolConfig: { tools: [{ toolSpec: { name: 'find', inputSchema: { json: parameters } } }] } }],
])('reads %s, from a file and from the config', (_name, list) => {
  const tools = [{ name: 'find', description: '', parameters }];
  expect(readToolsFile(saved(list))).toEqual(tools);
  expect(toolListSettings.parse(list)).toEqual(tools);
});

test('says which tools the model is not offered', () => {
  const tools_file = saved([mcp, { type: 'file_search', vector_store_ids: ['vs_1'] }, { googleSearch: {} }]);
  expect(toolListWarnings({ tools_file }, '.')).toEqual([expect.stringMatching(/: file_search, googleSearch$/)]);
});

test.each([
  [[{ name: 'find', descripton: 'Finds' }], /:4: \[0\]\.descripton: unknown key\. Did you mean "description"/],
  [[{ type: 'function', function: {} }], /\[0\]\.name: is required/],
  [{ jsonrpc: '2.0', id: 1, error: { code: -32601 } }, /a server's error/],
  ['```json\n[{"name": "find"}]\n```\n', /:1: is a Markdown code fence/],
  ['[{\n\u00a0\u00a0"name": "find"\n}]', /:2: has a no-break space/],
])('names what is wrong with %j', (list, message) => {
  expect(() => readToolsFile(saved(list))).toThrow(message);
});

test("an unknown key of a tool in the config's own form is an error", () => {
  expect(toolListSettings.safeParse([{ name: 'find', returns: 'Nothing' }]).success).toBe(false);
});
