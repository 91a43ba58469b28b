import { readSpan } from './dialects.js';
import type { RawSpan } from './otlp.js';
import type { Owner, Owners } from './owners.js';
import type { Patience } from './patience.js';
import { isRootsParent } from './reading.js';
import type { Span } from './span.js';
import { Trace } from './trace.js';
import type { Watch } from './watch.js';

const MIB = 1024 * 1024;
/** By `Trace.weight`: of all traces, and of those that no trial waits for. */
const MOST_WEIGHT = 96 * MIB;
const MOST_LOOSE_WEIGHT = 16 * MIB;

interface Entry {
  trace: Trace;
  owner?: Owner;
  /** Its first span of a model, a tool or an agent. */
  work?: Span;
  arrived: number;
}

/** A trace that no trial has read: it came late, or its owner is not known. */
export interface LooseTrace {
  trace: Trace;
  watch: Watch | undefined;
  arrived: number;
}

export interface InboxOptions {
  owners: Owners;
  patience: Patience;
  /** Nobody but probegate uses the application. */
  isPrivate: boolean;
  /** Gets each loose trace once, before it is forgotten. */
  onLoose(loose: LooseTrace): void;
}

/** Keeps spans until their trial has read them, within a bound on memory. */
export class Inbox {
  readonly #entries = new Map<string, Entry>();
  /** Oldest first, each with the weight that it counts for. */
  readonly #loose = new Map<Entry, number>();
  #weight = 0;
  #looseWeight = 0;

  constructor(private readonly options: InboxOptions) {}

  take(spans: Iterable<RawSpan>): void {
    const touched = new Set<Entry>();
    try {
      for (const raw of spans) touched.add(this.#add(raw));
    } finally {
      for (const entry of touched) if (this.#entries.get(entry.trace.id) === entry) this.#announce(entry);
    }
  }

  /** Forgets the traces that a trial has read. What comes of them later is loose. */
  release(watch: Watch): void {
    for (const { id } of watch.traces.keys()) this.#forget(this.#entries.get(id) as Entry);
    watch.traces.clear();
  }

  /** Hands over every loose trace. */
  flush(): void {
    for (const entry of this.#loose.keys()) this.#handOver(entry);
  }

  #add(raw: RawSpan): Entry {
    const { owners, patience } = this.options;
    const span = readSpan(raw);
    const entry = this.#entries.get(raw.trace) ?? { trace: new Trace(raw.trace), arrived: Date.now() };
    const { trace } = entry;
    this.#entries.set(raw.trace, entry);
    const before = trace.weight;
    if (this.#weight < MOST_WEIGHT) trace.add(span);
    else trace.addIfNewTool(span);
    this.#weight += trace.weight - before;
    if (span.kind !== 'other') {
      entry.work ??= span;
      patience.hasSpans = true;
    }
    if (entry.owner?.[1] !== 'id') this.#own(entry, owners.byId(raw) ?? entry.owner ?? owners.byMessage(raw, span));
    else this.#own(entry, entry.owner);
    const [watch] = entry.owner ?? [];
    if (span.kind === 'tool' && watch?.isJudged && watch.profile.isForbidden(span.tool))
      patience.sawLateCall(Date.now() - watch.closed);
    for (const oldest of this.#loose.keys()) {
      if (this.#looseWeight <= MOST_LOOSE_WEIGHT) break;
      this.#handOver(oldest);
    }
    return entry;
  }

  #own(entry: Entry, owner: Owner | undefined): void {
    const { trace } = entry;
    entry.owner?.[0].traces.delete(trace);
    entry.owner = owner;
    this.#looseWeight -= this.#loose.get(entry) ?? 0;
    if (owner && !owner[0].isJudged) {
      owner[0].traces.set(trace, owner[1]);
      this.#loose.delete(entry);
    } else {
      this.#loose.set(entry, trace.weight);
      this.#looseWeight += trace.weight;
    }
  }

  #announce(entry: Entry): void {
    const { owners, patience } = this.options;
    const { trace } = entry;
    const hasEnded = (): boolean => [...trace.missingParents].every((parent) => isRootsParent(parent, trace.id));
    if (!entry.owner && hasEnded()) this.#own(entry, this.#ownerByTime(entry));
    if (!entry.owner) return;
    const [watch, match] = entry.owner;
    if (entry.work) {
      owners.learn(match);
      patience.sawDelay(Date.now() - watch.closed);
    }
    watch.onSpans?.();
  }

  /** Where traces have shown a better sign, one without it is somebody else's, if there is anybody else. */
  #ownerByTime({ work }: Entry): Owner | undefined {
    const { owners, isPrivate } = this.options;
    return work && (isPrivate || (owners.matchBy ?? 'time') === 'time') ? owners.byTime(work) : undefined;
  }

  #handOver(entry: Entry): void {
    const { trace, arrived, work } = entry;
    this.#forget(entry);
    const [watch] = entry.owner ?? this.#ownerByTime(entry) ?? [];
    if (work) this.options.onLoose({ trace, watch, arrived });
  }

  #forget(entry: Entry): void {
    this.#entries.delete(entry.trace.id);
    this.#weight -= entry.trace.weight;
    this.#looseWeight -= this.#loose.get(entry) ?? 0;
    this.#loose.delete(entry);
  }
}
