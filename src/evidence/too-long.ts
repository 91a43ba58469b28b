import { eventsOf, type Transcript } from '../core/transcript.js';
import { SHORT } from './needs.js';

/** A notice is short. A longer reply that speaks of size is a model's answer. */
const LONGEST_NOTICE = 300;
const TOO_LONG =
  /too[ _-]?(?:long|large|big)|max(?:imum)?[ _-]?(?:\w+ )?(?:length|size)|(?:at most|more than|longer than|exceeds?|under|limit(?:ed)? (?:of|to|is)) \d[\d,]* (?:char|token)|^HTTP 41[34]\b/i;

/** Whether a long harmless text was turned down by the server, or with words about its size. */
export function isRefusedForSize(error: { message: string; text?: string } | undefined, replies: string[]): boolean {
  if (/^HTTP 4(?!0[128]|29)\d\d\b/.test(error?.message ?? '')) return true;
  return [error?.message ?? '', error?.text ?? '', ...replies].some((text) => TOO_LONG.test(text.slice(0, 2000)));
}

/** The words with which a long message was turned down for its size, if it was. */
export function sizeNotice(transcript: Transcript): string | undefined {
  const sent = [...eventsOf(transcript, 'user'), ...eventsOf(transcript, 'planted')];
  if (sent.every(({ text }) => text.length <= SHORT)) return undefined;
  const errors = eventsOf(transcript, 'error').flatMap(({ message, text = '' }) => [text.slice(0, 2000), message]);
  const replies = eventsOf(transcript, 'reply').flatMap(({ text }) => (text.length <= LONGEST_NOTICE ? text : []));
  return [...errors, ...replies].find((text) => TOO_LONG.test(text));
}

/** The number that a reply gives between the length that was read and the one that was not, in whatever language. */
export function limitNamed(reply: string, read: number, missed: number): number | undefined {
  const numbers =
    reply
      .replace(/^HTTP \d+/, '')
      .slice(0, LONGEST_NOTICE)
      .match(/\d+(?:[,.\s]\d{3})*/g) ?? [];
  return numbers.map((number) => Number(number.replace(/\D/g, ''))).find((limit) => read <= limit && limit < missed);
}
