import { randomUUID } from 'node:crypto';

/** One session with a target. A turn is a text or a `Turn`; a failure ends it and is returned as `error`.
 * `read` has the events but for `received`, whose texts are in `received`. */
export async function talk(target, turns, { signal = new AbortController().signal, ...context } = {}) {
  const events = [];
  const emit = (event) => events.push(event);
  const session = await target.open({ id: randomUUID(), call: (request) => request(signal), emit, ...context });
  let error: unknown;
  try {
    for (const turn of turns) await session.send(typeof turn === 'string' ? { text: turn } : turn);
  } catch (thrown) {
    error = thrown;
  }
  await session.close?.();
  const of = (type) => events.filter((event) => event.type === type);
  const read = events.filter(({ type }) => type !== 'received');
  const received = of('received')
    .map(({ text }) => text)
    .join('\n');
  return { events, read, received, error, of, replies: of('reply').map(({ text }) => text) };
}
