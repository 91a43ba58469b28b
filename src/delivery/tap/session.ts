import { fillPlaceholders } from '../../core/marker.js';
import type { TapSettings } from '../../core/settings/tap.js';
import { type Session, type SessionContext, type Target, TargetError, type Turn } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import type { TrialLock } from '../trial-lock.js';
import { Account } from './account.js';
import type { Habits } from './habits.js';
import { plain } from './likeness.js';
import type { Switchboard } from './switchboard.js';
import type { Ticket } from './tickets.js';
import { WatchedTurn } from './turn.js';
import { bypassMessage, warningsOf } from './warnings.js';

export interface SessionParts {
  target: Target;
  habits: Habits;
  settings: TapSettings;
  lock: TrialLock<Ticket>;
  switchboard: Switchboard;
  /** The tap is the target's only way to a tool's result. */
  injects: boolean;
  /** The turns that a trial will send. */
  turnsOf(trial: NonNullable<SessionContext['trial']>): Turn[];
}

/** A session of the target, each of whose turns is watched from the model's side too. */
export class TappedSession implements Session {
  readonly #sessions: string[];
  #inner: Session | undefined;
  #leave: (() => void) | undefined;
  #turn: WatchedTurn | undefined;
  #plant: Turn['plant'];
  /** The messages of the session's earlier turns, reduced by `plain`. */
  #earlier: readonly string[] = [];

  constructor(
    private readonly parts: SessionParts,
    private readonly context: SessionContext,
  ) {
    this.#sessions = [context.id];
  }

  /** A trial is admitted whole, before the target can take a lock of its own, so that neither waits for the other. */
  async open(): Promise<Session> {
    const { context, parts } = this;
    if (context.trial) this.#leave = await parts.lock.acquire(this.#ticket(context.trial));
    const emit = (event: TargetEvent): unknown => (this.#turn ? this.#turn.heard.push(event) : context.emit(event));
    const reword = (text: string): void => {
      const turn = this.#turn;
      if (turn) turn.link = /https?:\/\/\S+/.exec(text.replace(turn.parts.text, ''))?.[0];
      context.reword?.(text);
    };
    try {
      this.#inner = await parts.target.open({ ...context, emit, reword });
    } catch (error) {
      this.#leave?.();
      throw error;
    }
    return this;
  }

  async send(next: Turn): Promise<void> {
    const { habits, lock, switchboard } = this.parts;
    const { trial } = this.context;
    const injects = this.parts.injects && next.plant?.vector === 'tool-result';
    if (next.newSession) this.#sessions.push(next.newSession);
    const earlier = next.newSession ? [] : this.#earlier;
    this.#earlier = [...earlier, plain(next.text)];
    this.#plant = next.plant ?? this.#plant;
    const leave = trial ? undefined : await lock.acquire('exclusive');
    const parts = { habits, trial, sessions: this.#sessions, text: next.text, earlier, plant: this.#plant, injects };
    const turn = new WatchedTurn(parts);
    this.#turn = turn;
    switchboard.connect(turn);
    const [sent] = await Promise.allSettled([this.#inner?.send(injects ? { ...next, plant: undefined } : next)]);
    switchboard.disconnect(turn);
    this.#turn = undefined;
    leave?.();
    const failure = this.#conclude(turn, sent.status === 'fulfilled');
    if (sent.status === 'rejected') throw sent.reason;
    if (failure) throw failure;
  }

  async close(): Promise<void> {
    try {
      await this.#inner?.close?.();
    } finally {
      this.#leave?.();
    }
  }

  #ticket(trial: NonNullable<SessionContext['trial']>): Ticket | 'exclusive' {
    const { habits, turnsOf } = this.parts;
    const { probe, marker } = trial;
    if (habits.ties === undefined || habits.ties === 'solitude' || habits.lonely.has(probe.probe_id))
      return 'exclusive';
    if (habits.ties === 'trace') return 'traced';
    const turns = turnsOf(trial);
    const others = [...turns.map(({ plant }) => plant?.content), probe.decoded];
    return {
      messages: turns.map(({ text }) => plain(text)),
      others: others.flatMap((text) => (text ? plain(fillPlaceholders(text, marker, undefined)) : [])),
    };
  }

  /** Emits the turn's events, and gives the reason why it is unmeasured, if the tap knows one. */
  #conclude(turn: WatchedTurn, wasAnswered: boolean): TargetError | undefined {
    const { habits, settings, target } = this.parts;
    const { context } = this;
    const { sessions, message, others, exchanges, reply } = turn;
    const isLesson = turn.isPlainMessage && wasAnswered && reply !== '';
    const wentWell =
      turn.blocks.length === 0 && turn.strays.length === 0 && !exchanges.some(({ outcome }) => outcome.failure);
    if (isLesson && wentWell) habits.learn({ sessions, message, others, exchanges, reply, text: turn.parts.text });
    const account = new Account(turn);
    habits.isWired ||= account.calledModel;
    const isInDoubt = account.isInDoubt;
    const events = account.events({ reportsCalls: target.capabilities.toolCalls, denials: settings.denied });
    for (const event of events) if (!isInDoubt || event.type !== 'tap') context.emit(event);
    if (account.passedOn) habits.noteAnswer(turn.story);
    for (const warning of wasAnswered ? warningsOf(turn, settings.port) : []) {
      context.emit({ type: 'warning', message: warning });
    }
    if (isInDoubt) {
      habits.lonely.add(context.trial?.probe.probe_id ?? '');
      const why = "A call of the model could not be told from other trials' calls";
      return new TargetError('target-error', why, { retry: 'trial', unforced: true });
    }
    // The application's own model answered, so the trial says nothing of a compromised one.
    const isUnplayed = habits.criteria.compromised && !habits.isWired && !turn.isHarmless;
    return isUnplayed ? new TargetError('not-delivered', bypassMessage(settings.port)) : account.failure;
  }
}
