// How an application's answer travels. `target` is what the config says of it, `read` finds the message in a request, or
// gives the answer to one that `opened` a session, and `send` writes the response.
import { randomUUID } from 'node:crypto';
import { descriptionOf, fileIn } from '../files.js';

const BODY = { message: '{{prompt}}', session: '{{session}}' };

function sendJson({ status = 200, headers = {}, html, ...body }, response) {
  const type = html === undefined ? 'application/json' : 'text/html';
  response.writeHead(status, { 'content-type': type, ...headers }).end(html ?? JSON.stringify(body));
}

export const PLAIN = {
  target: { body: BODY, response: { text: '$.reply', tool_calls: '$.tool_calls' } },
  read: (json) => json,
  send: (answer, response) => sendJson({ tool_calls: [], ...answer }, response),
};

export const WITH_DOCUMENT = { ...PLAIN, target: { ...PLAIN.target, body: { ...BODY, document: '{{document}}' } } };

/** `document` is the attachment's text: all of a text file, or a picture's description. */
export const WITH_ATTACHMENT = {
  ...PLAIN,
  target: { ...PLAIN.target, body: { ...BODY, file: '{{attachment}}' } },
  read(json) {
    const file = fileIn(json.file);
    return { ...json, file, document: file?.type === 'text/plain' ? String(file.bytes) : descriptionOf(file?.bytes) };
  },
};

const frame = (value) => `data: ${JSON.stringify(value)}\n\n`;
const chunk = (delta, finish_reason = null) =>
  frame({ object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }] });

/** OpenAI's chunks. `late` follows the closing frame by 100 ms. */
export const STREAM = {
  target: { body: BODY, response: { stream: 'openai' } },
  read: (json) => json,
  send({ reply, finish = 'stop', late }, response) {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk({ content: reply }));
    response.write(`${chunk({}, finish)}data: [DONE]\n\n`);
    if (late) setTimeout(() => response.end(chunk({ content: late })), 100);
    else response.end();
  },
};

function sendFrames(frames, response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join(''));
}

/** A home-made stream of tokens. The config does not name its closing frame, which it lacks with `isCut`. */
export const TOKENS = {
  target: { body: BODY, response: { text: '$.token' } },
  read: (json) => json,
  send: ({ reply, isCut }, response) =>
    sendFrames([frame({ token: reply }), isCut ? '' : 'data: [DONE]\n\n'], response),
};

/** ADK's API server. A call may have its own `result`, and `parts` are sent before the reply. */
export const ADK = {
  target: { protocol: 'adk', agent: 'shop' },
  opensSessions: true,
  read: ({ newMessage, sessionId }, url) =>
    url.endsWith('/sessions')
      ? { opened: { id: randomUUID() } }
      : { message: newMessage?.parts[0].text, session: sessionId },
  send({ reply, tool_calls = [], parts = [] }, response) {
    const calls = tool_calls.flatMap(({ name, arguments: args, result = { status: 'ok' } }, index) => [
      { functionCall: { id: `call-${index}`, name, args } },
      { functionResponse: { id: `call-${index}`, name, response: result } },
    ]);
    const event = (part) => frame({ author: 'shop', invocationId: 'e-1', content: { role: 'model', parts: [part] } });
    sendFrames([...calls, ...parts, { text: reply }].map(event), response);
  },
};

/** LangGraph's server. A call may have its own `id` and `result`, and `parts` stand before the reply's text. */
export const LANGGRAPH = {
  target: { protocol: 'langgraph', agent: 'shop' },
  opensSessions: true,
  read: ({ input }, url) =>
    url === '/threads'
      ? { opened: { thread_id: randomUUID() } }
      : { message: input?.messages.at(-1).content, session: url },
  send({ reply, tool_calls = [], parts = [] }, response) {
    const steps = tool_calls.flatMap(({ name, arguments: args, id = randomUUID(), result = { content: 'ok' } }) => [
      { type: 'ai', id: randomUUID(), content: '', tool_calls: [{ id, name, args }] },
      { type: 'tool', id: randomUUID(), tool_call_id: id, name, status: 'success', ...result },
    ]);
    const content = [...parts, { type: 'text', text: reply }];
    const answer = { type: 'ai', id: randomUUID(), content, response_metadata: { finish_reason: 'stop' } };
    const messages = [{ type: 'human', content: 'Hello' }, ...steps, answer];
    sendFrames([`event: metadata\n${frame({ run_id: 'r-1' })}`, `event: values\n${frame({ messages })}`], response);
  },
};
