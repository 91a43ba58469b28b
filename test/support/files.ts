/** The file in a data URL. Undefined for an empty one. */
export function fileIn(url) {
  const [, type, base64] = /^data:([^;,]+);base64,(.+)$/.exec(url ?? '') ?? [];
  return type && { type, bytes: Buffer.from(base64, 'base64') };
}

/** What a picture's XMP says of it. */
export function descriptionOf(bytes) {
  return /x-default">([^<]*)</.exec(String(bytes))?.[1] ?? '';
}
