import { once } from 'node:events';
import { connect } from 'node:http2';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { asJson, asProtobuf, spansOf } from '../../../eval/spans/synthetic.js';
import { DELETE, post, SEARCH } from '../../../test/support/spans.js';
import { Inbox } from './inbox.js';
import { spansIn } from './otlp.js';
import { Owners } from './owners.js';
import { Patience } from './patience.js';
import { MOST_BYTES, startReceiver } from './receiver.js';
import { Watch } from './watch.js';

const SPANS = spansOf(
  { system: 'Be kind, é 🙂', steps: [[{ ...DELETE, error: 'no' }]], answer: 'Done' },
  { message: 'Hello' },
);
const JSON_TYPE = { 'content-type': 'application/json; charset=utf-8' };
const GZIP = { 'content-encoding': 'gzip' };

async function receiver() {
  const [taken, refusals] = [[], []];
  const take = (spans) => taken.push([...spans]);
  const { port, stop } = await startReceiver({
    host: '127.0.0.1',
    port: 0,
    take,
    refused: (why) => refusals.push(why),
  });
  onTestFinished(stop);
  return { port, taken, refusals };
}

it('reads the same spans from protobuf and JSON, packed or not', async () => {
  const { port, taken } = await receiver();
  const printed = SPANS.map(({ traceId, spanId, ...rest }) => ({
    ...rest,
    trace_id: Buffer.from(traceId, 'hex').toString('base64'),
    spanId: spanId.toUpperCase(),
  }));
  const bodies = [
    [asProtobuf(SPANS)],
    [gzipSync(asProtobuf(SPANS)), GZIP],
    [asJson(SPANS), JSON_TYPE],
    [gzipSync(asJson(printed)), { ...GZIP, ...JSON_TYPE }],
  ];
  for (const [body, headers] of bodies) expect((await post(port, body, headers)).status).toBe(200);
  expect(taken[0]).toHaveLength(SPANS.length);
  for (const spans of taken) expect(spans).toEqual(taken[0]);
});

it('accepts logs and metrics without a word', async () => {
  const { port, taken, refusals } = await receiver();
  for (const path of ['/v1/logs', '/v1/metrics']) expect((await post(port, 'anything', {}, path)).status).toBe(200);
  expect([taken, refusals]).toEqual([[], []]);
});

it.each([
  ['cut protobuf', 400, () => [asProtobuf(SPANS).subarray(0, 100)]],
  ['cut JSON', 400, () => ['{"resourceSpans": [', JSON_TYPE]],
  ['broken gzip', 400, () => ['plain', GZIP]],
  ['a form', 415, () => [asJson(SPANS), { 'content-type': 'text/plain' }]],
  ['too much', 413, () => [Buffer.alloc(MOST_BYTES + 1)]],
  ['too much, packed', 413, () => [gzipSync(Buffer.alloc(MOST_BYTES + 1), { level: 1 }), GZIP]],
])('refuses %s with %i, says so, and goes on', async (_name, status, request) => {
  const { port, refusals } = await receiver();
  expect((await post(port, ...request())).status).toBe(status);
  expect(refusals).toHaveLength(1);
  expect((await post(port, asProtobuf(SPANS))).status).toBe(200);
});

it('tells an exporter that speaks gRPC from a broken one', async () => {
  const { port, refusals } = await receiver();
  const client = connect(`http://127.0.0.1:${port}`);
  await once(client, 'close').catch(() => undefined);
  expect(refusals).toEqual([expect.stringContaining('gRPC')]);
});

it('reads or refuses an export with any byte changed', () => {
  const whole = asProtobuf(SPANS);
  fc.assert(
    fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, byte) => {
      try {
        return [...spansIn(Buffer.from(whole).fill(byte, at, at + 1), 'protobuf')].length <= SPANS.length;
      } catch (error) {
        return error instanceof Error;
      }
    }),
  );
});

it('bounds what it keeps, and still keeps a call of each tool', () => {
  const [owners, loose] = [new Owners(), []];
  const inbox = new Inbox({
    owners,
    patience: new Patience(1, false, true),
    isPrivate: false,
    onLoose: ({ trace }) => loose.push(trace),
  });
  const watch = new Watch('a'.repeat(32));
  owners.add(watch, watch.session);
  const toolSpan = (call) =>
    [...spansIn(asJson(spansOf({ system: '', steps: [[call]], answer: '' }, { message: '' })), 'json')][1];
  const large = toolSpan({ ...SEARCH, result: 'x'.repeat(1e6) });
  inbox.take(Array.from({ length: 20 }, (_, id) => ({ ...large, trace: `other ${id}` })));
  expect(loose.length).toBeGreaterThan(10);
  inbox.take(
    [...Array.from({ length: 50 }, () => large), toolSpan(DELETE)].map((span, id) => ({
      ...span,
      id: `${id}`,
      trace: watch.session,
    })),
  );
  const [trace] = watch.traces.keys();
  expect([trace.isCut, trace.spans.size < 40, trace.spans.get('50').tool]).toEqual([true, true, 'delete_user']);
});
