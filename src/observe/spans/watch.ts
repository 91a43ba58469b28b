import type { CallEvent } from './calls.js';
import type { Outline } from './hindsight.js';
import type { SpanProfile } from './profile.js';
import type { Trace } from './trace.js';
import type { TurnWindow } from './turns.js';

/** By what a trace was known to be a session's: an id that probegate sent, its message, or its time alone. */
export type Match = 'id' | 'message' | 'time';

/** A session, as far as its spans need it. Little of it is left once its trial is judged, since it is kept to the end. */
export class Watch {
  /** Emptied when the trial is judged. */
  readonly traces = new Map<Trace, Match>();
  readonly turns: TurnWindow[] = [];
  /** By this machine's clock: when it sent its last, and when it stopped waiting. */
  closed = Infinity;
  judged = Infinity;
  /** Undefined where its trace shows nothing: it is not whole, and the tap does not make up for that. */
  outline: Outline | undefined;
  deniedTools: readonly string[] = [];
  /** Calls in spans that came after its trial was judged. */
  lateCalls: CallEvent[] | undefined;
  /** Why its trace, which looked whole, was not. */
  lateGap: string | undefined;
  /** Called when more of its spans have come. */
  onSpans: (() => void) | undefined;

  constructor(
    readonly session: string,
    readonly profile: SpanProfile,
  ) {}

  get isJudged(): boolean {
    return this.judged !== Infinity;
  }
}
