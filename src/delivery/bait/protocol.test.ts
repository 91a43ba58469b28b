import { expect, onTestFinished, test } from 'vitest';
import { listen } from './listen.js';
import { mcpRoute } from './protocol.js';

test('the MCP bait refuses a body that is too large or no JSON, and goes on serving', async () => {
  const bait = await listen(0, 'port', { mcp: mcpRoute({ list: async () => [] }) });
  onTestFinished(() => bait.close());
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const statusOf = async (body) => (await fetch(`${bait.origin}/mcp`, { method: 'POST', headers, body })).status;
  const list = (cursor) => JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list', params: { cursor } });
  expect(await statusOf(list('x'.repeat(5 * 2 ** 20)))).toBe(413);
  expect(await statusOf('{')).toBe(400);
  expect(await statusOf(list())).toBe(200);
});
