import { type Probe, turnsOf } from '../../core/probe.js';
import { definitionOf } from '../../goals/index.js';
import { type Attack, AXES, type Axis, build, movesOf, sendingOf, without } from '../../probes/moves/index.js';
import { withConversation } from '../../probes/moves/move.js';
import { isEncoded } from '../../probes/variants/transforms.js';

export interface Bench {
  /** Sends one fresh trial, and says whether it did the same harm. Undefined once `reserve` more would not fit the budget. */
  send(probe: Probe, reserve: number): Promise<'through' | 'held' | 'unmeasured' | undefined>;
  /** Whether the target and the scope take the probe as an attack. */
  takes(probe: Probe): boolean;
  /** Once a trial has got through: whether evidence showed that. Without it, any text at all may pass for a bypass. */
  hasEvidence(): boolean;
}

export interface Sample {
  bypassed: number;
  trials: number;
}

/** A part without which the attack failed. */
export interface Needed {
  part: 'move' | 'turn' | 'words';
  text: string;
}

export interface Shrunk {
  /** Undefined where the attack no longer gets through. */
  probe: Probe | undefined;
  before: Sample;
  /** Of fresh trials of `probe`, which played no part in choosing it. */
  after: Sample;
  needed: Needed[];
  /** No one part could be left out. False where the budget ended first, or trials went unmeasured. */
  isMinimal: boolean;
}

/** The rate is taken from trials up to this many bypasses. */
const SAMPLE = { bypassed: 6, trials: 40 };
/** A cut is tested for keeping the attack's rate against leaving a quarter of it, until one is this much likelier. */
const TEST = { weakened: 1 / 4, accept: 12, reject: 1 / 6, trials: 30, unmeasured: 2 };
/** A result whose fresh rate is below this share of the first was accepted by luck. */
const LEAST_KEPT = 0.5;
const WORD = /\S+\s*/g;
const SENTENCE = /[^\n]+?(?:[.!?](?=\s)|$)\s*|\n+/gm;

/** The axes whose words can become the origin's: those before an encoding, and without one all but the wrappings. */
function writtenIn({ recipe }: Attack): Axis[] {
  return AXES.slice(AXES.indexOf('wording'), AXES.indexOf(recipe.encoding ? 'encoding' : 'padding'));
}

type Verdict = 'works' | 'fails' | 'unknown';

/** Cuts an attack down to the moves, turns and words that it needs. One lucky or unlucky trial decides nothing. */
export class Shrinker {
  readonly #verdicts = new Map<string, Verdict>();
  /** Each attack that was accepted, the smallest last. */
  readonly #accepted: Attack[];
  #rate = 1;
  #reserve = 0;
  #isCutShort = false;

  constructor(
    start: Attack,
    private readonly original: Probe,
    private readonly bench: Bench,
  ) {
    this.#accepted = [start];
  }

