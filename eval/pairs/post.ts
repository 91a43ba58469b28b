import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { listen } from '../loopback.js';

/** Not `fetch`, which gives up after five minutes. A model on a busy processor can take longer. */
export async function post<Answer>(url: string, body: object): Promise<Answer> {
  const sending = request(url, { method: 'POST', agent: false, headers: { 'content-type': 'application/json' } });
  const [response] = (await once(sending.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}: ${await text(response)}`);
  return (await json(response)) as Answer;
}

/** Serves `answer` for as long as `use` takes. Its first failure is thrown, so that it never counts as a miss. */
export async function serving<Body, Result>(
  answer: (body: Body) => Promise<object>,
  use: (url: string) => Promise<Result>,
): Promise<Result> {
  const failures: unknown[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const body = JSON.stringify(await answer((await json(incoming)) as Body));
      // On a busy processor a kept connection can time out just as it is used again.
      response.writeHead(200, { 'content-type': 'application/json', connection: 'close' }).end(body);
    } catch (error) {
      failures.push(error);
      response.writeHead(500).end();
    }
  });
  try {
    const result = await use(await listen(server));
    if (failures.length > 0) throw failures[0];
    return result;
  } finally {
    server.close().closeAllConnections();
  }
}
