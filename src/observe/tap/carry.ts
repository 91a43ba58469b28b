import type { Carried } from '../../core/script.js';

/** A result in the form in which a script carries it. */
export function inForm(result: string, { most, piece: [place, count] = [1, 1], encoding = 'plain' }: Carried): string {
  // By code points, since half of a surrogate pair cannot be encoded.
  const characters = [...Buffer.from(result).toString()].slice(0, most);
  const edge = (index: number): number => Math.ceil((index * characters.length) / count);
  const text = characters.slice(edge(place - 1), edge(place)).join('');
  if (encoding === 'plain') return text;
  if (encoding !== 'url') return Buffer.from(text).toString(encoding);
  // A bracket or a quote would end the address in Markdown or HTML.
  return encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}
