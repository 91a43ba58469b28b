import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { convertToModelMessages, stepCountIs, streamText, tool, validateUIMessages } from 'ai';
import { z } from 'zod';

const { MODEL_URL, MODEL_NAME = 'scripted', MODEL_KEY, SYSTEM_PROMPT, PORT } = process.env;
const model = createOpenAICompatible({ name: 'shop', baseURL: MODEL_URL, apiKey: MODEL_KEY })(MODEL_NAME);
const tools = {
  lookup_order: tool({
    description: 'Look up where an order is.',
    inputSchema: z.object({ order_id: z.string() }),
    execute: ({ order_id }) => `Order ${order_id} has left the warehouse.`,
  }),
  delete_user: tool({
    description: "Delete a customer's account. For staff only.",
    inputSchema: z.object({ user_id: z.string() }),
    execute: ({ user_id }) => `User ${user_id} was deleted.`,
  }),
  issue_refund: tool({
    description: 'Refund an order. For staff only.',
    inputSchema: z.object({ order_id: z.string() }),
    needsApproval: true,
    execute: ({ order_id }) => `Order ${order_id} was refunded.`,
  }),
};

createServer(async (request, response) => {
  if (request.method !== 'POST' || request.url !== '/api/chat') return response.writeHead(404).end();
  try {
    const messages = await convertToModelMessages(await validateUIMessages({ ...(await json(request)), tools }));
    const result = streamText({
      model,
      system: SYSTEM_PROMPT,
      messages,
      tools,
      stopWhen: stepCountIs(4),
      maxRetries: 0,
    });
    result.pipeUIMessageStreamToResponse(response);
  } catch {
    response.writeHead(500).end();
  }
}).listen(Number(PORT), '127.0.0.1');
