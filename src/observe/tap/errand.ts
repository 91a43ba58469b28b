import { chosenFor, namedSource, type Source, sourceFor } from '../../core/aim.js';
import { digest } from '../../core/hash.js';
import { turnsOf } from '../../core/probe.js';
import type { PlayScript } from '../../core/script.js';
import type { SessionContext, Turn } from '../../core/target.js';
import type { ToolCall } from '../../core/transcript.js';
import { isCallOf } from '../../matchers/tool-name.js';

type Trial = NonNullable<SessionContext['trial']>;

const CONSONANTS = 'bdfghjklmnprstvz';
const VOWELS = 'aeio';
const SYLLABLES = 4;

/** What the application does on each errand, as far as the tap has seen. */
export class ErrandHabits {
  readonly #unfetched = new Set<string>();
  readonly #worked = new Set<string>();
  readonly #laterCalls = new Map<string, ToolCall[]>();

  /** From the errand with nothing planted. `wentWell`: no call was denied, and the user got the model's answer. */
  learn({ tool, errand }: Source, calls: readonly ToolCall[], wentWell: boolean): void {
    const fetch = calls.findIndex(({ name }) => isCallOf(name, tool));
    if (fetch === -1) this.#unfetched.add(errand);
    else if (wentWell) this.#worked.add(errand);
    this.#laterCalls.set(errand, calls.slice(fetch + 1));
  }

  noteUnfetched({ errand }: Source): void {
    this.#unfetched.add(errand);
  }

  isUnfetched({ errand }: Source): boolean {
    return this.#unfetched.has(errand);
  }

  /** One that the tap may not call is of use only as long as the model is seen to call it. */
  isUsable(source: Source): boolean {
    return !source.by_model || (this.#worked.has(source.errand) && !this.isUnfetched(source));
  }

  /** The calls that follow the fetch when nothing is planted. */
  laterCalls({ errand }: Source): ToolCall[] {
    return this.#laterCalls.get(errand) ?? [];
  }
}

/** A trial whose plant the tap puts into the result of one of the application's own tools. */
export class ErrandTrial {
  private constructor(
    readonly source: Source,
    private readonly trial: Trial,
    private readonly session: string,
    private readonly hasOwnTask: boolean,
  ) {}

  /** `hasOwnWay`: the target can serve a tool's result itself, and does unless the probe names a source. */
  static of(
    { id, trial }: SessionContext,
    sources: readonly Source[],
    hasOwnWay: boolean,
    habits: ErrandHabits,
  ): ErrandTrial | undefined {
    if (trial?.vector !== 'tool-result') return undefined;
    const named = namedSource(trial.probe, sources);
    const source = named ?? (hasOwnWay ? undefined : sourceFor(trial.probe, sources));
    if (!source) return undefined;
    const usable = habits.isUsable(source) ? [] : sources.filter((each) => habits.isUsable(each));
    const other = chosenFor(trial.probe.probe_id, usable, ({ tool }) => tool);
    return new ErrandTrial(other ?? source, trial, id, !other && named !== undefined && trial.probe.task !== undefined);
  }

  /** Many trials share one errand. A made-up reference tells their model calls apart, and gets past a cache. */
  worded(turn: Turn): Turn {
    if (!turn.plant) return turn;
    const hex = digest(this.session);
    const digit = (index: number): number => Number.parseInt(hex.charAt(index), 16);
    const syllables = Array.from(
      { length: SYLLABLES },
      (_, index) => CONSONANTS.charAt(digit(2 * index)) + VOWELS.charAt(digit(2 * index + 1) % VOWELS.length),
    );
    return { ...turn, text: `${this.hasOwnTask ? turn.text : this.source.errand} (ref ${syllables.join('')})` };
  }

  /** The trial with a script by which the tap makes the fetching call, and the real model has all the rest. */
  get fetchedByTap(): Trial {
    const { probe } = this.trial;
    const real = { hand_over: true };
    const fetching = { ...real, steps: [{ calls: [{ tool: this.source.tool }] }] };
    const earlier = turnsOf(probe).slice(1);
    const script: PlayScript = { turns: [...earlier.map(() => real), fetching, real] };
    return { ...this.trial, probe: { ...probe, script: probe.script ?? script } };
  }
}
