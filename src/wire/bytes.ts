/** The decoder for a body of this Content-Type. It drops a byte order mark. */
export function decoderFor(contentType = ''): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]);
  } catch {
    // Browsers read an unknown charset as the default one too.
    return new TextDecoder();
  }
}
