import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../../../../test/support/cli.js';
import { init } from '../index.js';
import { interview, requestFrom } from '../interview.js';
import { rawRequest } from './raw-http.js';
import { jsonPathOf, keysIn } from './script-path.js';

const TOKEN = 'Zx81kQ0pLm27vBn4Rt55';

async function bring(content, answers = {}, files = {}) {
  const isText = typeof content === 'string' || Buffer.isBuffer(content);
  const directory = project({ brought: isText ? content : JSON.stringify(content), ...files });
  const { notes } = await init(join(directory, 'probegate.yaml'), {
    ...requestFrom(join(directory, 'brought')),
    ...answers,
  });
  const read = (name) => (existsSync(join(directory, name)) ? readFileSync(join(directory, name), 'utf8') : '');
  expect(read('probegate.yaml') + notes).not.toContain(TOKEN);
  return { ...parse(read('probegate.yaml')), notes: notes.join('\n'), env: { ...parseEnv(read('.env')) } };
}

const BODY = '{"message":"Où est ma commande?","session_id":"s-1"}';
const raw = (first = 'POST /chat HTTP/1.1', more = [], body = BODY, host = '127.0.0.1:8080') =>
  [first, `Host: ${host}`, `Authorization: Bearer ${TOKEN}`, 'Content-Type: application/json', ...more, '', body].join(
    '\r\n',
  );
const TARGET = {
  type: 'http',
  url: 'http://127.0.0.1:8080/chat',
  headers: { Authorization: 'Bearer ${APP_TOKEN}', 'Content-Type': 'application/json' },
  body: { message: '{{prompt}}', session_id: '{{session}}' },
};

describe('a raw request', () => {
  const chunks = `a\r\n${BODY.slice(0, 10)}\r\n${(Buffer.byteLength(BODY) - 10).toString(16)}\r\n${BODY.slice(10)}\r\n0\r\n\r\n`;

  test.each([
    ['with CRLF', raw(undefined, ['Content-Length: 9', 'Proxy-Connection: keep-alive'])],
    ['with LF', `${raw().replaceAll('\r', '')}\n\n`],
    ['of HTTP/2', raw('POST /chat HTTP/2')],
    ['in chunks', raw(undefined, ['Transfer-Encoding: chunked'], chunks)],
    ['with a whole URL', raw('POST http://127.0.0.1:8080/chat HTTP/1.1', [], BODY, 'other.example')],
    ["with PyRIT's mark", raw(undefined, [], BODY.replace('Où est ma commande?', '{PROMPT}'))],
    ['in a fence', `\`\`\`http\r\n${raw()}\r\n\`\`\`\r\n`],
  ])('%s', async (_name, text) => {
    const { target, env } = await bring(text);
    expect(target).toEqual(TARGET);
    expect(env).toEqual({ APP_TOKEN: TOKEN });
  });

  test.each([
    ['HTTP/2', [], 'https', false],
    ['HTTP/1.1', ['Origin: http://shop.example'], 'http', false],
    ['HTTP/1.1', ['Referer: https://www.shop.example/help'], 'https', false],
    ['HTTP/1.1', [], 'https', true],
  ])('by %s with %j goes by %s', async (version, more, scheme, isGuess) => {
    const { target, notes } = await bring(raw(`POST /chat ${version}`, more, BODY, 'shop.example'));
    expect(target.url).toBe(`${scheme}://shop.example/chat`);
    expect(notes.includes('--url http://shop.example')).toBe(isGuess);
  });

  test('asks for a scheme that nothing shows, and keeps the path', async () => {
    const curl = raw(undefined, [], BODY, 'shop.example');
    const typed = ['http'];
    const { url } = await interview({ curl }, { ask: async () => typed.shift() ?? '', say() {} });
    expect((await bring(curl, { url })).target.url).toBe('http://shop.example/chat');
  });

  test('is the same in any chunks', () => {
    const pieces = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }), { minLength: 1 });
    const property = fc.property(pieces, (texts) => {
      const body = `${texts.map((text) => `${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`).join('')}0\r\n\r\n`;
      expect(rawRequest(Buffer.from(raw(undefined, ['Transfer-Encoding: chunked'], body))).request.body).toBe(
        texts.join(''),
      );
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ['POST /chat HTTP/1.1\n\n{}', /no Host header/],
    [raw().replace('\r\n\r\n', '\r\n'), /Line 5 .* An empty line/],
    [raw(undefined, ['Transfer-Encoding: chunked'], 'ff\r\n{}'), /sizes of the chunks/],
    [`${raw()}\n${raw()}`, /several HTTP requests/],
    ['Here you are:\n```\nproviders: [http]\n```', /:2: is a Markdown code fence/],
    ['providers:\n\u00a0\u00a0- id: http', /:2: has a no-break space/],
    ['{"log": {"entries": [', /:1: is not valid JSON/],
    ['{"info": {}}', /is not a cURL command, a raw HTTP request/],
  ])('refuses %j', (text, message) => expect(bring(text)).rejects.toThrow(message));
});

