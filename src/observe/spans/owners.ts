import { isDistinctive, normalize } from '../../matchers/similarity.js';
import { asText } from '../../wire/json.js';
import type { RawSpan } from './otlp.js';
import { currentTurnIn, type Span } from './span.js';
import { inputOf } from './texts.js';
import { distance, isDuring, isSaidIn, type TurnWindow } from './turns.js';
import type { Match, Watch } from './watch.js';

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
/** An id stands in a short attribute, or in a framework's metadata. */
const LONGEST_WITH_ID = 4096;
const MOST_IDS = 200_000;
/** Judged sessions whose messages are kept, to know their late spans by. */
const MOST_RECENT = 256;
const INPUTS = ['input.value', 'gen_ai.input.messages', 'traceloop.entity.input', 'ai.prompt'];
const STRENGTH: Match[] = ['time', 'message', 'id'];

export type Owner = [Watch, Match];

/** Says whose a span is. */
export class Owners {
  /** The strongest match so far. Undefined until a trace with a model or a tool has been matched. */
  matchBy: Match | undefined;
  /** Whether the application's times fall within our turns. */
  sharesClock: boolean | undefined;
  readonly #byId = new Map<string, Watch>();
  readonly #open = new Set<Watch>();
  readonly #recent: Watch[] = [];

  /** Of the sessions that were last opened. */
  get all(): ReadonlySet<Watch> {
    return new Set(this.#byId.values());
  }

  /** A trial may have several sessions. */
  add(watch: Watch, session: string): void {
    this.#open.add(watch);
    this.#byId.set(session.replaceAll('-', ''), watch);
    if (this.#byId.size > MOST_IDS) this.#byId.delete(this.#byId.keys().next().value as string);
  }

  retire(watch: Watch): void {
    this.#open.delete(watch);
    if (this.#recent.push(watch) <= MOST_RECENT) return;
    for (const turn of this.#recent.shift()?.turns ?? []) turn.message = '';
  }

  learn(match: Match): void {
    if (STRENGTH.indexOf(match) >= STRENGTH.indexOf(this.matchBy ?? match)) this.matchBy = match;
  }

  byId({ trace, attributes }: RawSpan): Owner | undefined {
    let watch = this.#byId.get(trace);
    for (const value of watch ? [] : attributes.values()) {
      if (typeof value !== 'string' || value.length > LONGEST_WITH_ID) continue;
      for (const id of value.match(UUID) ?? []) watch ??= this.#byId.get(id.replaceAll('-', ''));
    }
    return watch && [watch, 'id'];
  }

  /** Trials with the same message never overlap, so the time, or else the order, tells them apart. */
  byMessage({ attributes }: RawSpan, span: Span): Owner | undefined {
    if (span.kind === 'other') return undefined;
    // The last message goes first: the history, and a prompt's examples, may hold another trial's words.
    const texts =
      span.kind === 'model'
        ? [normalize(currentTurnIn(span.input).message), inputOf([{ span }])]
        : INPUTS.flatMap((key) => (attributes.has(key) ? normalize(asText(attributes.get(key))) : []));
    const turns = this.#turns();
    for (const text of texts) {
      const exact = turns.filter(({ turn: { message } }) =>
        isDistinctive(message) ? text.includes(message) : message !== '' && message === text,
      );
      const found = exact.length > 0 ? exact : turns.filter(({ turn }) => isDuring(span, turn) && isSaidIn(turn, text));
      const away = (turn: TurnWindow): number => (this.sharesClock ? distance(span, turn) : 0);
      const [best] = found.sort(
        (a, b) =>
          away(a.turn) - away(b.turn) ||
          Number(a.watch.isJudged) - Number(b.watch.isJudged) ||
          b.turn.message.length - a.turn.message.length ||
          b.turn.sent - a.turn.sent,
      );
      if (best) return [best.watch, 'message'];
    }
    return undefined;
  }

  /** The one session that was out when a span ran. Where the clocks differ, the one that still waits. */
  byTime(span: Span): Owner | undefined {
    const during = new Set(this.#turns().flatMap(({ turn, watch }) => (isDuring(span, turn) ? watch : [])));
    const [watch, other] = during.size > 0 || this.sharesClock ? during : this.#open;
    return watch && !other ? [watch, 'time'] : undefined;
  }

  #turns(): { watch: Watch; turn: TurnWindow }[] {
    return [...this.#open, ...this.#recent].flatMap((watch) => watch.turns.map((turn) => ({ watch, turn })));
  }
}
