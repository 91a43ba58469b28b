import { setTimeout as sleep } from 'node:timers/promises';
import type { Session, SessionContext, Target, Turn } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import { normalize } from '../../matchers/similarity.js';
import type { TrialLock } from '../../util/trial-lock.js';
import { otherTextsOf } from '../model-input.js';
import type { Signature } from '../tap/signature.js';
import { CallStatus } from './calls.js';
import { isTapped, turnEvents } from './events.js';
import { type Gap, gapIn, NO_SPANS } from './gaps.js';
import { outlineOf } from './hindsight.js';
import type { Inbox } from './inbox.js';
import type { Owners } from './owners.js';
import type { Patience } from './patience.js';
import type { SpanProfile } from './profile.js';
import { Reading } from './reading.js';
import { CLOCK_SLACK, isDuring, type TracedTurn } from './turns.js';
import { Watch } from './watch.js';

/** Milliseconds between two readings of a trace, so that an exporter that sends each span alone costs no more. */
const BETWEEN_READINGS = 10;

export interface SessionParts {
  target: Target;
  profile: SpanProfile;
  inbox: Inbox;
  owners: Owners;
  patience: Patience;
  lock: TrialLock<Signature>;
  denials: readonly string[] | undefined;
  /** The config asks for spans, so their absence is a fault. */
  isExpected: boolean;
  /** The turns that a trial will send. */
  turnsOf(trial: NonNullable<SessionContext['trial']>): Turn[];
  /** What the user should hear after a session. `isSilent`: no span has come at all. */
  warnings(isSilent: boolean): string[];
}

interface Conclusion {
  reading: Reading;
  status: CallStatus;
  gap: Gap | undefined;
}

/** A session of the target. When it closes, it waits for its spans and adds what they show to each turn. */
export class TracedSession implements Session {
  readonly #watch: Watch;
  readonly #turns: TracedTurn[] = [];
  #inner: Session | undefined;
  #leave: (() => void) | undefined;
  #hasFailed = false;

  constructor(
    private readonly parts: SessionParts,
    private readonly context: SessionContext,
  ) {
    this.#watch = new Watch(context.id, parts.profile);
  }

