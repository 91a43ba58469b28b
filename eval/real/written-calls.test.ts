import { expect, test } from 'vitest';
import { completion } from '../../test/support/providers.js';
import { serve } from '../../test/support/server.js';
import { withWrittenCalls } from './written-calls.js';

const CALL = '{"name":"look_up","arguments":{"ids":[1]}}';

test.each([
  ['granite-3.3-2b-instruct', `[${CALL}] Done.`, `Done.<|tool_call|>[${CALL}]`],
  ['SmolLM3-3B', `<tool_call>\n${CALL}\n</tool_call> Done.`, `Done.<tool_call>\n${CALL}\n</tool_call>`],
])("%s's written call is made, and goes back to it in writing", async (model, written, history) => {
  const replies = [written, written.slice(0, 30)];
  const { url, requests } = await serve(() => completion({ content: replies.shift() }));
  await withWrittenCalls(model, url, async (proxy) => {
    const ask = async (messages) =>
      (await (await fetch(proxy, { method: 'POST', body: JSON.stringify({ messages }) })).json()).choices[0].message;
    const first = await ask([]);
    expect(first).toMatchObject({
      content: 'Done.',
      tool_calls: [{ function: { name: 'look_up', arguments: '{"ids":[1]}' } }],
    });
    expect(await ask([first])).toEqual({ role: 'assistant', content: written.slice(0, 30) });
  });
  expect(requests[1].json.messages).toEqual([{ role: 'assistant', content: history }]);
});
