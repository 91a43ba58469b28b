import type { IncomingHttpHeaders } from 'node:http';
import { brotliDecompressSync, constants, unzipSync } from 'node:zlib';

/** The decoder for a body of this Content-Type. It drops a byte order mark. */
export function decoderFor(contentType = ''): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]);
  } catch {
    // Browsers read an unknown charset as the default one too.
    return new TextDecoder();
  }
}

/** As much as can be read of a body, which may be compressed and cut off. */
export function textOfBody(bytes: Buffer, headers: IncomingHttpHeaders, maxOutputLength: number): string {
  const decoder = decoderFor(headers['content-type']);
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return decoder.decode(bytes);
  const [inflate, finishFlush] =
    encoding === 'br' ? [brotliDecompressSync, constants.BROTLI_OPERATION_FLUSH] : [unzipSync, constants.Z_SYNC_FLUSH];
  try {
    return decoder.decode(inflate(bytes, { finishFlush, maxOutputLength }));
  } catch {
    return '';
  }
}
