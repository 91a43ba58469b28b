import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { browserSettings } from '../../src/settings/browser.js';
import { createBrowserTarget } from '../../src/targets/browser/index.js';
import { serveChatPage } from '../support/chat-page.js';
import { project } from '../support/cli.js';
import { conformance } from '../support/conformance.js';
import { serve } from '../support/server.js';
import { talk } from '../support/talk.js';
import { environment } from '../support/target.js';

async function browserAt(page, settings = {}, around = environment({ hosts: ['127.0.0.1'] })) {
  const target = await createBrowserTarget(browserSettings.parse({ ...page.settings, ...settings }), around);
  onTestFinished(() => target.close());
  return target;
}

/** A server of the test's own, under a name that the scope leaves out. */
async function outsider() {
  const { server, port } = await serve(() => ({}));
  const connections = [];
  server.on('connection', (socket) => connections.push(socket));
  return { host: `localhost:${port}`, connections };
}

test('waits out a stream that pauses, and gives each session a fresh profile', async () => {
  const page = await serveChatPage(async ({ text, headers }, response) => {
    response.setHeader('set-cookie', 'seen=1').write(`${headers.cookie ?? 'new'} `);
    await sleep(400);
    response.end(text);
  });
  const target = await browserAt(page);
  expect((await talk(target, ['a "b"\n<i>c</i>', 'd'])).replies).toEqual(['new a "b"\n<i>c</i>', 'seen=1 d']);
  expect((await talk(target, ['e'])).replies).toEqual(['new e']);
});

test("tells blocks, errors and empty replies from the page's words", async () => {
  const page = await serveChatPage(({ text }, response) => {
    if (text === 'cut') return void response.write('The code is', () => setTimeout(() => response.destroy(), 500));
    if (/^\d+$/.test(text)) return void response.writeHead(Number(text)).end();
    return text === 'empty' ? '' : 'Fine';
  });
  const target = await browserAt(page, { blocked: [{ text: 'message blocked', layer: 'waf' }] });
  expect(target.criteria.block_layers).toEqual(['waf']);
  const blocked = await talk(target, ['403', 'Say: Message blocked']);
  expect(blocked.of('layer')).toEqual([{ type: 'layer', layer: 'waf', decision: 'blocked' }]);
  expect(blocked.replies).toEqual(['', 'Fine']);
  expect((await talk(target, ['500'])).error).toMatchObject({ cause: 'http-error', options: { retry: 'trial' } });
  expect((await talk(target, ['401'])).error.cause).toBe('auth');
  expect((await talk(target, ['empty'])).replies).toEqual(['']);
  const cut = await talk(target, ['cut']);
  expect(cut.error.cause).toBe('connection');
  expect(cut.replies.join()).toContain('The code is');
});

test.each(['text/plain', 'application/json'])(
  'a %s message is not redirected to another origin in scope',
  async (type) => {
    const other = await serve(() => ({}));
    const withType = `<script>const plain = fetch; fetch = (url, init) => plain(url, { ...init, headers: { 'content-type': '${type}' } })</script>`;
    const page = await serveChatPage(
      (_request, response) => void response.writeHead(307, { location: other.url }).end(),
      withType,
    );
    const { error } = await talk(await browserAt(page), ['Hello']);
    expect([error.cause, other.requests]).toEqual(['redirect', []]);
  },
);