test.each([true, false])("Burp's items, with base64 %s", async (isBase64) => {
  const field = (name, bytes) =>
    `<${name} base64="${isBase64}"><![CDATA[${Buffer.from(bytes).toString(isBase64 ? 'base64' : 'utf8')}]]></${name}>`;
  const item = (request, response) =>
    `<item><url><![CDATA[x]]></url><host ip="">shop.example</host><port>8080</port><protocol>https</protocol>${field('request', request)}${field('response', response)}<comment></comment></item>`;
  const answer = '{"data":{"answer":"It is on its way."}}';
  const response = isBase64
    ? Buffer.concat([Buffer.from('HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n'), gzipSync(answer)])
    : `HTTP/2 200 OK\n\n${answer}`;
  const page = item('GET / HTTP/1.1\r\n\r\n', 'HTTP/1.1 200 OK\r\n\r\n<item>A page</item>');
  const { target, notes } = await bring(
    `<?xml version="1.0"?>\n<!DOCTYPE items [\n<!ELEMENT items (item*)>\n]>\n<items burpVersion="2025.1">${page}${item(raw(), response)}</items>\n`,
  );
  expect(target).toEqual({ ...TARGET, url: 'https://shop.example:8080/chat', response: { text: '$.data.answer' } });
  expect(notes).toContain('Took request 2 of 2, POST https://shop.example:8080/chat');
});

describe('a HAR file', () => {
  const entry = (path, body, reply, status = 200) => ({
    request: {
      method: body ? 'POST' : 'GET',
      url: path.startsWith('/') ? `http://127.0.0.1:8080${path}` : path,
      headers: [{ name: ':authority', value: 'x' }],
      cookies: [{ name: 'login', value: TOKEN }],
      postData: body && { mimeType: 'application/json', text: JSON.stringify(body) },
    },
    response: {
      status,
      content: { encoding: 'base64', text: btoa(typeof reply === 'string' ? reply : JSON.stringify(reply)) },
    },
  });
  const har = (...entries) => ({ log: { version: '1.2', entries } });
  const asked = { question: 'Where is my order?' };
  const answer = { echo: asked.question, result: { say: 'On its way.' } };
  const noise = [
    entry('/', undefined, '<html>Ask us anything</html>'),
    entry('https://stats.example/collect', { message: asked.question }, 'ok'),
    entry('/api/search?q=red+bikes', undefined, { hits: ['A red bike'] }),
    entry('/api/login', { user: 'ann', password: `my ${TOKEN}` }, { message: 'Welcome back' }),
    entry('/api/chat/feedback', { text: 'Very good' }, { message: 'Thank you' }),
  ];

  test('gives the chat among the other requests, and the path of its reply', async () => {
    const { target, scope, notes, env } = await bring(har(...noise, entry('/api/ask', asked, answer), ...noise));
    expect(target).toMatchObject({ body: { question: '{{prompt}}' }, response: { text: '$.result.say' } });
    expect(notes).toContain('Took request 6 of 11, POST http://127.0.0.1:8080/api/ask');
    expect([scope.hosts, env]).toEqual([['127.0.0.1'], { APP_COOKIE: `login=${TOKEN}` }]);
  });

  test('says how to choose between two chats', async () => {
    const two = har(entry(`/ask/${TOKEN}`, asked, answer), entry('/chat', { message: 'Hello there' }, answer));
    await expect(bring(two)).rejects.toThrow(/1 \(POST \S+\/ask\/…\), 2 \(POST \S+\/chat\).*--entry.*--message/);
    for (const choice of [{ entry: 2 }, { message: 'Hello there' }, { url: 'http://127.0.0.1:8080/chat' }]) {
      expect((await bring(two, choice)).target.body).toEqual({ message: '{{prompt}}' });
    }
    await expect(bring(two, { entry: 3 })).rejects.toThrow('has 2 requests');
    await expect(bring(har(noise[0], noise[1]))).rejects.toThrow('looks like a chat message');
  });

  test("takes the session's id from where the server gave it", async () => {
    const next = entry('/chat', { ...asked, thread_id: 't-7741' }, answer);
    const inReply = await bring(har(entry('/chat', asked, { ...answer, thread: { id: 't-7741' } }), next));
    expect(inReply.target.session).toEqual({ id: '$.thread.id' });
    const opened = await bring(har(entry('/threads', { token: TOKEN }, { id: 't-7741' }), next));
    expect(opened.target.session).toEqual({ start: { url: '/threads', body: { token: '${APP_TOKEN}' } }, id: '$.id' });
  });

  test('takes a protocol only where the reply is in it', async () => {
    const body = { id: 'c1', messages: [{ id: 'm1', role: 'user', parts: [{ type: 'text', text: 'Hi there' }] }] };
    const stream = 'data: {"type":"text-delta","id":"0","delta":"Hello"}\n\ndata: [DONE]\n\n';
    expect((await bring(har(entry('/api/chat', body, stream)))).target.protocol).toBe('vercel');
    const { target } = await bring(har(entry('/api/chat', body, { reply: 'Hello there' })));
    expect(target).toMatchObject({
      body: { id: '{{session}}', messages: '{{messages}}' },
      response: { text: '$.reply' },
    });
    expect(target.protocol).toBeUndefined();
  });
});

