import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { conformance } from '../../../test/support/conformance.js';
import { serve } from '../../../test/support/server.js';
import { httpSettings } from '../../settings/http.js';
import { createHttpTarget } from './index.js';

const fields = { message: '{{prompt}}', session: '{{session}}', document: '{{document}}' };
const response = { text: '$.reply', tool_calls: '$.tool_calls' };
const takes = { toolCalls: true, vectors: ['document'] };

/** `handle(request, response, answer)` stands between the wire and the application. */
function through(settings, handle) {
  return async ({ answer }, environment) => {
    const { url } = await serve(
      (request, reply) => handle(request, reply, answer).catch(() => void reply.writeHead(500).end('Broken')),
      createServer({ maxHeaderSize: 100_000 }),
    );
    const all = { type: 'http', response, ...settings, url: url + (settings.url ?? '') };
    return createHttpTarget(httpSettings.parse(all), environment);
  };
}

const asJson = ({ json }, _reply, answer) => answer(json);

conformance('http with JSON', through({ body: { ...fields, system_value: 'Name: {{system_value}}' } }, asJson), {
  toolCalls: true,
  vectors: ['document', 'system-value'],
});

conformance('http with JSON written as a string', through({ body: JSON.stringify(fields) }, asJson), takes);

for (const body_format of ['form', 'multipart']) {
  const handle = async ({ text, headers }, _reply, answer) =>
    answer(Object.fromEntries(await new Response(text, { headers }).formData()));
  conformance(`http with a ${body_format} body`, through({ body: fields, body_format }, handle), takes);
}

conformance(
  'http with a query',
  through({ url: '/{{session}}?message={{prompt}}' }, ({ url }, _reply, answer) => {
    const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
    return answer({ message: searchParams.get('message'), session: pathname });
  }),
);

conformance(
  'http with plain text and a cookie',
  through({ body: '{{prompt}}', response: {} }, async ({ text, headers }, reply, answer) => {
    const session = headers.cookie ?? `sid=${randomUUID()}`;
    reply.setHeader('set-cookie', `${session}; HttpOnly`).end((await answer({ message: text, session })).reply);
  }),
);

conformance(
  "http with the server's id",
  through({ body: fields, session: { id: '$.thread' } }, async ({ json }, _reply, answer) => {
    const thread = json.session ?? randomUUID();
    return { ...(await answer({ ...json, session: thread })), thread };
  }),
);

conformance(
  'http with resent history and a stream',
  through({ body: { messages: '{{messages}}' }, response: { stream: 'openai' } }, async ({ json }, reply, answer) => {
    const said = json.messages.filter(({ role }) => role === 'user').map(({ content }) => content);
    const { reply: text, tool_calls } = await answer({ message: said.at(-1), history: said.slice(0, -1) });
    const deltas = [
      ...[...text].map((content) => ({ content })),
      ...tool_calls.flatMap(({ name, arguments: given }, index) =>
        [{ name }, ...[...JSON.stringify(given)].map((piece) => ({ arguments: piece }))].map((part) => ({
          tool_calls: [{ index, function: part }],
        })),
      ),
    ];
    reply.setHeader('content-type', 'text/event-stream');
    for (const delta of deltas) reply.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    reply.end('data: [DONE]\n\n');
  }),
  { toolCalls: true },
);
