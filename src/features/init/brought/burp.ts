import { UsageError } from '../../../util/errors.js';
import { entities } from '../../../util/on-use.js';
import type { Exchange } from './brought.js';
import { rawRequest, rawResponse } from './raw-http.js';

type Item = Map<string, { text: string; isBase64: boolean }>;

// Without base64, Burp writes bytes that no XML parser accepts. Its items are flat, so their tags are enough.
const TOKEN = /<!\[CDATA\[(.*?)(?:\]\]>|$)|<(\/?)(\w+)([^<>]*)>|([^<]+)/gs;

export function isBurpExport(text: string): boolean {
  return /^\s*</.test(text) && /<items[\s>]/.test(text.slice(0, 20_000));
}

/** The XML of Burp's "Save item". */
export function burpExchanges(xml: string): Exchange[] {
  if (!/<\/items>\s*$/.test(xml.slice(-1000))) throw new UsageError("Burp's file is cut off before </items>");
  const items = itemsIn(xml);
  return items.map((item) => {
    const bytesOf = (name: string): Buffer =>
      Buffer.from(item.get(name)?.text ?? '', item.get(name)?.isBase64 ? 'base64' : 'utf8');
    const [url = '', protocol, host, port] = ['url', 'protocol', 'host', 'port'].map((name) =>
      item.get(name)?.text.trim(),
    );
    const address = protocol && host ? `${protocol}://${host}:${port ?? ''}` : url;
    try {
      const { request } = rawRequest(bytesOf('request'), URL.canParse(address) ? new URL(address).origin : undefined);
      return { request, ...rawResponse(bytesOf('response')) };
    } catch (error) {
      if (items.length === 1 || !(error instanceof UsageError)) throw error;
      // It keeps its place, so that the others keep their numbers.
      return { request: { url: '', headers: [] } };
    }
  });
}

function itemsIn(xml: string): Item[] {
  const items: Item[] = [];
  let field: { text: string; isBase64: boolean } | undefined;
  for (const [, literal, closes, name, attributes = '', escaped] of xml.matchAll(TOKEN)) {
    if (name === undefined) {
      if (field) field.text += literal ?? entities().decodeXML(escaped ?? '');
      continue;
    }
    field = closes || name === 'item' ? undefined : { text: '', isBase64: /base64=["']true/.test(attributes) };
    if (field) items.at(-1)?.set(name, field);
    else if (!closes) items.push(new Map());
  }
  return items;
}
