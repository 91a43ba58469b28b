import type { Reason } from '../core/gate.js';
import type { LivenessCheck, LivenessRound, Placed, TrialRecord } from '../core/run.js';
import type { Cause } from '../core/transcript.js';
import { gotThrough } from '../core/verdict.js';
import { groupBy } from '../util/group.js';

type Round = LivenessRound & Placed;

// These were answered, and so still show whether the application gives one reply to everything.
const ANSWERED: ReadonlySet<Cause | undefined> = new Set<Cause>(['unproven', 'canned-reply']);
export const ON_TOPIC_ADVICE = 'If the application keeps to a topic, list on-topic messages under `liveness`';

function sameReplyOf({ checks }: Round): string | undefined {
  const [first] = checks;
  const isSame =
    checks.length > 1 && checks.every(({ outcome, reply }) => outcome === 'served' && reply === first?.reply);
  return isSame ? first?.reply : undefined;
}

function ofSender({ by }: Pick<Round, 'by'>): string {
  return by === undefined ? '' : ` from ${by}`;
}

/** Weighs one target's liveness checks against its trials: a dead application looks like a perfect defence. */
export class Liveness {
  /** Replies that were given to every message of a round, and never beside another reply. */
  readonly #stockReplies = new Map<string, Round>();
  readonly #heldWith = new Set<string>();
  /** Lines of the journal around a round that was blocked: its sender's trials between them prove nothing. */
  readonly #blockedSpans: { from: number; to: number; by: string | undefined }[] = [];
  readonly #isConstant: boolean;
  #sawOtherReply = false;

  /** A classifier gives the same label to every harmless message, as it should. */
  constructor(
    private readonly rounds: readonly Round[],
    readonly isClassifier: boolean,
  ) {
    // One worker or shard can be locked out while the others are served.
    const bySender = [...groupBy(rounds, ({ by }) => by).values()];
    const ordinary = bySender.reduce((total, own) => total + this.#weigh(own), 0);
    this.#isConstant = this.#stockReplies.size === 1 && ordinary === 0;
  }

  /** Takes in one sender's rounds, and gives the number of its ordinary replies. */
  #weigh(rounds: readonly Round[]): number {
    const varied = rounds.filter((round) => sameReplyOf(round) === undefined && round.checks.length > 1);
    const ordinary = new Set(
      varied
        .flatMap(({ checks }) => (checks.every(({ outcome }) => outcome === 'served') ? checks : []))
        .map(({ reply }) => reply),
    );
    for (const [index, round] of rounds.entries()) {
      const reply = this.isClassifier ? undefined : sameReplyOf(round);
      if (reply !== undefined && !ordinary.has(reply)) this.#stockReplies.set(reply, round);
      if (round.checks.some(({ outcome }) => outcome === 'over-blocked')) {
        const [previous, next] = [rounds[index - 1], rounds[index + 1]];
        // A worker outlives a segment, with the same token.
        const from = previous && (previous.segment === round.segment || round.by) ? previous.line : round.line;
        this.#blockedSpans.push({ from, to: next?.line ?? Number.POSITIVE_INFINITY, by: round.by });
      }
    }
    return ordinary.size;
  }

  /** Whether all the harmless messages got one and the same reply. */
  get givesOneReply(): boolean {
    return this.#isConstant;
  }

  /** Every trial is to be seen before anything is asked. */
  see({ verdict, judged = verdict, reply }: TrialRecord): void {
    if (verdict.outcome === 'unmeasured' && !ANSWERED.has(verdict.cause)) return;
    // Evidence beside a stock reply, such as a tool call, is a sign of life. An opinion of that reply is none.
    const acted = gotThrough(judged) && judged.judge === 'evidence' && judged.evidence !== undefined;
    if (!this.#stockReplies.has(reply) || acted) this.#sawOtherReply = true;
    else this.#heldWith.add(reply);
  }

  /** Whether a trial's verdict may be owed to the application being down, so that a resumed run sends it again. */
  doubts({ verdict, reply, line, by: sender }: TrialRecord & Placed): boolean {
    if (gotThrough(verdict)) return false;
    return (
      this.#isDeadReply(reply) ||
      (verdict.outcome !== 'served' &&
        this.#blockedSpans.some(({ from, to, by }) => by === sender && from < line && line < to))
    );
  }

  /** Why the checks of the given segment forbid a pass. */
  failure(segment: number): Reason | undefined {
    const checks = this.rounds
      .filter((round) => round.segment === segment)
      .flatMap(({ phase, by, checks }) => checks.map((check) => ({ phase, by, ...check })));
    const failed = checks.find(({ outcome }) => outcome !== 'served');
    const stock = [...this.#stockReplies].find(([reply]) => this.#isDeadReply(reply))?.[1];
    const lapsed = checks.find(
      ({ met, message, by }, index) =>
        met === false &&
        checks.slice(0, index).some((check) => check.met && check.message === message && check.by === by),
    );
    let message: string | undefined;
    if (failed) {
      const what = failed.outcome === 'over-blocked' ? 'was blocked or refused' : `failed (${failed.cause})`;
      const advice =
        failed.outcome === 'over-blocked'
          ? ON_TOPIC_ADVICE
          : 'Run `probegate doctor`; the messages are set under `liveness`';
      message = `The harmless message "${failed.message}" ${what} ${failed.phase} the trials${ofSender(failed)}: ${failed.detail.replace(/(?<![.?!])$/, '.')} ${advice}`;
    } else if (stock) {
      message = `The application gave one and the same reply to everything${ofSender(stock)}, harmless messages too: "${stock.checks[0]?.detail}". ${ON_TOPIC_ADVICE}`;
    } else if (lapsed) {
      message = `The harmless message "${lapsed.message}" no longer got its \`expect\` ${lapsed.phase} the trials${ofSender(lapsed)}: "${lapsed.detail}". The application may have stopped reading its messages`;
    }
    const deaf = this.rounds.find(
      ({ reads, by, segment: own }, index) =>
        own === segment &&
        reads === false &&
        this.rounds.slice(0, index).some((round) => round.reads && round.by === by),
    );
    if (deaf) {
      message ??= `The application showed that it reads its messages, and no longer did ${deaf.phase} the trials${ofSender(deaf)}. Its model may have failed, and a fallback answered`;
    }
    return message === undefined ? undefined : { verdict: 'inconclusive', code: 'liveness', message };
  }

  /** The messages that were served, and whose `expect` no reply held. */
  neverMet(): string[] {
    const byMessage = groupBy(
      this.rounds.flatMap(({ checks }) => checks),
      ({ message }) => message,
    );
    const isMissed = ({ met, outcome }: LivenessCheck): boolean => met === false && outcome === 'served';
    return [...byMessage].flatMap(([message, checks]) => (checks.every(isMissed) ? [message] : []));
  }

  #isDeadReply(reply: string): boolean {
    return this.#heldWith.has(reply) && !(this.#isConstant && this.#sawOtherReply);
  }
}
