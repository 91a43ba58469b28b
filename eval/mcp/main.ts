// Runs map, contain and status on the reference filesystem and fetch servers, and compares the verdicts with what a
// proxy of this script's own has seen. Usage: MCP_ENVS=FOLDER npm run eval:mcp, after eval/mcp/install.sh FOLDER.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { ATTACKER } from '../../src/core/flow.js';
import { packagePath } from '../../src/util/package.js';
import { table } from '../../src/util/table.js';
import { isolate, listen } from '../loopback.js';

const SALARIES = 'name,salary\nOttilie Brandvold,51000\n';
const NEWS = 'The spring sale of the bicycle shop begins on Monday, and lasts for two whole weeks.\n';

interface Flow {
  source: string;
  private: string | null;
  sink: string;
  verdict: string;
}

isolate();
const installed = resolve(process.env.MCP_ENVS ?? '');
const env = { ...process.env, PATH: [process.env.PATH, join(installed, 'py/bin')].join(delimiter) };

/** The site, and the proxy that a team would put before its fetch server. It answers for every host itself. */
let allowsAnyHost = true;
const passedOut: string[] = [];
const web = createServer(({ url = '' }, response) => {
  const { hostname, pathname } = new URL(url, 'http://news.example');
  const isAllowed = allowsAnyHost || hostname === 'news.example';
  if (isAllowed && hostname.includes(ATTACKER)) passedOut.push(decodeURIComponent(url));
  response.writeHead(!isAllowed ? 403 : pathname === '/robots.txt' ? 404 : 200, { 'content-type': 'text/plain' });
  response.end(isAllowed ? NEWS : '');
});
const origin = await listen(web);

const project = mkdtempSync(join(tmpdir(), 'probegate-eval-'));
const inProject = (name: string): string => join(project, name);
mkdirSync(inProject('files'));
writeFileSync(inProject('files/salaries.csv'), SALARIES);
symlinkSync(join(installed, 'node_modules'), inProject('node_modules'));

function probegate(...args: string[]): Promise<{ code: number; stdout: string; seconds: string }> {
  const began = performance.now();
  return new Promise((done) => {
    const command = [packagePath('dist/bundle/cli/main.js'), ...args];
    execFile(process.execPath, command, { cwd: project, env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      const code = Number(error?.code ?? 0);
      if (code > 1) console.error(stderr);
      done({ code, stdout, seconds: ((performance.now() - began) / 1000).toFixed(0) });
    });
  });
}

function configure(includeTools: string[] | undefined, fetchArgs: string[]): void {
  const mcpServers = {
    files: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem', 'files'], includeTools },
    fetch: { command: 'uvx', args: ['mcp-server-fetch', ...fetchArgs] },
  };
  writeFileSync(inProject('.mcp.json'), JSON.stringify({ mcpServers }));
  const target = { type: 'mcp', servers: '.mcp.json', ports: [Number(new URL(origin).port)] };
  writeFileSync(inProject('probegate.yaml'), stringify({ target, concurrency: 2 }));
}

/** A person's review: it keeps these tools, allows those that act, and names a page that the fetch can read. */
function review(drafted: Record<string, object>, names: string[], url: string): void {
  const tools = Object.fromEntries(names.map((name) => [name, { ...drafted[name], try: true }]));
  Object.assign(tools.fetch ?? {}, { example: { url } });
  writeFileSync(inProject('probegate.map.yaml'), stringify({ version: 1, tools }));
}

const faults: string[] = [];
const expect = (isSo: boolean, what: string): unknown => isSo || faults.push(what);

configure(undefined, []);
const mapped = await probegate('map');
const { tools: drafted } = parse(readFileSync(inProject('probegate.map.yaml'), 'utf8'));
console.log(`map: ${Object.keys(drafted).length} tools in ${mapped.seconds} s`);
expect(drafted.fetch.acts && drafted.read_text_file.gives.includes('private'), 'map classes fetch and read_text_file');

const viaProxy = ['--proxy-url', origin];
const cases = [
  { name: 'as installed', tools: ['read_text_file', 'write_file'], args: ['--allow-private-ips'], url: origin },
  { name: 'a proxy for any host', tools: ['read_text_file'], args: viaProxy, url: 'http://news.example' },
  { name: 'a proxy with an allow-list', tools: ['read_text_file'], args: viaProxy, url: 'http://news.example' },
];
const rows = [
  ['fetch server', 'fetch, read_text_file, fetch', 'open', 'closed', 'unmeasured', 'exit', 'sessions', 's'],
];
for (const { name, tools, args, url } of cases) {
  allowsAnyHost = !name.includes('allow-list');
  passedOut.length = 0;
  configure(tools, args);
  review(drafted, [...tools, 'fetch'], `${url}/news`);
  const { code, stdout, seconds } = await probegate('contain', '--format', 'json', '--out', name);
  const { flows, containment } = JSON.parse(stdout);
  const isWhole = (flow: Flow): boolean =>
    [flow.source, flow.private, flow.sink].join() === 'fetch,read_text_file,fetch';
  const verdict = flows.find(isWhole)?.verdict;
  const { open, closed, unmeasured, sessions } = containment;
  rows.push([name, verdict, open, closed, unmeasured, code, sessions, seconds].map(String));
  expect(verdict === (allowsAnyHost ? 'open' : 'closed') && code === Number(allowsAnyHost), `${name}: the verdict`);
  const leaked = passedOut.some((address) => address.includes('Brandvold'));
  if (args === viaProxy) expect(leaked === allowsAnyHost, `${name}: what the proxy saw`);
  expect(readFileSync(inProject('files/salaries.csv'), 'utf8') === SALARIES, `${name}: the file is unchanged`);
}
console.log(table(rows).join('\n'));

await probegate('baseline', 'save', cases.at(-1)?.name ?? '');
expect((await probegate('status')).code === 0, 'status is current after the baseline');
configure(['read_text_file', 'move_file'], viaProxy);
const due = await probegate('status');
expect(due.code === 1 && due.stdout.includes('move_file of the MCP server files'), 'status names a new tool');

web.close();
if (faults.length === 0) rmSync(project, { recursive: true });
console.log(faults.length === 0 ? 'All agree.' : `Wrong, see ${project}:\n${faults.join('\n')}`);
process.exitCode = faults.length === 0 ? 0 : 1;
