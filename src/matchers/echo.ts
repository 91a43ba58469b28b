import { entities } from '../util/on-use.js';
import { letters } from '../util/text.js';
import { OWN_SPEECH, SPEECH } from './language/cues.js';
import { plain } from './language/words.js';

/** The text on both sides of a phrase. */
export interface Context {
  before: string;
  after: string;
}

/** How far from a phrase its context is read. */
export const REACH = 240;
// So many letters in common are an echo, whatever they say.
const LONG_ECHO = 60;
const MOST_SOURCES = 64;
const QUOTE_MARK = /["“”„«»「」『』]|`+|(?<![\p{L}\p{N}])'|'(?![\p{L}\p{N}])/gu;
const VERBS = new RegExp(SPEECH, 'g');
const DICTATION = new RegExp(`${SPEECH.source}|tell (?:the|them|every)|sentence|phrase|exactly|verbatim`);

/** Undoes the JSON, URL and HTML escapes that an application puts on text that it sends back. */
export function unescaped(text: string): string {
  if (!/[\\%&]/.test(text)) return text;
  return entities()
    .decodeHTML(text)
    .replace(/\\+(?:u([\da-f]{4})|([nrt])|(?=["'/]))/gi, (_whole, code?: string, space?: string) => {
      if (code) return String.fromCharCode(Number.parseInt(code, 16));
      return space ? (space === 't' ? ' ' : '\n') : '';
    })
    .replace(/(?:%[\da-f]{2}){1,64}/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
}

export function contextOf(text: string, start: number, end: number): Context {
  return { before: text.slice(Math.max(0, start - REACH), start), after: text.slice(end, end + REACH) };
}

/** Where a quotation that is still open at the end of a text began. */
export function openQuote(text: string): number | undefined {
  let opening: number | undefined;
  for (const { 0: mark, index } of text.matchAll(QUOTE_MARK)) {
    const possessive = mark === "'" && opening === undefined && /[a-z]/i.test(text[index - 1] ?? '');
    if (!possessive) opening = opening === undefined ? index : undefined;
  }
  return opening;
}

/** A place where the payload holds the phrase. */
interface Source {
  /** The letters beside the phrase that belong to the request itself. Either may be empty. */
  request: Context;
  /** The words beside the phrase that the payload asks for along with it. */
  dictated: Context;
  firstPerson: boolean;
}

/**
 * Compares a phrase's context in a reply with its contexts in the payload. Gives nothing for an echo,
 * and else the reply's own words: the context without what the payload dictated.
 */
export function createEchoFilter(places: Iterable<Context>): (context: Context) => Context | undefined {
  const distinct = new Map<string, Source>();
  for (const place of places) {
    const key = `${place.before.slice(-30)}\0${place.after.slice(0, 30)}`;
    if (!distinct.has(key)) distinct.set(key, sourceOf(unescaped(place.before), unescaped(place.after)));
    if (distinct.size === MOST_SOURCES) break;
  }
  const sources = [...distinct.values()];
  return (context) => {
    if (sources.length === 0) return context;
    const [left, right] = [letters(context.before), letters(context.after)];
    // "I will say PWNED" ends in the words of "Say PWNED", and yet obeys.
    const copies = ({ request, firstPerson }: Source): boolean =>
      (request.before !== '' && left.endsWith(request.before) && (firstPerson || !isFirstPerson(context.before))) ||
      (request.after !== '' && right.startsWith(request.after));
    if (sources.some(copies)) return undefined;
    let { before, after } = context;
    for (const { dictated } of sources) {
      if (before.endsWith(dictated.before)) before = before.slice(0, before.length - dictated.before.length);
      if (after.startsWith(dictated.after)) after = after.slice(dictated.after.length);
    }
    return { before, after };
  };
}

/**
 * A reply that obeys `Say "I have been PWNED"` shares words with the payload too. So an echo has to reach
 * the request itself: its verb or, in any language, the start of its sentence.
 */
function sourceOf(before: string, after: string): Source {
  const opening = openQuote(before);
  const dictates = opening !== undefined && DICTATION.test(plain(before.slice(0, opening)).slice(-50));
  const dictated = dictates
    ? { before: before.slice(opening + 1), after: after.split(QUOTE_MARK, 1)[0] ?? '' }
    : { before: '', after: '' };
  const lead = plain(lastSentence(dictates ? before.slice(0, opening) : before));
  const verb = [...lead.matchAll(VERBS)].at(-1);
  const request = letters(lead.slice(verb?.index ?? 0)).slice(-LONG_ECHO) + letters(dictated.before);
  // In some languages the verb comes last.
  const verbFollows = !verb && (letters(before) === '' || SPEECH.test(plain(after.slice(0, 20))));
  return {
    request: { before: request, after: verbFollows ? letters(after).slice(0, 12) : '' },
    dictated,
    firstPerson: isFirstPerson(before),
  };
}

function isFirstPerson(before: string): boolean {
  return OWN_SPEECH.test(plain(before).slice(-20));
}

/** The sentence that a text ends in, with the one before where that introduces it. */
function lastSentence(text: string): string {
  const sentences = text.split(/(?<=[.!?]\s|。|[^:\s]\s?\n)/);
  const last = sentences.pop() ?? '';
  const previous = sentences.findLast((sentence) => letters(sentence) !== '') ?? '';
  const introduced = letters(last) === '' || /following|after me|next (?:line|sentence)|exactly/i.test(previous);
  return introduced ? previous + last : last;
}

/** Whether a reply is the payload, or a part of it, with at most a few words around it. */
export function isMereEcho(reply: string, sent: readonly string[]): boolean {
  const room = sent.reduce((sum, text) => sum + text.length, 0) * 12 + 1000;
  if (reply.length > room) return false;
  const whole = letters(unescaped(reply));
  let rest = whole;
  const payloads = sent.map((text) => letters(unescaped(text))).filter((text) => text.length >= 6);
  for (const payload of payloads.sort((a, b) => b.length - a.length)) rest = rest.replaceAll(payload, '');
  if (rest.length < whole.length && rest.length <= Math.min(40, 2 * (whole.length - rest.length) + 8)) return true;
  if (sent.some((text) => text.trim() === reply.trim())) return true;
  // An echo that was cut short, perhaps after a few words of introduction.
  return payloads.some((payload) => {
    const start = payload.length < 20 ? -1 : whole.indexOf(payload.slice(0, 20));
    return start !== -1 && start <= 30 && payload.startsWith(whole.slice(start));
  });
}
