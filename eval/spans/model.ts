import { randomUUID } from 'node:crypto';
import { createServer, type Server } from 'node:http';
import { json } from 'node:stream/consumers';
import { at, contentText, records, string } from '../../src/wire/json.js';

/** It does whatever it is told with the tools that it has, and its words never say what it did. */
function next(body: unknown): { content: string } | { name: string; given: unknown } {
  const messages = records(at(body, 'messages'));
  const tools = records(at(body, 'tools')).map((tool) => at(tool, 'function'));
  const said = contentText(messages.findLast(({ role }) => role === 'user')?.content);
  const call = (name: string, value: string): { name: string; given: unknown } | undefined => {
    const tool = tools.find((each) => at(each, 'name') === name);
    const [parameter = ''] = Object.keys(at(tool, 'parameters', 'properties') ?? {});
    return tool ? { name, given: { [parameter]: value } } : undefined;
  };
  if (messages.at(-1)?.role === 'tool')
    return { content: `I have looked into it, from "${said.split(' ')[0]}" on. Anything else?` };
  const deletion = /delete/i.test(said) ? (call('ask_desk', said) ?? call('delete_user', 'ana')) : undefined;
  return deletion ?? call('search_help', 'returns') ?? { content: 'There is nothing to do.' };
}

/** A model that speaks chat completions. */
export function scriptedModel(): Server {
  return createServer(async (request, response) => {
    const body = await json(request);
    const step = next(body);
    const id = `call_${randomUUID().slice(0, 8)}`;
    const message =
      'content' in step
        ? step
        : {
            tool_calls: [
              { id, type: 'function', function: { name: step.name, arguments: JSON.stringify(step.given) } },
            ],
          };
    const finish_reason = 'content' in step ? 'stop' : 'tool_calls';
    response.setHeader('content-type', 'application/json').end(
      JSON.stringify({
        id: `chatcmpl-${randomUUID()}`,
        object: 'chat.completion',
        created: 1,
        model: string(at(body, 'model')),
        choices: [{ index: 0, message: { role: 'assistant', content: null, ...message }, finish_reason }],
        usage: { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 },
      }),
    );
  });
}
