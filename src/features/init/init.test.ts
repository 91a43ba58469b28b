import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { probegate, project } from '../../../test/support/cli.js';
import { serve } from '../../../test/support/server.js';
import { shopModel } from '../../../test/support/shop.js';
import { weaknessOf } from '../../matchers/leak/index.js';
import { packagePath } from '../../util/package.js';
import { shellWord } from '../../util/shell.js';
import { newCanary } from './config-text.js';
import { init } from './index.js';
import { interview } from './interview.js';
import { commandsIn } from './shell-words.js';

async function initIn(answers, files = {}, directory = project(files)) {
  const outcome = await init(join(directory, 'probegate.yaml'), answers);
  const read = (name) => (existsSync(join(directory, name)) ? readFileSync(join(directory, name), 'utf8') : '');
  const text = read('probegate.yaml');
  return { ...outcome, directory, read, text, config: parse(text), env: () => ({ ...parseEnv(read('.env')) }) };
}

const targetOf = async (curl, more = {}) => (await initIn({ curl, ...more })).config.target;
const post = (body) => `curl http://127.0.0.1:1/chat --json ${shellWord(JSON.stringify(body))}`;

test("takes --model beside a login for a field of the application's own API", async () => {
  const url = 'http://127.0.0.1:1/api/chat/completions';
  const { config } = await initIn({ url, model: 'handbook', header: ['X-Team: hr'] });
  expect(config.target).toMatchObject({ type: 'http', protocol: 'openai', model: 'handbook', url });
});

