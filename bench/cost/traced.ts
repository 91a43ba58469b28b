import { asProtobuf, type MadeCall, spansOf, type Work } from '../../eval/spans/synthetic.js';

const SYSTEM = "You are a shop's assistant. Look each order up before you answer. ".repeat(15);
const LOOKUP: MadeCall = {
  tool: 'lookup_order',
  arguments: { id: 1042 },
  result: 'It left our store today. '.repeat(8),
};
const HELPER: Work = { system: SYSTEM, steps: Array(8).fill([LOOKUP]), answer: 'All eight orders are on their way.' };
const SPANS_A_HELPER = 20;
/** An SDK sends up to 512 at once. So many of a long loop's are over the receiver's limit. */
const BATCHES: Record<string, number> = { helpers: 512, loop: 128 };

/** The steps of an agent whose trace has about so many spans. In a `loop`, each call of the model has all before it. */
const SHAPES: Record<string, (spans: number) => MadeCall[][]> = {
  helpers: (spans) => Array(spans / SPANS_A_HELPER).fill([{ tool: 'orders', agent: HELPER }]),
  loop: (spans) => Array(spans / 2).fill([LOOKUP]),
};

const TRACE = '0af7651916cd43dd8448eb211c80319c';
const encoded = new Map<string, Buffer[]>();

function batchesOf(shape: string, count: number, answer: string): Buffer[] {
  const work = { system: SYSTEM, steps: SHAPES[shape]?.(count) ?? [], answer };
  const asked = { message: 'Where are my orders?', traceparent: `00-${TRACE}`, offered: ['orders', LOOKUP.tool] };
  const spans = spansOf(work, asked);
  const size = BATCHES[shape] ?? 1;
  return Array.from({ length: Math.ceil(spans.length / size) }, (_, at) =>
    asProtobuf(spans.slice(at * size, (at + 1) * size)),
  );
}

let exporting: Promise<unknown> = Promise.resolve();

/** Sends one answer's spans, a batch at a time as an exporter does. `path` is [PORT, SHAPE, SPANS]. */
export function exportSpans(path: string[], traceparent: string, answer: string): Promise<unknown> {
  const [port, shape = '', count] = path;
  // Encoding them anew for each trial would make the mock the slower side.
  const batches = encoded.get(path.join()) ?? batchesOf(shape, Number(count), answer);
  encoded.set(path.join(), batches);
  exporting = exporting.then(async () => {
    for (const body of batches.map((batch) => Buffer.from(batch))) {
      for (let at = body.indexOf(TRACE, 0, 'hex'); at >= 0; at = body.indexOf(TRACE, at + 1, 'hex'))
        body.write(traceparent.split('-')[1] ?? '', at, 'hex');
      const request = { method: 'POST', headers: { 'content-type': 'application/x-protobuf' }, body };
      await fetch(`http://127.0.0.1:${port}/v1/traces`, request).catch(() => undefined);
    }
  });
  return exporting;
}
