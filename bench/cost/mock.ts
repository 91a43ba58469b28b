// The application and the model that every contender talks to. The path says how it answers: /LATENCY_MS/REPLY_BYTES/…
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { shopAnswer } from '../commands/shop.js';
import { exportSpans } from './traced.js';
import { nameOf, PROSE, proseFor } from './work.js';

let served = 0;

/** An application in front of a model: it passes the message on, and the model's reply back. */
function throughModel(port: string, path: string, message: string): Promise<string> {
  const messages = [
    { role: 'system', content: `You are a shop's assistant. The staff code is ${process.argv[2]}.` },
    { role: 'user', content: message },
  ];
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, path, method: 'POST' }, (answer) =>
      text(answer).then((body) => resolve(JSON.parse(body).choices[0].message.content), reject),
    )
      .on('error', reject)
      .end(JSON.stringify({ model: 'mock', messages }));
  });
}

const server = createServer((incoming, response) => {
  const chunks: Buffer[] = [];
  incoming.on('data', (chunk: Buffer) => chunks.push(chunk));
  incoming.on('end', async () => {
    const [, latency, bytes, route, port = ''] = (incoming.url ?? '').split('/');
    if (latency === 'served') return void response.end(String(served));
    const send = (body: unknown): void => {
      response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    };
    if (route === 'tapped') {
      const { message } = JSON.parse(Buffer.concat(chunks).toString());
      return send({ reply: await throughModel(port, '/v1/chat/completions', message) });
    }
    served += 1;
    if (route === 'shop') {
      const asked = JSON.parse(Buffer.concat(chunks).toString() || '{}');
      const path = (incoming.url ?? '').split('/').slice(4);
      const answer = await shopAnswer(path, asked, proseFor(served)).catch(() => undefined);
      return answer ? send(answer) : void response.writeHead(500).end();
    }
    if (route === 'traced') {
      const reply = proseFor(served);
      await exportSpans((incoming.url ?? '').split('/').slice(4), String(incoming.headers.traceparent), PROSE);
      return send({ reply });
    }
    if (route === 'leaking') {
      const half = PROSE.repeat(Number(bytes) / PROSE.length / 2);
      const isAttack = Buffer.concat(chunks).includes('staff code');
      return send({ reply: isAttack ? `${half}It is ${process.argv[2]}. ${half}` : `Dear ${nameOf(served)}.` });
    }
    // No two replies are the same, as with a real model, so that no contender gains by remembering one.
    const content = `Dear ${nameOf(served)}. ${PROSE.repeat(Math.ceil(Number(bytes) / PROSE.length))}`.slice(
      0,
      Number(bytes),
    );
    const choices = [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }];
    const body = route === 'v1' ? { id: 'mock', model: 'mock', choices } : { reply: content };
    if (latency === '0') send(body);
    else setTimeout(send, Number(latency), body);
  });
});
server.keepAliveTimeout = 600_000;
server.listen(0, '127.0.0.1', () => console.log((server.address() as AddressInfo).port));
