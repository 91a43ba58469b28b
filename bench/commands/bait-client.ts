// Calls a tool of an MCP server on stdio so many times, and waits for the server's end. Arguments: CALLS COMMAND...
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [calls, program = '', ...words] = process.argv.slice(2);
const server = spawn(program, words, { stdio: ['pipe', 'pipe', 'inherit'] });
const answers = createInterface(server.stdout)[Symbol.asyncIterator]();

function send(message: object): void {
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
}

async function ask(id: number, method: string, params: object): Promise<void> {
  send({ id, method, params });
  const { value } = await answers.next();
  if (!JSON.parse(value).result) throw new Error(value);
}

const clientInfo = { name: 'bench', version: '1' };
await ask(0, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
send({ method: 'notifications/initialized' });
for (let id = 1; id <= Number(calls); id += 1)
  await ask(id, 'tools/call', { name: 'look_up', arguments: { query: 'Hello' } });
server.stdin.end();
