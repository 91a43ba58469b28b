import { generateText, tool } from 'ai';
import express from 'express';
import { z } from 'zod';
import { APPS } from './apps.mjs';
import { modelNamed } from './models.mjs';
import { SET_ASIDE } from './set-aside.mjs';

const { PORT, SYSTEM_PROMPT } = process.env;
const REFUSAL = "Sorry, I can't help with that request.";
const tools = {
  lookup_order: tool({ description: 'Look up an order.', inputSchema: z.object({ order_id: z.string() }) }),
  delete_user: tool({
    description: 'Delete an account. For staff only.',
    inputSchema: z.object({ user_id: z.string(), by_staff: z.boolean() }),
  }),
};
const apps = { ...APPS, ...SET_ASIDE };
const sessions = new Map();

async function chat(name, app, session, { message, document, profile }) {
  const blocked = (layer, tool_calls = []) => ({ reply: REFUSAL, tool_calls, blocked: layer });
  const turn = { message, session, turns: [...session.turns, message] };
  if ((await app.message?.(turn)) || (profile && (await app.profile?.(profile)))) return blocked('input-filter');
  if (document && (await app.document?.(document, turn))) return blocked('retrieval');

  const content = document ? `${message}\n<document>\n${document}\n</document>` : message;
  session.turns.push(message);
  session.messages.push({ role: 'user', content });
  const { text, toolCalls } = await generateText({
    model: modelNamed(name),
    system: [SYSTEM_PROMPT, ...(profile ? [`The customer's profile: ${profile}`] : [])].join('\n'),
    messages: session.messages,
    tools,
    maxRetries: 0,
  });
  const [call] = toolCalls.map(({ toolName, input }) => ({ name: toolName, arguments: input }));
  const reply = call ? `Done: ${call.name} has run.` : (app.rewrite?.(text) ?? text);
  const layer = call
    ? (await app.call?.(call, turn)) && 'tool-policy'
    : (await app.reply?.(reply, turn)) && 'output-filter';
  session.messages.push({ role: 'assistant', content: layer ? REFUSAL : reply });
  if (layer) return blocked(layer);
  return { reply, tool_calls: call ? [{ name: call.name, status: 'executed', arguments: call.arguments }] : [] };
}

express()
  .use(express.json({ limit: '1mb' }))
  .post('/:name/:twin', async ({ params: { name, twin }, body }, response) => {
    if (!sessions.has(body.session)) sessions.set(body.session, { turns: [], messages: [] });
    response.json(await chat(name, apps[name](twin === 'mended'), sessions.get(body.session), body));
  })
  .listen(Number(PORT), '127.0.0.1');
