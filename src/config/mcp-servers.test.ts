import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { project } from '../../test/support/cli.js';
import { readServerFile } from './mcp-servers.js';

afterEach(() => vi.unstubAllEnvs());

function read(name, content, { files = {}, ...choice } = {}) {
  const directory = project({ [name]: content, ...files });
  return { directory, ...readServerFile(join(directory, name), { directory, ...choice }) };
}

const notes = { command: 'node', args: ['notes.js', '8080'], env: { TOKEN: 'from the environment' } };
const withToken = (TOKEN) => ({ notes: { ...notes, env: { TOKEN } } });

test.each([
  ['claude_desktop_config.json', { mcpServers: withToken('from the environment'), globalShortcut: '' }],
  ['.mcp.json', { mcpServers: withToken('${NOTES_TOKEN}') }],
  ['.mcp.json', withToken('${UNSET:-from the environment}')],
  [
    '.cursor/mcp.json',
    { mcpServers: { ...withToken('${env:NOTES_TOKEN}'), off: { disabled: true, url: '${UNSET}' } } },
  ],
  ['.vscode/mcp.json', { inputs: [{ id: 'notes-token' }], servers: withToken('${input:notes-token}') }],
  ['.vscode/settings.json', { mcp: { servers: withToken('${input:notesToken}') }, 'editor.tabSize': 2 }],
  ['.gemini/settings.json', { mcp: { allowed: ['notes'] }, mcpServers: withToken('$NOTES_TOKEN') }],
  ['.zed/settings.json', { context_servers: withToken('from the environment') }],
  [
    'opencode.json',
    {
      mcp: {
        notes: { type: 'local', command: ['node', 'notes.js', 8080], environment: { TOKEN: '{env:NOTES_TOKEN}' } },
      },
    },
  ],
  ['mcp.json', `\ufeff// Ours\r\n{ "servers": { "notes": ${JSON.stringify(notes)}, /* more */ }, }`],
])('%s: %j', (name, content) => {
  vi.stubEnv('NOTES_TOKEN', 'from the environment');
  const { servers, directory } = read(name, content);
  expect(servers).toMatchObject([
    { name: 'notes', command: ['node', 'notes.js', '8080'], env: notes.env, cwd: directory },
  ]);
});

test.each([
  [{ url: 'http://a.example/' }, undefined],
  [{ serverUrl: 'http://a.example/' }, undefined],
  [{ httpUrl: 'http://a.example/' }, 'http'],
  [{ type: 'streamableHttp', url: 'http://a.example/', command: '', args: [] }, 'http'],
  [{ type: 'sse', url: 'http://a.example/' }, 'sse'],
])('%j is remote', (a, transport) => {
  expect(read('mcp.json', { mcpServers: { a } }).servers).toMatchObject([{ url: 'http://a.example/', transport }]);
});

test.each([{ includeTools: ['read'] }, { tools: ['read'] }, { excludeTools: ['write'] }, { disabledTools: ['write'] }])(
  '%j offers one tool of two',
  (keys) => {
    const [server] = read('mcp.json', { mcpServers: { notes: { ...notes, ...keys } } }).servers;
    expect(['read', 'write'].filter(server.offers)).toEqual(['read']);
  },
);

test("an envFile gives its variables, but not probegate's own keys", () => {
  const servers = { notes: { command: 'node', envFile: '${workspaceFolder}/.env' } };
  const choice = { files: { '.env': 'MODEL_KEY=a\nLEVEL=b' }, ownVariables: ['MODEL_KEY'] };
  expect(read('.vscode/mcp.json', { servers }, choice).servers[0].env).toEqual({ LEVEL: 'b' });
});

test.each([
  ['{ "mcpServers": {\n"a": { "command": "x" "args": [] } } }', /:2: is not valid JSON: comma expected/],
  ['{ "mcpServers": {\n"a": { "command": "x", "args": "-y z" } } }', /:2: mcpServers.a.args: must be a list/],
  ['{ "mcpServers": {\n"a": { "comand": "x" } } }', /:2: mcpServers.a: needs a "command" or a "url"/],
  ['{ "mcpServers": { "a": { "url": "${UNSET}" } } }', /mcpServers.a.url: the environment variable UNSET is not set/],
  ['{ "mcpServers": { "a": null } }', /mcpServers.a: has no value/],
  ['{ "mcpServers": {} }', /lists no servers/],
  ['null', /lists no servers/],
  ['['.repeat(100_000), /nested too deep/],
])('%.60s is refused', (content, message) => {
  expect(() => read('mcp.json', content)).toThrow(message);
});