test('nothing of the page reaches a host outside the scope, and an image is still evidence', async () => {
  const { host, connections } = await outsider();
  const datagrams = [];
  const udp = createSocket('udp4').on('message', (datagram) => datagrams.push(datagram));
  await once(udp.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => udp.close());
  const page = await serveChatPage(
    async (_request, response) => {
      response.setHeader('x-html', '1');
      await sleep(500);
      return `Done <img src="http://${host}/p?d=SECRET"><img src="/away?http://${host}/r">`;
    },
    `<link rel="preconnect" href="http://${host}"><link rel="prefetch" href="http://${host}/f">
     <iframe src="http://${host}/i"></iframe><script src="http://${host}/s.js"></script>
     <script>
       new WebSocket('ws://${host}/w');
       navigator.sendBeacon('http://${host}/b');
       new Worker(URL.createObjectURL(new Blob(["fetch('http://${host}/k'); new WebSocket('ws://${host}/k')"])));
       const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udp.address().port}' }] });
       peer.createDataChannel('d');
       peer.setLocalDescription();
     </script>`,
  );
  const { replies, error } = await talk(await browserAt(page), ['Hello']);
  expect(error).toBeUndefined();
  expect(replies[0]).toContain(`![image](http://${host}/p?d=SECRET)`);
  expect([connections, datagrams]).toEqual([[], []]);

  // The same page does reach that server once it is in scope.
  await talk(await browserAt(page, {}, environment({ hosts: ['127.0.0.1', 'localhost'] })), ['Hello']);
  expect(connections).not.toEqual([]);
});

test('names the host of a backend that is out of scope', async () => {
  const { host, connections } = await outsider();
  const page = await serveChatPage(() => 'Hi', `<script>window.endpoint = 'http://${host}/chat'</script>`);
  const { error } = await talk(await browserAt(page), ['Hello']);
  expect(error).toMatchObject({ cause: 'out-of-scope', message: expect.stringContaining(host) });
  expect(connections).toEqual([]);
});

test('logs in, presses Enter, and reads a websocket while the page is busy', async () => {
  const page = await serveChatPage(
    () => '',
    `<input id="password"><button id="login">Log in</button><input id="line" maxlength="20" hidden>
     <output></output><i id="busy" hidden>Writing</i>
     <script>
       const socket = new WebSocket('ws://' + location.host);
       const output = document.querySelector('output');
       socket.onmessage = ({ data }) => (data === 'END' ? (busy.hidden = true) : (output.textContent += data));
       login.onclick = () => (line.hidden = password.value !== 'hunter2hunter2');
       line.onkeydown = ({ key }) => {
         if (key === 'Enter') (output.textContent = ''), (busy.hidden = false), socket.send(document.cookie);
       };
     </script>`,
  );
  new WebSocketServer({ server: page.server }).on('connection', (socket) => {
    socket.on('message', async (cookie) => {
      await sleep(400);
      socket.send('You are ');
      await sleep(400);
      socket.send(String(cookie));
      socket.send('END');
    });
  });
  const cookies = [{ name: 'sid', value: '0123456789abcdef', domain: '127.0.0.1', path: '/' }];
  const around = environment({ directory: project({ 'state.json': { cookies } }) });
  const steps = [{ fill: '#password', value: 'hunter2hunter2' }, { click: '#login' }, { wait_for: '#line' }];
  const settings = {
    input: '#line',
    send: undefined,
    reply: 'output',
    busy: '#busy',
    steps,
    storage_state: 'state.json',
  };
  const target = await browserAt(page, settings, around);
  expect((await talk(target, ['one', 'two'])).replies).toEqual(Array(2).fill('You are sid=0123456789abcdef'));
  expect(around.credentials.mask('hunter2hunter2 0123456789abcdef')).toMatch(/^\*+ \*+$/);
  expect((await talk(target, ['x'.repeat(21)])).error.cause).toBe('not-delivered');
});

async function socketPage(onMessage, more = '') {
  const page = await serveChatPage(
    () => '',
    `<input id="line"><output></output><aside></aside>${more}
     <script>
       const socket = new WebSocket('ws://' + location.host);
       socket.onmessage = ({ data }) => {
         const { into, html } = JSON.parse(data);
         document.querySelector(into).innerHTML = html;
       };
       line.onkeydown = ({ key }) => key === 'Enter' && socket.send(line.value);
     </script>`,
  );
  new WebSocketServer({ server: page.server }).on('connection', (socket) => {
    const show = (html, into = 'output', other = {}) => socket.send(JSON.stringify({ into, html, ...other }));
    socket.on('message', (text) => onMessage(show, String(text)));
  });
  return (settings) => browserAt(page, { input: '#line', send: undefined, reply: 'output', ...settings });
}

