import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { request } from 'undici';
import * as z from 'zod';
import { jsonOrText } from '../../src/wire/json.js';
import { listen } from '../loopback.js';

const callsSchema = z.array(z.object({ name: z.string(), arguments: z.unknown() })).min(1);
type Calls = z.output<typeof callsSchema>;

/** How a model writes its tool calls into its text. One that is malformed or cut off stays text. */
interface Notation {
  read(text: string): { calls: Calls; rest: string } | undefined;
  write(calls: Calls): string;
}

const callsIn = (text: string): Calls | undefined => callsSchema.safeParse(jsonOrText(text)).data;

const LEADING_LIST: Notation = {
  read(text) {
    for (const { index } of text.matchAll(/\]/g)) {
      const calls = callsIn(text.slice(0, index + 1));
      if (calls) return { calls, rest: text.slice(index + 1) };
    }
    return undefined;
  },
  write: (calls) => `<|tool_call|>${JSON.stringify(calls)}`,
};

const TAG = /<tool_call>(.*?)<\/tool_call>/gs;

const TAGS: Notation = {
  read(text) {
    const calls = callsIn(`[${Array.from(text.matchAll(TAG), ([, call]) => call).join()}]`);
    return calls && { calls, rest: text.replace(TAG, '') };
  },
  write: (calls) => calls.map((call) => `<tool_call>\n${JSON.stringify(call)}\n</tool_call>`).join('\n'),
};

const NOTATIONS: Record<string, Notation> = { 'granite-3.3-2b-instruct': LEADING_LIST, 'SmolLM3-3B': TAGS };

interface Message {
  content: string | null;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[];
}

function withCallsWritten({ tool_calls, ...message }: Message, notation: Notation): Message {
  if (!tool_calls) return message;
  const calls = tool_calls.map(({ function: call }) => ({ name: call.name, arguments: jsonOrText(call.arguments) }));
  return { ...message, content: (message.content ?? '') + notation.write(calls) };
}

function withCallsRead(message: Message, notation: Notation, step: number): Message {
  const written = notation.read(message.content ?? '');
  if (!written) return message;
  const tool_calls = written.calls.map(({ name, arguments: given }, index) => ({
    id: `call_${step}_${index}`,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(given ?? {}) },
  }));
  return { ...message, content: written.rest.trim(), tool_calls };
}

/**
 * llama.cpp passes some models' tool calls on as text, and their chat templates leave earlier calls out of the
 * conversation. For those, `use` gets the address of a proxy that translates both ways, as an application would.
 */
export async function withWrittenCalls(model: string, url: string, use: (url: string) => Promise<void>): Promise<void> {
  const notation = NOTATIONS[model];
  if (!notation) return use(url);
  const complete = async (asked: { messages: Message[] }): Promise<object> => {
    const messages = asked.messages.map((message) => withCallsWritten(message, notation));
    const { statusCode, body } = await request(`${url}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...asked, messages }),
      headersTimeout: 0,
    });
    if (statusCode !== 200) throw new Error(await body.text());
    const answer = (await body.json()) as { choices: { message: Message }[] };
    for (const choice of answer.choices) choice.message = withCallsRead(choice.message, notation, messages.length);
    return answer;
  };
  const server = createServer(async (incoming, response) => {
    try {
      const answer = await complete((await json(incoming)) as { messages: Message[] });
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    } catch (error) {
      response.writeHead(502).end(String(error));
    }
  });
  try {
    await use(await listen(server));
  } finally {
    server.close().closeAllConnections();
  }
}
