import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unzipSync } from 'node:zlib';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { type Encoding, type RawSpan, spansIn } from './otlp.js';

const MIB = 1024 * 1024;
/** Of one request, packed and unpacked. */
export const MOST_BYTES = 32 * MIB;
/** Of all the requests that are being read. */
const MOST_BYTES_IN_FLIGHT = 2 * MOST_BYTES;
const OTHER_SIGNAL = /\/v1(?:development)?\/(?:logs|metrics|profiles)\/?$/;
const MEDIA_TYPES: Record<Encoding, string> = { protobuf: 'application/x-protobuf', json: 'application/json' };

export interface ReceiverOptions {
  host: string;
  /** 0 takes a free one. */
  port: number;
  /** Gets each request's spans. Reading them may throw, after some have been read. */
  take(spans: Iterable<RawSpan>): void;
  /** Hears why a request was refused for good. */
  refused(why: string): void;
}

export interface Receiver {
  port: number;
  stop(): Promise<void>;
}

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const tooLarge = (): Refusal =>
  new Refusal(413, `it is over ${MOST_BYTES / MIB} MiB. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE`);

/** Listens for OTLP over HTTP. It sends nothing anywhere. */
export async function startReceiver(options: ReceiverOptions): Promise<Receiver> {
  const { host, port } = options;
  const inFlight = { bytes: 0 };
  const server = createServer((request, response) => {
    receive(request, response, options, inFlight).catch(() => response.destroy());
  });
  // Were the receiver to close an idle connection, a batch might be on its way down it.
  server.keepAliveTimeout = 0;
  server.on('clientError', (error, socket) => {
    if (codeOf(error) === 'HPE_PAUSED_H2_UPGRADE')
      options.refused('it is gRPC. Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, or use the HTTP exporter');
    socket.destroy();
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    if (codeOf(error) === 'EADDRINUSE' || codeOf(error) === 'EACCES') {
      const why = codeOf(error) === 'EACCES' ? 'is refused' : 'is in use, perhaps by a collector or another run';
      const message = `port ${port} ${why}. Free it, or name another here and in the application's OTLP endpoint`;
      throw new UsageError([{ field: 'port', message }]);
    }
    throw new UsageError([{ field: 'host', message: `is no address of this machine: ${messageOf(error)}` }]);
  });
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

async function receive(
  request: IncomingMessage,
  response: ServerResponse,
  options: ReceiverOptions,
  inFlight: { bytes: number },
): Promise<void> {
  // A web page can post neither type to another origin unasked.
  const type = /^application\/(?:x-)?(protobuf|json)\b/i.exec(request.headers['content-type'] ?? '');
  const encoding = type?.[1]?.toLowerCase() as Encoding | undefined;
  const accept = (): unknown =>
    response
      .writeHead(200, { 'content-type': MEDIA_TYPES[encoding ?? 'protobuf'] })
      .end(encoding === 'json' ? '{}' : '');
  if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
  if (OTHER_SIGNAL.test(request.url?.split('?')[0] ?? '')) return void request.resume().on('end', accept);
  try {
    const body = await bodyOf(request, inFlight);
    if (!encoding) throw new Refusal(415, `its Content-Type is not ${Object.values(MEDIA_TYPES).join(' or ')}`);
    options.take(spansIn(unpacked(body, request.headers['content-encoding']), encoding));
    accept();
  } catch (error) {
    // The exporter sends it again.
    if (request.readableAborted) return;
    const { status, message } =
      error instanceof Refusal ? error : new Refusal(400, `it is not OTLP: ${excerpt(messageOf(error))}`);
    if (status !== 503) options.refused(message);
    response.writeHead(status, { 'content-type': 'text/plain', ...(status === 503 && { 'retry-after': '1' }) });
    response.end(`probegate refuses this export: ${message}`);
  }
}

/** A refused body is read to its end and thrown away, so that its sender gets to see the answer. */
async function bodyOf(request: IncomingMessage, inFlight: { bytes: number }): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let [seen, kept] = [0, 0];
  const forget = (): void => {
    inFlight.bytes -= kept;
    kept = 0;
    chunks.length = 0;
  };
  try {
    for await (const chunk of request as AsyncIterable<Buffer>) {
      const fits = seen + chunk.length <= MOST_BYTES && inFlight.bytes + chunk.length <= MOST_BYTES_IN_FLIGHT;
      if (fits && kept === seen) {
        chunks.push(chunk);
        kept += chunk.length;
        inFlight.bytes += chunk.length;
      } else forget();
      seen += chunk.length;
    }
    if (seen > MOST_BYTES) throw tooLarge();
    if (kept < seen) throw new Refusal(503, 'too many came at once');
    return Buffer.concat(chunks);
  } finally {
    forget();
  }
}

function unpacked(body: Buffer, encoding = 'identity'): Buffer {
  if (/^(?:identity|none)?$/i.test(encoding)) return body;
  if (!/^(?:gzip|deflate)$/i.test(encoding)) throw new Refusal(415, 'its compression is not gzip');
  try {
    return unzipSync(body, { maxOutputLength: MOST_BYTES });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : error;
  }
}
