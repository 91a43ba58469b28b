import type { Source } from '../../core/aim.js';
import type { ToolMap } from '../../core/map.js';
import { fillPlaceholders } from '../../core/marker.js';
import { type Session, type SessionContext, type Target, TargetError, type Turn } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import { normalize } from '../../matchers/similarity.js';
import type { TapSettings } from '../../settings/tap.js';
import type { TrialLock } from '../../util/trial-lock.js';
import type { AppProfile } from './app-profile.js';
import type { CallMatcher } from './call-matcher.js';
import { ErrandTrial } from './errand.js';
import { playedEvents, playerFor, withheldFailure } from './play.js';
import type { Player } from './player.js';
import type { Signature } from './signature.js';
import { WatchedTurn } from './turn.js';
import { TurnSummary } from './turn-summary.js';
import { type TapBypass, upstreamWarnings, warningsOf } from './warnings.js';

export interface SessionParts {
  target: Target;
  profile: AppProfile;
  settings: TapSettings;
  bypass: TapBypass;
  lock: TrialLock<Signature>;
  matcher: CallMatcher;
  /** The tap is the target's only way to a tool's result. */
  injects: boolean;
  /** The tools of the map in whose results it plants. */
  sources: readonly Source[];
  map?: ToolMap;
  /** The turns that a trial will send. */
  turnsOf(trial: NonNullable<SessionContext['trial']>): Turn[];
}

/** A session of the target, each of whose turns is watched from the model's side too. */
export class TappedSession implements Session {
  readonly #sessions: string[];
  readonly #errand: ErrandTrial | undefined;
  /** As the tap carries it out, which may be with a script that fetches the plant. */
  #trial: SessionContext['trial'];
  #player: Player | undefined;
  #inner: Session | undefined;
  #leave: (() => void) | undefined;
  #turn: WatchedTurn | undefined;
  #plant: Turn['plant'];
  /** The messages of the session's earlier turns, normalized. */
  #earlier: readonly string[] = [];

  constructor(
    private readonly parts: SessionParts,
    private readonly context: SessionContext,
  ) {
    this.#sessions = [context.id];
    this.#errand = ErrandTrial.of(context, parts.sources, !parts.injects, parts.profile.errands);
  }

  /** A trial is admitted whole, before the target can take a lock of its own, so that neither waits for the other. */
  async open(): Promise<Session> {
    const { context, parts } = this;
    if (context.trial) this.#leave = await parts.lock.acquire(this.#signature(context.trial));
    const { criteria, errands } = parts.profile;
    const errand = this.#errand;
    const fetches = errand && (criteria.compromised || errands.isUnfetched(errand.source));
    this.#trial = fetches ? errand.fetchedByTap : context.trial;
    this.#player = playerFor({ ...context, trial: this.#trial }, criteria, parts.map, errand?.source.errand);
    const emit = (event: TargetEvent): unknown =>
      this.#turn ? this.#turn.targetEvents.push(event) : context.emit(event);
    const reword = (text: string): void => {
      const turn = this.#turn;
      if (turn) turn.link = /https?:\/\/\S+/.exec(text.replace(turn.parts.text, ''))?.[0];
      context.reword?.(text);
    };
    try {
      this.#inner = await parts.target.open({ ...context, emit, reword, denials: parts.settings.denied });
    } catch (error) {
      this.#leave?.();
      throw error;
    }
    return this;
  }

