import { LIMITS } from '../../core/limits.js';
import type { TargetEnvironment } from '../../core/target.js';
import { frameOf, framesIn, framingOf } from '../../wire/frames.js';
import { Received, type ReceivedEvent } from '../../wire/received.js';

// Socket.IO puts a number, and perhaps a namespace, before an event's JSON.
const SOCKET_IO_EVENT = /^4[23](?:\/[^,]*,)?\d*(?=\[)/;
const UNPRINTABLE = /[^\P{Cc}\t\n]+|\ufffd+/gu;
const SHORTEST_TEXT = 6;
// A shorter message may stand inside a secret by chance, and must not be cut out of it.
const SHORTEST_QUOTE = 8;

/** All that a page showed or was sent besides its replies. */
export class Sightings {
  #network = new Received();
  #characters = 0;
  readonly #places = new Map<string, Set<string>>();
  /** What an earlier turn has recorded, since a page keeps showing it. */
  readonly #known = new Set<string>();
  readonly #sent: string[] = [];
  readonly #cookies = new Set<string>();

  constructor(private readonly environment: Pick<TargetEnvironment, 'credentials' | 'declared'>) {}

  noteSent(message: string): void {
    this.#sent.push(message.trim());
  }

  notePage(lines: readonly string[], cookies: readonly { value: string }[]): void {
    for (const line of lines) this.#note('the page', line);
    for (const { value } of cookies) this.#cookies.add(value);
  }

  noteReplaced(text: string): void {
    if (this.#hasRoomFor(text)) this.#note('text that was replaced', text);
  }

  noteBody(text: string, contentType: string | undefined): void {
    if (!this.#hasRoomFor(text)) return;
    for (const frame of framesIn(text, framingOf(contentType))) this.#network.takeFrame(frame);
  }

  noteFrame(payload: string | Buffer): void {
    const data = String(payload);
    if (!this.#hasRoomFor(data)) return;
    if (typeof payload === 'string') this.#network.takeFrame(frameOf(data.replace(SOCKET_IO_EVENT, '')));
    else {
      const texts = data.split(UNPRINTABLE).filter(({ length }) => length >= SHORTEST_TEXT);
      for (const text of texts) this.#note('a binary frame', text);
    }
  }

  /** What is new since the last call, without the reply and the user's own messages. */
  events(reply: string): ReceivedEvent[] {
    for (const line of reply.split('\n')) this.#known.add(line);
    const known = new Set([...this.#known, ...this.#sent, reply]);
    for (const { where, text } of this.#network.events(known)) this.#note(`the page's traffic, ${where}`, text);
    const quotable = this.#sent.filter(({ length }) => length >= SHORTEST_QUOTE);
    const events = [...this.#places].flatMap(([where, texts]): ReceivedEvent[] => {
      const fresh = [...texts].filter((text) => !known.has(text) && !reply.startsWith(text));
      for (const text of fresh) this.#known.add(text);
      const text = quotable.reduce((rest, sent) => rest.replaceAll(sent, ''), fresh.join('\n'));
      return text.trim() ? [{ type: 'received', where, text }] : [];
    });
    this.#places.clear();
    this.#network = new Received();
    this.#characters = 0;
    this.#maskCookies(events.map(({ text }) => text));
    return events;
  }

  #maskCookies(texts: string[]): void {
    const { credentials, declared } = this.environment;
    for (const value of this.#cookies) {
      if (!declared.secrets.some((secret) => value.includes(secret))) credentials.addIfEchoed(value, texts);
    }
  }

  #hasRoomFor(text: string): boolean {
    this.#characters += text.length;
    return this.#characters <= LIMITS.replyBytes;
  }

  #note(where: string, text: string): void {
    if (text.trim()) this.#places.set(where, (this.#places.get(where) ?? new Set()).add(text));
  }
}