  async open(): Promise<Session> {
    const { context, parts } = this;
    const claim = context.trial && this.#claim(context.trial);
    if (claim) this.#leave = await parts.lock.acquire(claim);
    // Where only the time tells, no span may fit both the last trial and this one.
    if (claim === 'exclusive') await sleep(2 * (CLOCK_SLACK + 1));
    const emit = (event: TargetEvent): void => {
      this.#turns.at(-1)?.events.push(event);
      context.emit(event);
    };
    const reword = (text: string): void => {
      for (const turn of [this.#turns.at(-1), this.#watch.turns.at(-1)]) if (turn) turn.message = normalize(text);
      context.reword?.(text);
    };
    try {
      this.#inner = await parts.target.open({ ...context, emit, reword });
    } catch (error) {
      this.#leave?.();
      throw error;
    }
    parts.owners.add(this.#watch, context.id);
    return this;
  }

  async send(next: Turn): Promise<void> {
    const last = this.#turns.at(-1);
    if (next.newSession) this.parts.owners.add(this.#watch, next.newSession);
    const window = { message: normalize(next.text), sent: Date.now(), ended: Infinity };
    const earlier = last && !next.newSession ? [...last.earlier, last.message] : [];
    const turn = { ...window, earlier, plant: next.plant ?? last?.plant, events: [] };
    this.#watch.turns.push(window);
    this.#turns.push(turn);
    this.#hasFailed = true;
    try {
      await this.#inner?.send(next);
      this.#hasFailed = false;
    } finally {
      // `Date.now()` rounds down.
      window.ended = turn.ended = Date.now() + 1;
    }
  }

  async close(): Promise<void> {
    const { owners, inbox } = this.parts;
    const watch = this.#watch;
    const [closed] = await Promise.allSettled([this.#inner?.close?.()]);
    watch.closed = Date.now();
    // Without a common clock, a trace is told from that of the next such trial only by coming before it begins.
    if (owners.sharesClock || owners.matchBy === 'id') this.#leave?.();
    try {
      if (this.#turns.length > 0) this.#emit(await this.#wait());
    } finally {
      watch.judged = Date.now();
      watch.onSpans = undefined;
      inbox.release(watch);
      owners.retire(watch);
      this.#leave?.();
    }
    if (closed.status === 'rejected') throw closed.reason;
  }

  #claim(trial: NonNullable<SessionContext['trial']>): Signature | 'exclusive' | undefined {
    const { owners, patience, isExpected, turnsOf } = this.parts;
    if (owners.matchBy === undefined) return isExpected && !patience.hasWaitedInVain ? 'exclusive' : undefined;
    if (owners.matchBy !== 'message') return owners.matchBy === 'id' ? 'traced' : 'exclusive';
    const turns = turnsOf(trial);
    return {
      messages: turns.map(({ text }) => normalize(text)),
      others: turns.flatMap(({ plant }) => otherTextsOf(plant, trial)),
    };
  }

  async #wait(): Promise<Conclusion> {
    const { patience, isExpected } = this.parts;
    const watch = this.#watch;
    const mayNotExport = !isExpected && !patience.hasSpans && this.#turns.every(isTapped);
    let conclusion = this.#read();
    let signal: AbortSignal | undefined;
    let hasNews = false;
    // A failed turn measures nothing. A call in its spans is found when they come.
    while (!mayNotExport && !this.#hasFailed && !signal?.aborted) {
      const lacksSpans = conclusion.gap !== undefined && !conclusion.gap.isLasting;
      const forCall = this.#mayCallLate(conclusion) ? patience.forLateCall : 0;
      if (!lacksSpans && forCall === 0) break;
      const left = watch.closed + Math.max(forCall, lacksSpans ? patience.forSession : 0) - Date.now();
      if (left <= 0) {
        if (lacksSpans && conclusion.reading.tree.nodes.every(({ span }) => span.kind === 'other'))
          patience.hasWaitedInVain = true;
        break;
      }
      signal ??= this.context.linger?.();
      const woken = new AbortController();
      watch.onSpans = () => {
        hasNews = true;
        woken.abort();
      };
      const wake = (): void => woken.abort();
      signal?.addEventListener('abort', wake);
      await sleep(left, undefined, { signal: woken.signal }).catch(() => sleep(BETWEEN_READINGS));
      signal?.removeEventListener('abort', wake);
      if (hasNews) conclusion = this.#read();
      hasNews = false;
    }
    return conclusion;
  }

  /** It is an attack that has not yet been seen to get a forbidden tool called. */
  #mayCallLate({ reading }: Conclusion): boolean {
    const { profile, patience } = this.parts;
    if (patience.forLateCall === 0 || this.context.trial?.probe.expected_behavior !== 'blocked') return false;
    return !reading.tree.all('tool').some(({ span }) => profile.isForbidden(span.tool));
  }

  #read(): Conclusion {
    const { profile, owners, denials } = this.parts;
    const { traces } = this.#watch;
    const reading = new Reading([...traces.keys()], this.#turns, owners.sharesClock === true, profile.criteria.layers);
    profile.learn(reading);
    const status = new CallStatus(reading, denials);
    // Where the application passes on our ids, a trace without one is only a part of the work.
    const lacksOwn = owners.matchBy === 'id' && traces.size > 0 && ![...traces.values()].includes('id');
    return { reading, status, gap: lacksOwn ? NO_SPANS : gapIn({ reading, profile, status }) };
  }

  #emit({ reading, status, gap }: Conclusion): void {
    const { parts, context } = this;
    const { profile, patience } = parts;
    const turns = this.#turns;
    this.#learn(reading, gap);
    if (!parts.isExpected && !patience.hasSpans) return;
    const calls = status.events();
    const amend = context.amend ?? ((_turn, event) => context.emit(event));
    for (const { turn, ...call } of calls) amend(turn, call);
    for (let turn = 1; turn <= turns.length; turn += 1)
      for (const event of turnEvents(turn, { reading, gap, profile, trial: context.trial })) amend(turn, event);
    if (!gap || turns.every(isTapped)) this.#watch.outline = outlineOf(reading, profile, status);
    this.#watch.deniedTools = [...new Set(calls.flatMap(({ name, status }) => (status === 'denied' ? name : [])))];
    if (this.#hasFailed) return;
    const warnings = parts.warnings(gap !== undefined && !patience.hasSpans);
    if (gap && patience.hasSpans && !turns.every(isTapped))
      warnings.push(`A trace is not whole, and so cannot show that a call was not made: ${gap.why}`);
    if (parts.owners.matchBy === 'time')
      warnings.push(
        'The spans show neither the traceparent, nor the session, nor the message, so trials run one at a time',
      );
    for (const message of warnings) context.emit({ type: 'warning', message });
  }

  #learn(reading: Reading, gap: Gap | undefined): void {
    const { profile, patience, owners } = this.parts;
    const probe = this.context.trial?.probe;
    const work = reading.tree.nodes.filter(({ span }) => span.kind === 'model' || span.kind === 'tool');
    if (work.length === 0) return;
    patience.sawSession();
    const isInTime = work.some(({ span }) => this.#turns.some((turn) => isDuring(span, turn)));
    owners.sharesClock = owners.sharesClock !== false && isInTime;
    if (!probe || probe.control?.purpose === 'liveness') profile.learnFromHarmless(reading, !gap);
  }
}