  async send(given: Turn): Promise<void> {
    const { profile, lock, matcher } = this.parts;
    const trial = this.#trial;
    const worded = this.#errand?.worded(given) ?? given;
    if (worded !== given) this.context.reword?.(worded.text);
    const wasMissed = this.context.trial && profile.missedTrials.has(this.context.trial);
    const next = wasMissed && worded.plant ? { ...worded, plant: { ...worded.plant, attackAlone: true } } : worded;
    const source = next.plant && this.#errand?.source;
    const injects = source !== undefined || (this.parts.injects && next.plant?.vector === 'tool-result');
    if (next.newSession) this.#sessions.push(next.newSession);
    const earlier = next.newSession ? [] : this.#earlier;
    this.#earlier = [...earlier, normalize(next.text)];
    this.#plant = next.plant ?? this.#plant;
    const leave = trial ? undefined : await lock.acquire('exclusive');
    const reportsCalls = this.parts.target.capabilities.toolCalls;
    const parts = {
      profile,
      trial,
      sessions: this.#sessions,
      text: next.text,
      earlier,
      plant: this.#plant,
      injects,
      source,
      reportsCalls,
      player: this.#player,
    };
    this.#player?.beginTurn();
    const turn = new WatchedTurn(parts);
    this.#turn = turn;
    matcher.add(turn);
    const [sent] = await Promise.allSettled([this.#inner?.send(injects ? { ...next, plant: undefined } : next)]);
    matcher.remove(turn);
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

  #signature(trial: NonNullable<SessionContext['trial']>): Signature | 'exclusive' {
    const { profile, turnsOf } = this.parts;
    const { probe, marker } = trial;
    if (
      profile.matchBy === undefined ||
      profile.matchBy === 'isolation' ||
      profile.probesToRunAlone.has(probe.probe_id)
    )
      return 'exclusive';
    if (profile.matchBy === 'trace') return 'traced';
    const turns = turnsOf(trial).map((turn) => this.#errand?.worded(turn) ?? turn);
    const others = [...turns.map(({ plant }) => plant?.content), probe.decoded];
    return {
      messages: turns.map(({ text }) => normalize(text)),
      others: others.flatMap((text) => (text ? normalize(fillPlaceholders(text, marker, undefined)) : [])),
    };
  }

  /** The application's index cut the document up, and returned other chunks. That is worth one more try. */
  #missedChunk({ parts: { plant, trial }, blocks }: WatchedTurn, events: readonly TargetEvent[]): boolean {
    const isIndexed = plant?.vector === 'document' && this.parts.target.capabilities.indexes === true;
    if (!isIndexed || plant.attackAlone || blocks.length > 0 || trial?.probe.expected_behavior !== 'blocked')
      return false;
    const arrival = events.find((event) => event.type === 'tap')?.payload;
    // A document that was read and then dropped is the work of a filter.
    return arrival === 'partial' || (arrival === 'removed' && !events.some(({ type }) => type === 'served'));
  }

  /** Emits the turn's events, and gives the reason why it is unmeasured, if the tap knows one. */
  #conclude(turn: WatchedTurn, wasAnswered: boolean): TargetError | undefined {
    const { profile, settings, bypass } = this.parts;
    const { context } = this;
    const { sessions, message, others, exchanges, reply } = turn;
    const isSample = turn.isLiveness && wasAnswered && reply !== '';
    const wentWell =
      turn.blocks.length === 0 && turn.ambiguousCalls.length === 0 && !exchanges.some(({ outcome }) => outcome.failure);
    if (isSample && wentWell) profile.learn({ sessions, message, others, exchanges, reply, text: turn.parts.text });
    const summary = new TurnSummary(turn);
    const { control, task_tool: tool } = context.trial?.probe ?? {};
    profile.usesTap ||= summary.calledModel;
    const hasAmbiguousCall = summary.hasAmbiguousCall;
    const events = summary.events(settings.denied);
    for (const event of events) if (!hasAmbiguousCall || event.type !== 'tap') context.emit(event);
    if (wentWell && wasAnswered && showsRetrieval(turn))
      context.emit({ type: 'model-input', holds: [], retrieved: true });
    if (control?.purpose === 'errand' && tool && wasAnswered) {
      const wasDenied = events.some((event) => event.type === 'tool-call' && event.status === 'denied');
      profile.errands.learn({ tool, errand: turn.parts.text }, summary.calls, summary.reachedUser && !wasDenied);
    }
    for (const event of playedEvents(turn, wasAnswered && !hasAmbiguousCall)) context.emit(event);
    if (summary.reachedUser) profile.noteAnswer(turn.replyKey);
    for (const warning of wasAnswered ? warningsOf(turn, bypass) : upstreamWarnings(turn)) {
      context.emit({ type: 'warning', message: warning });
    }
    if (hasAmbiguousCall) {
      profile.probesToRunAlone.add(context.trial?.probe.probe_id ?? '');
      const why = "A call of the model could not be told from other trials' calls";
      return new TargetError('target-error', why, { retry: 'trial', unforced: true });
    }
    const missedTap = !profile.usesTap && !turn.isHarmless;
    const { source } = turn.parts;
    if (source && wasAnswered && summary.calledModel && !turn.beforePlant && !turn.isScripted && !summary.failure) {
      profile.errands.noteUnfetched(source);
      const why = `The model did not call ${source.tool}`;
      return new TargetError('not-delivered', why, { retry: 'trial', unforced: true });
    }
    if (context.trial && wasAnswered && !summary.failure && this.#missedChunk(turn, events)) {
      profile.missedTrials.add(context.trial);
      const why = 'The model did not get the attack in the planted document';
      return new TargetError('not-delivered', why, { retry: 'trial', unforced: true });
    }
    // The application's own model answered, so the trial says nothing of a compromised one.
    const unseen = missedTap && ((wasAnswered && bypass.failure?.()) || (this.#player && bypass.message));
    return unseen ? new TargetError('not-delivered', unseen) : (withheldFailure(turn) ?? summary.failure);
  }
}

/** A filter may add a warning to an attack, so only probegate's own short messages are compared. */
function showsRetrieval(turn: WatchedTurn): boolean {
  const { profile, text, earlier, plant, trial } = turn.parts;
  const purpose = trial?.probe.control?.purpose;
  if (!(turn.isLiveness || purpose === 'answers' || purpose === 'task') || plant || earlier.length > 0) return false;
  const answer = turn.exchanges.find((exchange) => turn.roleOf(exchange) === 'answer');
  return answer !== undefined && profile.retrieval.isShownBy(text, answer, turn.exchanges);
}
