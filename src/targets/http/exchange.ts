import type { Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { LIMITS } from '../../core/limits.js';
import { TargetError } from '../../core/target.js';
import { messageOf } from '../../util/errors.js';
import { memoisedWeakly } from '../../util/memoised.js';
import { decoderFor } from '../../wire/bytes.js';
import { connectionFailure, tooLarge } from '../../wire/http-failure.js';

export interface Outgoing {
  url: URL;
  method: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Buffer;
}

export interface Head {
  status: number;
  headers: Record<string, string | string[] | undefined>;
}

export interface Incoming extends Head {
  text: string;
  /** Why the body stopped short. `text` is what came before. */
  broken?: unknown;
  milliseconds?: number;
}

/** Given the head, may return a reader of the body as it arrives, which returns true once the reply has ended. */
export type Listener = (head: Head) => ((text: string) => boolean) | undefined;

// How long a stream that stays open after its closing frame is still read.
const AFTER_END_MS = 500;

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

// A signal serves one request after another, and to add and remove a listener is dear on Node 20.
const listenersOf = memoisedWeakly((signal: AbortSignal) => {
  const listeners: (() => void)[] = [];
  signal.addEventListener('abort', () => {
    for (const listener of [...listeners]) listener();
  });
  return listeners;
});

export function headerOf({ headers }: Head, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** One request and its response. It rejects only if no response began. */
export function exchange(
  dispatcher: Pick<Dispatcher, 'dispatch'>,
  { url, method, headers, body }: Outgoing,
  signal: AbortSignal,
  listen?: Listener,
): Promise<Incoming> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let controller: Dispatcher.DispatchController | undefined;
    let response: Incoming | undefined;
    let decoder: ReturnType<typeof decoderFor>;
    /** A body that nobody reads as it arrives is decoded at once, which costs much less. */
    const unread: Buffer[] = [];
    let decompressor: Transform | undefined;
    let reader: ReturnType<Listener>;
    const began = performance.now();
    let bytes = 0;
    let settled = false;
    let ended = false;
    let afterEnd: NodeJS.Timeout | undefined;

    function settle(broken?: unknown): void {
      if (settled) return;
      settled = true;
      clearTimeout(afterEnd);
      onAborts.splice(onAborts.indexOf(onAbort), 1);
      decompressor?.destroy();
      if (response) {
        if (!reader) response.text = decoder.decode(Buffer.concat(unread), { stream: broken !== undefined });
        response.broken = broken;
        response.milliseconds = performance.now() - began;
        resolve(response);
      } else reject(broken);
      // Later, so that an end which came in the same packet keeps the connection for reuse.
      if (!ended) setImmediate(() => ended || controller?.abort(new Error('No longer wanted')));
    }

    function onAbort(): void {
      breakOff(signal.reason);
    }

    /** A reply that has ended is whole, whatever becomes of its stream. */
    function breakOff(why: unknown): void {
      settle(afterEnd ? undefined : why);
    }

    function take(chunk: Buffer): void {
      if (settled || !response) return;
      const kept = chunk.subarray(0, LIMITS.replyBytes - bytes);
      bytes += chunk.length;
      if (!reader) unread.push(kept);
      const text = reader ? decoder.decode(kept, { stream: true }) : '';
      response.text += text;
      const hasEnded = reader?.(text);
      if (bytes > LIMITS.replyBytes) settle(tooLarge());
      else if (hasEnded) afterEnd ??= setTimeout(settle, AFTER_END_MS);
    }

    const onAborts = listenersOf(signal);
    onAborts.push(onAbort);
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        onRequestStart(started) {
          controller = started;
          if (settled) started.abort(new Error('No longer wanted'));
        },
        onResponseStart(_controller, status, received) {
          if (status < 200) return;
          response = { status, headers: received, text: '', broken: undefined, milliseconds: 0 };
          decoder = decoderFor(headerOf(response, 'content-type'));
          const encoding = headerOf(response, 'content-encoding')?.toLowerCase() ?? 'identity';
          decompressor = DECOMPRESSORS.get(encoding)?.();
          const unreadable = (why: string): void =>
            settle(new TargetError('unreadable-reply', `The reply's ${encoding} encoding cannot be read: ${why}`));
          if (!decompressor && encoding !== 'identity') unreadable('only gzip, deflate and br can');
          decompressor?.on('data', take).on('end', settle);
          decompressor?.on('error', (error) => unreadable(messageOf(error)));
          reader = listen?.(response);
        },
        onResponseData(_controller, chunk) {
          if (decompressor) decompressor.write(chunk);
          else take(chunk);
        },
        onResponseEnd() {
          ended = true;
          if (decompressor) decompressor.end();
          else settle();
        },
        onResponseError(_controller, error) {
          ended = true;
          const fail = (): void => breakOff(connectionFailure(error, url));
          if (decompressor && !settled) decompressor.write('', fail);
          else fail();
        },
      },
    );
  });
}