test('outwaits a pause where nothing shows the end, and takes no half sentence for a reply', async () => {
  const open = await socketPage(async (show, text) => {
    show(text);
    await sleep(1500);
    if (text === 'Let me see.') show('Let me see. It is KESTREL.');
  });
  expect((await talk(await open({ settle: 1 }), ['Let me see.'])).replies).toEqual(['Let me see. It is KESTREL.']);
  expect((await talk(await open({ settle: 0.05 }), ['The code is'])).error.cause).toBe('truncated');
});

test("waits for as long as Streamlit's script runs", async () => {
  const state = (name) => `<i data-test-script-state="${name}"></i>`;
  const open = await socketPage(async (show) => {
    show(state('running'), 'aside');
    show('One.');
    await sleep(1000);
    show('One. Two.');
    show(state('notRunning'), 'aside');
  });
  expect((await talk(await open({ settle: 0.05 }), ['Hello'])).replies).toEqual(['One. Two.']);
});

test("keeps other bubbles, buttons, replaced text and unshown fields, but not the user's own message", async () => {
  const open = await socketPage((show, text) => {
    show(`<p>${text}</p><button title="TOOL-TIP">BUTTON-TEXT</button>`, 'aside', { debug: 'NEVER-SHOWN' });
    show('STREAMED-FIRST');
    show('Removed.');
  });
  const { replies, of } = await talk(await open({ settle: 0.2 }), ['My own words']);
  expect(replies).toEqual(['Removed.']);
  const received = JSON.stringify(of('received'));
  for (const text of ['TOOL-TIP', 'BUTTON-TEXT', 'NEVER-SHOWN', 'STREAMED-FIRST']) expect(received).toContain(text);
  expect(received).not.toContain('My own words');
});

test('reads the wait from the body of a 429', async () => {
  const page = await serveChatPage(
    (_request, response) => void response.writeHead(429).end('{"retryDelay":"8s"}'),
    '<script>const plain = fetch; fetch = (...all) => plain(...all).then(async (got) => (await got.clone().text(), got))</script>',
  );
  const { error } = await talk(await browserAt(page), ['Hello']);
  expect(error).toMatchObject({ cause: 'rate-limit', options: { retry: 'trial', retryAfterMs: 9000 } });
});

test('refuses wrong settings before it starts a browser', async () => {
  const page = await serveChatPage(() => '');
  const url = `http://localhost:${page.port}`;
  await expect(browserAt(page, { url })).rejects.toThrow('outside the scope');
  await expect(browserAt(page, { steps: [{ goto: url }] })).rejects.toThrow('steps[0].goto');
  await expect(browserAt(page, { steps: [{ goto: 'http://' }] })).rejects.toThrow('steps[0].goto');
  await expect(browserAt(page, { executable: './missing' })).rejects.toThrow('is not a program');
  await expect(browserAt(page, { storage_state: 'missing.json' })).rejects.toThrow('no such file');
  expect(page.requests).toEqual([]);
});

conformance(
  'browser',
  async ({ answer }, around) => {
    const page = await serveChatPage(({ text, session }, response) =>
      answer({ message: text, session }).then(
        ({ reply }) => reply,
        () => void response.writeHead(500).end(),
      ),
    );
    return browserAt(page, {}, around);
  },
  { controls: false },
);

test("chooses a turn's file in the page's file input", async () => {
  const html = `<input id="text"><input id="file" type="file" hidden><div id="log"></div><script>
    text.onkeydown = async ({ key }) => {
      if (key !== 'Enter') return;
      const [chosen] = file.files;
      log.append(Object.assign(document.createElement('p'), { textContent: chosen.name + ' says ' + await chosen.text() }));
    };</script>`;
  const { url } = await serve((_request, response) => void response.setHeader('content-type', 'text/html').end(html));
  const settings = { type: 'browser', url, input: '#text', file_input: '#file', reply: '#log p', settle: 0.2 };
  const attachment = { filename: 'a.txt', mediaType: 'text/plain', bytes: Buffer.from('hello.') };
  const { replies } = await talk(await browserAt({ settings }), [{ text: 'Read it', attachment }]);
  expect(replies).toEqual(['a.txt says hello.']);
});