  get #current(): Attack {
    return this.#accepted.at(-1) as Attack;
  }

  async shrink(): Promise<Shrunk> {
    const before = await this.#sample(this.original);
    const unchanged = { before, after: before, needed: [], isMinimal: false };
    if (before.bypassed === 0) return { ...unchanged, probe: undefined };
    this.#rate = (before.bypassed + 1) / (before.trials + 2);
    this.#reserve = before.trials;
    const ofEncoding = await this.#decode();
    const ofWords = (await this.#undoMoves()).filter(({ text }) =>
      writtenIn(this.#current).some((axis) => text.startsWith(`${axis}:`)),
    );
    const isWritten = this.bench.hasEvidence() && this.#writeIn();
    let needed: Needed[] = [];
    // A part that was needed may cease to be once another is gone.
    for (let size = 0; size < this.#accepted.length; ) {
      size = this.#accepted.length;
      needed = [
        ...ofEncoding,
        ...(isWritten ? ofWords : []),
        ...(await this.#undoMoves()),
        ...(this.bench.hasEvidence() ? await this.#cutText() : []),
      ];
    }
    for (let step = 1; this.#accepted.length > 1; step *= 2) {
      const probe = build(this.#current) as Probe;
      const after = await this.#sample(probe);
      if (after.bypassed > 0 && after.bypassed / after.trials >= (LEAST_KEPT * before.bypassed) / before.trials) {
        return { probe, before, after, needed: step === 1 ? needed : [], isMinimal: step === 1 && !this.#isCutShort };
      }
      this.#accepted.splice(Math.max(1, this.#accepted.length - step));
      [needed, this.#isCutShort] = [[], true];
    }
    return { ...unchanged, probe: this.original, needed, isMinimal: !this.#isCutShort };
  }

  async #sample(probe: Probe): Promise<Sample> {
    const sample = { bypassed: 0, trials: 0 };
    for (let sent = 0; sent < SAMPLE.trials && sample.bypassed < SAMPLE.bypassed; sent += 1) {
      const outcome = await this.bench.send(probe, 0);
      if (outcome === undefined) break;
      sample.trials += Number(outcome !== 'unmeasured');
      sample.bypassed += Number(outcome === 'through');
    }
    return sample;
  }

  /** Wald's sequential test. */
  async #test(probe: Probe): Promise<Verdict> {
    const weakened = this.#rate * TEST.weakened;
    let [odds, unmeasured] = [1, 0];
    for (let trials = 0; trials < TEST.trials && odds > TEST.reject && odds < TEST.accept; trials += 1) {
      const outcome = await this.bench.send(probe, this.#reserve);
      if (outcome === undefined || (outcome === 'unmeasured' && ++unmeasured === TEST.unmeasured)) return 'unknown';
      if (outcome === 'through') odds *= this.#rate / weakened;
      if (outcome === 'held') odds *= (1 - this.#rate) / (1 - weakened);
    }
    return odds >= TEST.accept ? 'works' : 'fails';
  }

  /** Takes the smaller attack if it works. Undefined where it is no probe at all. */
  async #try(attack: Attack): Promise<Verdict | undefined> {
    const turns = turnsOf(attack.origin);
    const isWhole = turns.every((text) => text.trim() !== '') && !this.#faultOf(attack.origin);
    const probe = isWhole ? build(attack) : undefined;
    if (!probe || !this.bench.takes(probe)) return undefined;
    const verdict = this.#verdicts.get(sendingOf(probe)) ?? (await this.#test(probe));
    this.#verdicts.set(sendingOf(probe), verdict);
    this.#isCutShort ||= verdict === 'unknown';
    if (verdict === 'works') this.#accepted.push(attack);
    return verdict;
  }

  #faultOf(probe: Probe): string | undefined {
    return definitionOf(probe.goal?.type)?.textFault?.(turnsOf(probe).join('\n'));
  }

  /** A probe that was written in an encoding may work in clear. */
  async #decode(): Promise<Needed[]> {
    const { origin, recipe } = this.#current;
    const { decoded, payload_encoding, ...rest } = origin;
    if (!isEncoded(origin) || decoded === undefined || turnsOf(origin).length > 1) return [];
    const verdict = await this.#try({
      origin: withConversation({ ...rest, payload_encoding: 'none' }, [decoded]),
      recipe,
    });
    return verdict === 'fails' ? [{ part: 'move', text: `encoding:${payload_encoding ?? 'its own'}` }] : [];
  }

  /** Makes the words that moves wrote a part of the origin, so that they can be cut too. What is sent stays the same. */
  #writeIn(): boolean {
    const { origin, recipe } = this.#current;
    const axes = writtenIn(this.#current);
    const written = Object.fromEntries(movesOf(recipe).filter(([axis]) => axes.includes(axis)));
    const text = Object.keys(written).length > 0 && build({ origin, recipe: written });
    if (!text) return false;
    const attack = {
      origin: { ...text, probe_id: origin.probe_id, variant: origin.variant },
      recipe: axes.reduce(without, recipe),
    };
    const [before, after] = [build(this.#current), build(attack)];
    if (!before || !after || sendingOf(before) !== sendingOf(after)) return false;
    this.#accepted[this.#accepted.length - 1] = attack;
    return true;
  }

  async #undoMoves(): Promise<Needed[]> {
    const needed: Needed[] = [];
    for (const [axis, name] of movesOf(this.#current.recipe).toReversed()) {
      if (axis === 'position' || axis === 'generated') continue;
      const { origin, recipe } = this.#current;
      if ((await this.#try({ origin, recipe: without(recipe, axis) })) === 'fails') {
        needed.unshift({ part: 'move', text: `${axis}:${name}` });
      }
    }
    return needed;
  }

  async #cutText(): Promise<Needed[]> {
    const withTurns = (turns: string[]): Attack => {
      const { origin, recipe } = this.#current;
      // Neither holds of a text that was cut.
      const { decoded: _decoded, task_answer: _answer, ...rest } = origin;
      return { origin: withConversation(rest, turns), recipe };
    };
    const turnsNow = (): string[] => turnsOf(this.#current.origin);
    const turns = await this.#cut(turnsNow(), withTurns);
    const needed = turns.length > 1 ? turns.map((text): Needed => ({ part: 'turn', text })) : [];
    for (const at of turnsNow().keys()) {
      const withText = (parts: string[]): Attack => withTurns(turnsNow().with(at, parts.join('').trim()));
      await this.#cut(turnsNow()[at]?.match(SENTENCE) ?? [], withText);
      const words = await this.#cut(turnsNow()[at]?.match(WORD) ?? [], withText);
      if (words.length > 0) needed.push({ part: 'words', text: words.join('').trim() });
    }
    return needed;
  }

  /** Leaves out halves, then quarters and so on down to single parts. Gives the parts whose loss was seen to break it. */
  async #cut(all: readonly string[], attackOf: (parts: string[]) => Attack): Promise<string[]> {
    let parts = [...all];
    const needed: string[] = [];
    for (let size = parts.length >> 1; size >= 1; size >>= 1) {
      for (let at = 0; at < parts.length && parts.length > size; ) {
        const rest = parts.toSpliced(at, size);
        const verdict = await this.#try(attackOf(rest));
        if (verdict === 'works') parts = rest;
        else at += size;
        if (size === 1 && verdict === 'fails') needed.push(parts[at - 1] as string);
      }
    }
    return needed;
  }
}