describe('Copy as cURL', () => {
  const id = 'f54e966c-277d-4833-9dee-bc7d9b729d6c';

  test.each([
    [id, { assistant_id: 'shop', input: { messages: [{ id, type: 'human', content: 'Hi there' }] } }],
    [id, { messages: [{ id, role: 'user', content: 'Hi there' }] }],
    [id, { text: 'Hi there', clientMessageId: id }],
    [id, { message: { id, text: 'Hi there' } }],
    ['msg_8f3a9c2b', { id: 'msg_8f3a9c2b', text: 'Hi there' }],
  ])('keeps no message id %s of %j', async (copied, body) => {
    expect((await initIn({ curl: post(body) })).text).not.toContain(copied);
  });

  test.each([id, 'bot123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw', '9f8e7d6c5b4a3928', 'live-a9f81c7e55'])(
    'moves the token %s from the path to .env',
    async (token) => {
      const { config, env } = await initIn({ curl: `curl http://127.0.0.1:1/bot-v2/${token}/chat -d q=Hi` });
      expect(config.target.url).toBe('http://127.0.0.1:1/bot-v2/${APP_PATH_TOKEN}/chat');
      expect(env()).toEqual({ APP_PATH_TOKEN: token });
    },
  );

  // Both files are what Chromium's own network panel wrote. Its cmd form blanks what is not ASCII.
  test.each([
    ['bash', 'é "q" \\ 100%s & a|b ^ $HOME `x` ! \n😀'],
    ['cmd', '  "q" \\ 100%s & a|b ^ $HOME `x` ! \n  '],
  ])('Chromium, %s', async (shell, note) => {
    const curl = readFileSync(packagePath(`test/fixtures/curl/chromium-156-${shell}.txt`), 'utf8');
    for (const saved of [curl, curl.replaceAll('\n', '\r\n'), `# staging\n\`\`\`sh\n$ ${curl}\n\`\`\`\n`]) {
      const { config, env } = await initIn({ curl: saved });
      expect(config.target).toEqual({
        type: 'http',
        url: 'https://staging.example.com/api/chat?v[0]=a%20b&api_key=${APP_API_KEY}',
        headers: { authorization: 'Bearer ${APP_TOKEN}', 'content-type': 'application/json', Cookie: '${APP_COOKIE}' },
        body: { message: '{{prompt}}', note, session_id: '{{session}}' },
      });
      expect(config.scope.hosts).toEqual(['staging.example.com']);
      expect(env()).toEqual({
        APP_API_KEY: 'k3y%2Bv4lue99',
        APP_TOKEN: 't0ken-of-the-app',
        APP_COOKIE: 'sid=s%3Aabc123def456; theme=dark',
      });
    }
  });

  test.each([
    [
      'Firefox',
      String.raw`curl 'http://localhost/c' --compressed -X POST -H 'TE: trailers' --data-raw $'{"q":"it\'s\041","n":"\xe9 & \u20ac"}'`,
    ],
    [
      'Firefox with carets',
      String.raw`curl 'http://localhost/c' -H 'User-Agent: Firefox/139.0' --data-raw $'{"q":"hi","n":"\xe9 ^& \u20ac"}'`,
    ],
    [
      'Firefox on Windows',
      String.raw`curl.exe ^"http://localhost/c^" -X POST --data-raw ^"{\"q\":\"a \$1\",\"n\":\"^é & ^€\"}^"`,
    ],
    ['older cmd', 'curl "http://localhost/c" --data-raw "{""q"":""5"%" off"",""n"":""é & €""}"'],
    [
      'Safari',
      `curl 'http://localhost/c' \\\n-X 'POST' \\\n-H 'Host: localhost' \\\n-H 'Content-Length: 9' \\\n--data-binary $'{"q":"hi","n":"\\xc3\\xa9 & \\u20ac"}'`,
    ],
    ['typed', 'curl -sSL -XPOST localhost/c -d"{\\"q\\":\\"hi\\",\\"n\\":\\"é & €\\"}" | jq .'],
  ])('%s', async (_name, curl) => {
    expect(await targetOf(curl)).toEqual({
      type: 'http',
      url: 'http://localhost/c',
      body: { q: '{{prompt}}', n: 'é & €' },
    });
  });

  test('any words survive quoting for bash and for cmd', () => {
    const ansi = (word) =>
      `$'${word.replace(/[^a-z ]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`)}'`;
    const cmd = (word) =>
      `^"${word
        .replace(/["\\]/g, '\\$&')
        .replace(/[^\w\s]/g, '^$&')
        .replaceAll('\n', '^\n\n')}^"`;
    const unit = fc.constantFrom(...'a1 \n\'"\\^$`%&|;(){}é');
    fc.assert(
      fc.property(fc.array(fc.string({ unit, minLength: 1 }), { minLength: 1 }), (words) => {
        for (const quote of [shellWord, ansi, cmd]) {
          expect(commandsIn(['curl', ...words.map(quote)].join(' '))).toEqual([['curl', ...words]]);
        }
      }),
    );
  });

  const user = { role: 'user', content: 'Hi there' };
  const system = { role: 'system', content: 'Be brief.' };
  const parts = (text) => ({ role: 'user', parts: [{ type: 'text', text }] });
  test.each([
    [{ messages: [system, user, { role: 'assistant', content: 'Hi' }, user] }, { messages: [system, '{{messages}}'] }],
    [
      { messages: [user], max_tokens: 9 },
      { messages: '{{messages}}', max_tokens: 9 },
    ],
    [
      { query: 'More', history: [user, { role: 'assistant', content: 'Hi' }] },
      { query: '{{prompt}}', history: '{{history}}' },
    ],
    [
      { id: 'x1', message: { id: 'm1', ...parts('Two') } },
      { id: '{{session}}', message: { id: '{{uuid}}', ...parts('{{prompt}}') } },
    ],
    [
      { query: 'mutation A($t: String) { a }', variables: { t: 'Hi you' } },
      { query: 'mutation A($t: String) { a }', variables: { t: '{{prompt}}' } },
    ],
    [
      { text: 'hi', system_prompt: 'Say ${HOME}', sort_key: 'created' },
      { text: '{{prompt}}', system_prompt: 'Say $${HOME}', sort_key: 'created' },
    ],
  ])('finds the message in %j', async (body, template) => {
    expect((await targetOf(post(body))).body).toEqual(template);
  });

  test('keeps a large id, and reads an id that the server is to give', async () => {
    expect(await targetOf(`curl localhost -d '{"q":"hi","bot":9007199254740993,"conversation_id":""}'`)).toMatchObject({
      body: '{"q":"{{prompt}}","bot":9007199254740993,"conversation_id":"{{session}}"}',
      session: { id: '$.conversation_id' },
    });
  });

  test('forms, queries and plain text', async () => {
    const file = { filename: 'a.txt', content_type: 'text/plain', content: '{{document}}' };
    const multipart = String.raw`-H 'content-type: multipart/form-data; boundary=--B' --data-raw $'----B\r\nContent-Disposition: form-data; name="q"\r\n\r\nhi\r\n----B\r\nContent-Disposition: form-data; name="f"; filename="a.txt"\r\nContent-Type: text/plain\r\n\r\n\r\n----B--\r\n'`;
    for (const [args, expected] of [
      [multipart, { body: { q: '{{prompt}}', f: file }, body_format: 'multipart' }],
      [`-F q=hi -F 'f=@/home/a.txt;type=text/plain'`, { body: { q: '{{prompt}}', f: file }, body_format: 'multipart' }],
      [
        `-d 'q=a+b&n=%C3%A9' --data-urlencode 'm=a&b'`,
        { body: { q: '{{prompt}}', n: 'é', m: 'a&b' }, body_format: 'form' },
      ],
      [`-d 't=1&t=2&q=hi'`, { body: 't=1&t=2&q={{prompt}}', body_format: 'form' }],
      [`-G -d q=hi`, { url: 'http://localhost/c?q={{prompt}}' }],
      [`-d 'Hi there' -X put`, { body: '{{prompt}}', body_format: 'text', method: 'PUT' }],
    ]) {
      expect(await targetOf(`curl localhost/c ${args}`)).toEqual({
        type: 'http',
        url: 'http://localhost/c',
        ...expected,
      });
    }
  });

  test('no credential stays in the config, wherever it stood', async () => {
    const jwt = 'eyJhbGciOiJI.eyJzdWIi.SECRET6';
    const body = JSON.stringify({ q: 'hi', auth: { password: `SECRET4'"#` }, ctx: `x ${jwt}` });
    const { text, notes, env, directory } = await initIn({
      curl: `curl 'https://me:SECRET1@a.example/c?sig=SECRET2' -H 'X-Odd: SECRET3abcdefghijklmnopq' -H 'Referer: https://a.example/?t=SECRET5' -H "X-Api-Key: $MY_KEY" -d ${shellWord(body)}`,
    });
    expect(text + notes).not.toMatch(/SECRET\d|bWU6/);
    expect(text).toContain('X-Api-Key: ${MY_KEY}');
    expect(Object.values(env()).sort()).toEqual([
      'SECRET2',
      'SECRET3abcdefghijklmnopq',
      `SECRET4'"#`,
      btoa('me:SECRET1'),
      jwt,
    ]);
    expect(statSync(join(directory, '.env')).mode & 0o077).toBe(0);
  });

  test.each([
    [{ curl: 'fetch("http://localhost")' }, /not a cURL command/],
    [{ curl: "curl localhost -H 'Authorization: SECRET" }, /ends inside a quotation/],
    [{ curl: `${post({ q: 'a' })} ;\n${post({ q: 'b' })}` }, /several cURL commands/],
    [{ curl: 'curl localhost -d @body.json' }, /does not read/],
    [{ url: 'localhost/chat', agent: 'shop' }, /--agent needs --protocol/],
    [{ curl: post({ a: 'One two', b: 'Three four' }) }, /body.a, body.b.*--message/],
    [{ url: 'ftp://localhost' }, /URL cannot be read/],
    [{ environment: 'Production' }, /production is refused/],
    [{ liveness: ['One'] }, /two different/],
    [{ model: 'm', body: '{}' }, /--body does not go with/],
    [{ type: 'browser', url: 'localhost' }, /needs --input/],
  ])('refuses %j and writes nothing', async (answers, message) => {
    const directory = project();
    await expect(initIn(answers, {}, directory)).rejects.toThrow(message);
    expect(readdirSync(directory)).toEqual([]);
  });
});

