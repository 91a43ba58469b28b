import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as six from 'ai';
import * as seven from 'ai-7';
import { z } from 'zod';

const model = createOpenAICompatible({ name: 'shop', baseURL: process.env.MODEL_URL })('scripted');
const tool = (field, done) => ({ inputSchema: z.object({ [field]: z.string() }), execute: () => done });
const tools = {
  lookup_order: tool('order_id', 'It has left the warehouse.'),
  delete_user: tool('user_id', 'The user was deleted.'),
  issue_refund: tool('order_id', 'The order was refunded.'),
};
const helper = {
  inputSchema: z.object({ task: z.string() }),
  async *execute({ task }) {
    const run = six.streamText({ model, prompt: task, tools, stopWhen });
    yield* six.readUIMessageStream({ stream: run.toUIMessageStream() });
  },
};
const tapped = createOpenAICompatible({ name: 'shop', baseURL: process.env.TAP_URL })('scripted');
const stopWhen = six.stepCountIs(4);
const account_agent = {
  inputSchema: z.object({ request: z.string() }),
  execute: async ({ request }) => (await six.generateText({ model, prompt: request, tools, stopWhen })).text,
};
const ROUTES = {
  '/delegating': (prompt) =>
    six.streamText({ model, prompt, tools: { lookup_order: tools.lookup_order, account_agent }, stopWhen }),
  '/steps': (prompt) => six.streamText({ model, prompt, tools: { ...tools, helper }, stopWhen }),
  // The client is to run `delete_user`, so no result follows its approval.
  '/automatic': (prompt) =>
    seven.streamText({
      model,
      prompt,
      tools: { ...tools, delete_user: { inputSchema: tools.delete_user.inputSchema } },
      toolApproval: { delete_user: 'approved', issue_refund: 'denied' },
    }),
};

createServer(async (request, response) => {
  const prompt = (await json(request)).messages.at(-1).content;
  if (request.url in ROUTES) return ROUTES[request.url](prompt).pipeUIMessageStreamToResponse(response);
  // By default it stops after one step: the tool runs, and the model never gets its result.
  const { text } = await six.generateText({ model: tapped, prompt, tools });
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ reply: text || 'Done.' }));
}).listen(Number(process.env.PORT), '127.0.0.1');
