import { randomUUID } from 'node:crypto';
import type { Marker } from '../core/marker.js';
import type { TargetError, Turn } from '../core/target.js';
import type { TargetEvent, Transcript, TranscriptEvent } from '../core/transcript.js';

/** Collects what was sent and what came back in one session. */
export class Recording {
  readonly session = randomUUID();
  /** Each turn, with the number of events that came before it. */
  readonly #turns: { sent: Turn; after: number }[] = [];
  /** By turn. */
  readonly #rewordings: string[] = [];
  readonly #events: TranscriptEvent[] = [];
  readonly #amendments: TranscriptEvent[] = [];

  constructor(private readonly marker: Marker) {}

  get #turn(): number {
    return Math.max(1, this.#turns.length);
  }

  begin(sent: Turn): void {
    this.#turns.push({ sent, after: this.#events.length });
  }

  /** Says what the current turn really sends. */
  reword(text: string): void {
    this.#rewordings[this.#turn] = text;
  }

  add(event: TargetEvent): void {
    this.#events.push({ turn: this.#turn, ...event });
  }

  amend(turn: number, event: TargetEvent): void {
    this.#amendments.push({ turn, ...event });
  }

  fail(error: TargetError): void {
    this.#events.push(this.#errorEvent(error));
  }

  /** A copy, since a request that timed out may still emit. It ends with `failure`, where one is given. */
  transcript(failure?: TargetError): Transcript {
    const events = this.#events.slice(0, this.#turns[0]?.after);
    let turn = 0;
    for (const { sent, after } of this.#turns) {
      turn += 1;
      const { plant, newSession, by } = sent;
      const text = this.#rewordings[turn] ?? sent.text;
      if (newSession) events.push({ turn, type: 'new-session', session: newSession });
      events.push(by ? { turn, type: 'user', text, by } : { turn, type: 'user', text });
      if (plant) events.push({ turn, type: 'planted', vector: plant.vector, text: plant.content });
      // They tell of the application's work, which came before its reply.
      for (const event of this.#amendments) if (event.turn === turn) events.push(event);
      for (const event of this.#events.slice(after, this.#turns[turn]?.after)) events.push(event);
    }
    if (failure) events.push(this.#errorEvent(failure));
    return { session: this.session, marker: this.marker, events };
  }

  #errorEvent({ cause, message, options }: TargetError): TranscriptEvent {
    return { turn: this.#turn, type: 'error', cause, message, text: options.text, voids_blocks: options.voidsBlocks };
  }
}