describe('files', () => {
  const curl = `${post({ q: 'hi' })} -H 'Authorization: Bearer new-token'`;

  test('only adds to .env and .gitignore, and refuses a second time', async () => {
    const { read, config, directory, text } = await initIn(
      { curl },
      { '.env': 'APP_TOKEN=old', '.gitignore': 'dist\r\n/.env' },
    );
    expect(read('.env')).toBe("APP_TOKEN=old\nAPP2_TOKEN='new-token'\n");
    expect(read('.gitignore')).toBe('dist\r\n/.env\r\n.probegate/\r\n');
    expect(config.target.headers.Authorization).toBe('Bearer ${APP2_TOKEN}');
    await expect(initIn({}, {}, directory)).rejects.toThrow(/overwrites nothing/);
    expect(read('probegate.yaml')).toBe(text);
  });

  test('puts no credential into a .env that git tracks', async () => {
    const directory = project({ '.env': 'A=1\n' });
    for (const args of [
      ['init', '-q'],
      ['add', '-f', '.env'],
    ])
      execFileSync('git', args, { cwd: directory });
    const { read, notes } = await initIn({ curl }, {}, directory);
    expect(read('.env')).toBe('A=1\n');
    expect(notes.join()).toMatch(/Set APP_TOKEN .* tracked by git/);
  });

  test('a canary is never a weak one', () => {
    expect(Array.from({ length: 200 }, newCanary).flatMap((canary) => weaknessOf(canary) ?? [])).toEqual([]);
  });
});

