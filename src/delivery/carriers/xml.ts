/** What XML has no way to write. */
export const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

export function escapeXml(text: string): string {
  // XML parsers turn the line endings among these into line feeds, unless they are written as references.
  return text.replace(/[<>&\r\u0085\u2028]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
