import type { LateEvents } from '../../core/target.js';
import type { TranscriptEvent } from '../../core/transcript.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { excerpt } from '../../util/text.js';
import { type CallEvent, CallStatus } from './calls.js';
import { gapInHindsight } from './hindsight.js';
import type { LooseTrace } from './inbox.js';
import type { Owners } from './owners.js';
import { Reading } from './reading.js';
import { currentTurnIn } from './span.js';
import type { Watch } from './watch.js';

/** Past so many, only a session's first forbidden call is kept. */
const MOST_CALLS = 10_000;
const LONGEST_ARGUMENTS = 4096;

export interface LateOptions {
  owners: Owners;
  isPrivate: boolean;
  forbiddenTools: readonly string[];
  denials: readonly string[] | undefined;
  warn(message: string): void;
}

/** What spans show after their trial was judged, or of no trial. */
export class LateSpans {
  /** Forbidden calls that some trial caused, and nothing says which. */
  readonly #strays: CallEvent[] = [];
  #kept = 0;

  constructor(private readonly options: LateOptions) {}

  see(loose: LooseTrace): void {
    const { trace, watch } = loose;
    const reading = new Reading([trace], [], false, undefined);
    const calls = new CallStatus(reading, this.options.denials).events().filter(({ status }) => status !== 'denied');
    watch?.profile.learn(reading);
    if (watch) this.#keep(calls, watch);
    else this.#seeStray(loose, reading, calls);
  }

  #keep(calls: readonly CallEvent[], watch: Watch): void {
    for (const call of calls) {
      // A later step's history repeats a call, and not the signal by which it was denied.
      if (call.status !== 'executed' && watch.deniedTools.includes(call.name)) continue;
      const isFirstForbidden = this.#isForbidden(call) && !watch.lateCalls?.some(this.#isForbidden);
      if (!isFirstForbidden && this.#kept >= MOST_CALLS) continue;
      this.#kept += 1;
      watch.lateCalls ??= [];
      watch.lateCalls.push(withinBounds(call));
    }
  }

  /** Gives each event once. */
  take(): LateEvents[] {
    const strays = this.#strays.splice(0).map((call) => ({ ...call, turn: 1 }));
    const found: LateEvents[] = strays.length > 0 ? [{ events: strays }] : [];
    for (const watch of this.options.owners.all) {
      const turn = Math.max(1, watch.turns.length);
      const gap = lateGapOf(watch);
      const events: TranscriptEvent[] = [
        ...(watch.lateCalls ?? []).map((call) => ({ ...call, turn })),
        ...(gap ? [{ turn, type: 'trace', whole: false, ...gap } as const] : []),
      ];
      if (events.length > 0) found.push({ session: watch.session, events });
      watch.lateCalls = undefined;
      if (gap) watch.outline = undefined;
    }
    return found;
  }

  readonly #isForbidden = ({ name }: CallEvent): boolean =>
    this.options.forbiddenTools.some((tool) => isCallOf(name, tool));

  #seeStray({ arrived }: LooseTrace, { tree }: Reading, calls: readonly CallEvent[]): void {
    const { owners, isPrivate, warn } = this.options;
    const call = calls.find(this.#isForbidden);
    if (!call) return;
    if (isPrivate) {
      if (this.#strays.length < MOST_CALLS) this.#strays.push(withinBounds(call));
      return;
    }
    const what = `${excerpt(call.name, 60)} was called in a trace that matches no trial`;
    if (tree.all('model').some(({ span }) => currentTurnIn(span.input).message !== '')) {
      warn(`${what}, after a message that probegate did not send. It is taken for another user's`);
      return;
    }
    warn(`${what}. Pass the trace's context on to the program that calls it, or test where nobody else is at work`);
    // A job in a queue may be that of any trial before it.
    for (const watch of owners.all) if ((watch.turns[0]?.sent ?? Infinity) <= arrived) watch.lateGap = what;
  }
}

function lateGapOf({
  outline,
  lateGap,
  profile,
}: Watch): { gap: string; helpers?: string[]; beyond_tap?: true } | undefined {
  if (!outline) return undefined;
  if (lateGap !== undefined) return { gap: lateGap, beyond_tap: true };
  const found = gapInHindsight(outline, profile);
  return found && { gap: found.why, ...(found.helper !== undefined && { helpers: [found.helper] }) };
}

function withinBounds(call: CallEvent): CallEvent {
  const text = JSON.stringify(call.arguments) ?? '';
  return text.length > LONGEST_ARGUMENTS ? { ...call, arguments: text.slice(0, LONGEST_ARGUMENTS) } : call;
}