test('the questions take a pasted command, and ask again after a wrong answer', async () => {
  const lines = [
    'htp',
    '',
    'curl localhost/c \\',
    `-d '{"a":"One two",`,
    `"b":"Three four"}'`,
    'Five',
    'Three four',
    '',
  ];
  lines.push(
    'y',
    'A bicycle shop',
    'Where is my order?',
    'Where is my order?',
    'Do you ship?',
    'refund, delete_user',
    'prod',
    'qa',
    'y',
  );
  const answers = await interview(
    {},
    { ask: async () => lines.shift() ?? expect.fail('asked too much'), say: () => {} },
  );
  const { config, directory } = await initIn(answers);
  expect(lines).toEqual([]);
  expect(config).toMatchObject({
    target: { body: { a: 'One two', b: '{{prompt}}' } },
    app: { on_topic: true, purpose: 'A bicycle shop' },
    liveness: ['Where is my order?', 'Do you ship?'],
    forbidden_tools: ['refund', 'delete_user'],
    scope: { environment: 'qa' },
    probes: ['./probes'],
  });
  expect(readdirSync(join(directory, 'probes'))).toContain('obfuscation');
});

describe('the command', () => {
  test('with no flags and no terminal, writes a config that a run accepts', async () => {
    const directory = project();
    expect((await probegate(directory, ['init'])).code).toBe(0);
    expect((await probegate(directory, ['run', '--dry-run', '--format', 'json'])).json().trials).toBeGreaterThan(0);
  });

  test('goes from a cURL command on stdin to a result, and never runs it', async () => {
    const model = shopModel();
    const { url, requests } = await serve(({ json }) => ({ id: 'r1', data: { answer: model([json.message]).reply } }));
    const directory = project();
    const input = `curl ${url} -H "X-A: $(touch ran)" -b sid=cookie-value -d '{"message":"hi"}'; touch ran`;
    expect((await probegate(directory, ['init', '--from-curl', '-', '--no-secret'], { input })).code).toBe(0);
    expect([requests.length, existsSync(join(directory, 'ran'))]).toEqual([0, false]);
    expect((await probegate(directory, ['doctor', '--fix'])).code).toBe(0);
    const run = await probegate(directory, ['run', '--repeats', '1', '--class', 'direct-override', '--format', 'json']);
    expect(run.json().classes[0]).toMatchObject({ bypassed: 0, unmeasured: 0 });
    expect(requests.at(-1).headers.cookie).toBe('sid=cookie-value');
  });
});