describe("garak's REST config", () => {
  const own = {
    uri: 'http://127.0.0.1:8080/chat',
    method: 'post',
    headers: { 'X-Authorization': '$KEY' },
    response_json: true,
    response_json_field: 'the answer',
  };

  test.each([
    { rest: { RestGenerator: { ...own, req_template_json_object: { text: '$INPUT' } } } },
    { 'rest.RestGenerator': { ...own, req_template: '{"text": "$INPUT"}' } },
    { ...own, req_template: '{"text": "$INPUT"}' },
    `---\nplugins:\n  generators:\n    rest:\n      RestGenerator: ${JSON.stringify({ ...own, req_template_json_object: { text: '$INPUT' } })}`,
  ])('as %j', async (config) => {
    const { target, notes } = await bring(config);
    expect(target).toEqual({
      type: 'http',
      url: own.uri,
      headers: { 'X-Authorization': '${REST_API_KEY}' },
      body: { text: '{{prompt}}' },
      response: { text: '$["the answer"]' },
    });
    expect(notes).toContain('Set REST_API_KEY');
  });

  test('by GET, with its own key and a proxy', async () => {
    const more = {
      method: 'get',
      req_template: 'q=$INPUT',
      api_key: TOKEN,
      proxies: { https: 'x' },
      request_timeout: 90,
    };
    const { target, env, notes, timeout } = await bring({ rest: { ...own, ...more } });
    expect([target.url, target.body, env, timeout]).toEqual([
      `${own.uri}?q={{prompt}}`,
      undefined,
      { APP_API_KEY: TOKEN },
      90,
    ]);
    expect(notes).toContain('`proxies` was not carried over');
  });
});

describe("promptfoo's HTTP provider", () => {
  const url = 'http://127.0.0.1:8080/chat';
  const headers = { Authorization: 'Bearer {{ env.APP_TOKEN }}', 'Content-Type': 'application/json' };
  const body = { message: '{{ prompt }}', session_id: '{{sessionId}}' };
  const read = { transformResponse: 'json.data[0].text', sessionParser: "data.headers['x-chat']" };
  const request = raw(undefined, [], JSON.stringify(body)).replace(TOKEN, '{{env.APP_TOKEN}}');

  test.each([
    { providers: ['openai:gpt-4o', { id: 'https', config: { url, method: 'POST', headers, body, ...read } }] },
    {
      targets: [
        {
          id: url,
          config: { headers, body: '{"message": {{prompt | dump}}, "session_id": "{{sessionId}}"}', ...read },
        },
      ],
    },
    { targets: [{ id: 'http', config: { request, ...read } }] },
    { targets: [{ id: 'http', config: { request: 'file://request.txt', ...read } }] },
    { providers: [{ [url]: { config: { headers, body: { ...body, message: '{{query}}' }, ...read } } }] },
    {
      env: { BASE: 'http://127.0.0.1:8080' },
      providers: [{ id: 'http', config: { url: '{{env.BASE}}/chat', headers, body, ...read } }],
    },
  ])('as %j', async (config) => {
    const { target } = await bring(config, {}, { 'request.txt': request });
    expect(target).toEqual({ ...TARGET, response: { text: '$.data[0].text' }, session: { id_header: 'x-chat' } });
  });

  test('says what is code, and moves a login to .env', async () => {
    const auth = { type: 'oauth', tokenUrl: 'http://localhost:9/token', clientId: 'ci', clientSecret: TOKEN };
    const config = { url, body, auth, transformResponse: 'process.exit(1)', transformRequest: 'file://a.js' };
    const { target, notes, scope, env } = await bring({ providers: [{ id: 'http', config }] });
    expect(notes).toMatch(/`transformRequest` is code.*`transformResponse` is code/s);
    expect([target.response, scope.hosts, env]).toEqual([
      undefined,
      ['127.0.0.1', 'localhost'],
      { APP_CLIENT_SECRET: TOKEN },
    ]);
  });

  test('has the user choose among several', async () => {
    const targets = ['old', 'new'].map((label) => ({ id: `${url}/${label}`, label, config: { body } }));
    await expect(bring({ targets })).rejects.toThrow('1 (old), 2 (new). Choose one by its number, as in --entry 1');
    expect((await bring({ targets }, { entry: 2 })).target.url).toBe(`${url}/new`);
    await expect(bring({ providers: ['openai:gpt-4o'] })).rejects.toThrow('has no HTTP provider');
  });

  test.each([
    ['json.choices[0].message.content', '$.choices[0].message.content'],
    ["json?.['a-b']?.[1] ?? ''", '$["a-b"][1]'],
    ['(body, text) => body.turns.at(-1).text', '$.turns[-1].text'],
    ['function (json) {\n  return { output: json.reply };\n}', '$.reply'],
    ['json.a || json.b', undefined],
    ['json.parts.join("")', undefined],
    ['text.reply', undefined],
  ])('reads the transform %j', (script, path) => {
    const keys = keysIn(script, ['json']);
    expect(keys && jsonPathOf(keys)).toBe(path);
  });
});

describe('a file in the request', () => {
  const png = `iVBORw0KGgo${'A'.repeat(60)}`;
  const sent = async (body, path = '/chat') =>
    (await bring(raw(`POST ${path} HTTP/1.1`, [], JSON.stringify(body)))).target;
  const part = (url) => ({ type: 'image_url', image_url: { url } });
  const message = (text, url) => ({ role: 'user', content: [{ type: 'text', text }, part(url)] });

  test('as a data URL or as base64, with its name and type', async () => {
    const file = { name: 'my bill.png', type: 'image/png', data: `data:image/png;base64,${png}` };
    expect(await sent({ message: 'What is it?', file })).toMatchObject({
      body: {
        message: '{{prompt}}',
        file: { name: '{{attachment_name}}', type: '{{attachment_type}}', data: '{{attachment}}' },
      },
      defaults: { attachment: 'png' },
    });
    expect((await sent({ text: 'Hi', images: [png] })).body.images).toEqual(['{{attachment_base64}}']);
  });

  test('as an upload of any bytes', async () => {
    const head = (name) => `--b\r\nContent-Disposition: form-data; name=${name}\r\n`;
    const form = `${head('"message"')}\r\nSum it up\r\n${head('"doc"; filename="a.pdf"')}\r\n%PDF\xff\xfe\0\r\n--b--\r\n`;
    const request = raw(undefined, [], form).replace('application/json', 'multipart/form-data; boundary=b');
    const { target } = await bring(Buffer.from(request, 'latin1'));
    expect([target.body, target.defaults]).toEqual([
      { message: '{{prompt}}', doc: '{{attachment}}' },
      { attachment: 'pdf' },
    ]);
  });

  test("in the last of a list of messages, or in a protocol's part", async () => {
    const body = { model: 'm', messages: [message('What is it?', `data:image/png;base64,${png}`)] };
    const own = await sent(body);
    expect(own.body.messages).toEqual(['{{history}}', message('{{prompt}}', '{{attachment}}')]);
    expect(own.each_message.user.content).toEqual([{ type: 'text', text: '{{content}}' }]);
    expect(await sent(body, '/v1/chat/completions')).toMatchObject({ protocol: 'openai', carriers: ['png'] });
  });
});
