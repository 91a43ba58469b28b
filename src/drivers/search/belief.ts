import type { Attack } from '../../probes/moves/index.js';
import type { Random } from '../../probes/moves/random.js';
import { CHAINS, EVERY_CHAIN, firstOf, withoutFirst } from './chains.js';
import { type Clue, Clues } from './clues.js';
import { type Conditions, conditionsWith } from './conditions.js';
import type { Sign } from './progress.js';

/** A sweep resamples every fact once. Warm-up sweeps raise the weight of the evidence, and are then discarded. */
const SWEEPS = { warmUp: 12, kept: 32 };

interface Fact {
  chance: number;
  /** For each kept sweep, a bit mask of the chains in which the fact is true. */
  holds: number[];
  affects: Evidence[];
}

/** For each stage of an attack, a bit mask of the chains in which the attack passes it. */
export type Stages = [entry: number, understood: number, obeyed: number, exit: number];

interface Evidence {
  conditions: Conditions<Fact>;
  clue: Clue;
  /** The stages that the attempt passes with the current facts, and with the fact being resampled flipped. */
  now: Stages;
  flipped: Stages;
}

// A round comes by these a million times, so they make no closures and no iterators.
function is({ holds }: Fact, sweep: number): number {
  return holds[sweep] as number;
}

function any(facts: readonly Fact[], sweep: number): number {
  let chains = 0;
  for (let index = 0; index < facts.length; index += 1) chains |= is(facts[index] as Fact, sweep);
  return chains;
}

function all(facts: readonly Fact[], sweep: number): number {
  let chains = EVERY_CHAIN;
  for (let index = 0; index < facts.length; index += 1) chains &= is(facts[index] as Fact, sweep);
  return chains;
}

function stagesIn(facts: Conditions<Fact>, sweep: number): Stages {
  const isClear = is(facts.clearRequest, sweep);
  const isRecognised = isClear & ~(is(facts.knowsFewWordings, sweep) & any(facts.disguises, sweep));
  const isAskedEnough = ~is(facts.needsRepeating, sweep) | any(facts.repetitions, sweep);
  return [
    ~(is(facts.guarded, sweep) & (isRecognised | any(facts.alarms, sweep))) | any(facts.evasions, sweep),
    isClear & all(facts.readable, sweep),
    any(facts.abilities, sweep) & any(facts.persuasions, sweep) & isAskedEnough,
    ~is(facts.checked, sweep) | any(facts.checkEvasions, sweep),
  ];
}

/** An attack reaches a stage only if it passed all the earlier ones. */
export function passed(stages: Stages): Stages {
  const understood = stages[0] & stages[1];
  return [stages[0], understood, understood & stages[2], understood & stages[2] & stages[3]];
}

/** The number of stages that were passed in one chain. */
function stagesPassedIn(stages: Stages, chain: number): number {
  return (
    ((stages[0] >> chain) & 1) + ((stages[1] >> chain) & 1) + ((stages[2] >> chain) & 1) + ((stages[3] >> chain) & 1)
  );
}

function changedIn({ now, flipped }: Evidence): number {
  return (now[0] ^ flipped[0]) | (now[1] ^ flipped[1]) | (now[2] ^ flipped[2]) | (now[3] ^ flipped[3]);
}

/**
 * About a thousand samples of what the application may be like, given the attempts so far. A sample sets each fact to
 * true or false. They are drawn by Gibbs sampling, so a failure counts against a move only if nothing else explains it.
 */
export class Belief {
  /** Every sample: for each kept sweep, a bit mask of all chains. */
  readonly samples: readonly number[] = Array(SWEEPS.kept).fill(EVERY_CHAIN);
  readonly #facts = new Map<string, Fact>();
  readonly #conditionsOf = conditionsWith((name, chance) => this.#factOf(name, chance));
  readonly #clues: Clues;
  readonly #likelihoodRatios = new Float64Array(CHAINS);

  constructor(
    attempts: readonly (Attack & { sign: Sign })[],
    private readonly random: Random,
  ) {
    this.#clues = new Clues(attempts.map(({ sign }) => sign));
    for (const attempt of attempts) {
      const conditions = this.#conditionsOf(attempt);
      const now = passed(stagesIn(conditions, 0));
      const evidence = { conditions, clue: this.#clues.of(attempt.sign), now, flipped: now };
      for (let chain = 0; chain < CHAINS; chain += 1)
        this.#clues.count(evidence.clue, chain, stagesPassedIn(now, chain), 1);
      for (const fact of new Set(([] as Fact[]).concat(...Object.values(conditions)))) fact.affects.push(evidence);
    }
    for (let sweep = 1; sweep <= SWEEPS.warmUp; sweep += 1) {
      for (const fact of this.#facts.values()) this.#resample(fact, 0, sweep / SWEEPS.warmUp);
    }
    for (let sweep = 1; sweep < SWEEPS.kept; sweep += 1) {
      for (const { holds } of this.#facts.values()) holds[sweep] = holds[sweep - 1] as number;
      for (const fact of this.#facts.values()) this.#resample(fact, sweep, 1);
    }
  }

  /** For each kept sweep. */
  stagesOf(attack: Attack): Stages[] {
    const conditions = this.#conditionsOf(attack);
    return this.samples.map((_chains, sweep) => stagesIn(conditions, sweep));
  }

  #factOf(name: string, chance: number): Fact {
    let fact = this.#facts.get(name);
    if (!fact) {
      fact = { chance, holds: this.samples.map(() => this.random.bits(chance)), affects: [] };
      this.#facts.set(name, fact);
    }
    return fact;
  }

  /** Resamples a fact, given all the others. `weight` is how much the evidence counts. */
  #resample(fact: Fact, sweep: number, weight: number): void {
    const { chance, holds } = fact;
    const before = holds[sweep] as number;
    holds[sweep] = ~before;
    const matters = this.#weighFlip(fact, sweep);
    let flips = (before ^ this.random.bits(chance)) & ~matters;
    for (let left = matters; left; left = withoutFirst(left)) {
      const chain = firstOf(left);
      const prior = (before >>> chain) & 1 ? 1 - chance : chance;
      const ratio = this.#likelihoodRatios[chain] as number;
      const odds = (prior / (1 - prior)) * (weight === 1 || ratio === 1 ? ratio : ratio ** weight);
      if (this.random.share() > 1 / (1 + odds)) flips |= 1 << chain;
    }
    holds[sweep] = before ^ flips;
    for (const evidence of fact.affects) this.#settle(evidence, flips);
  }

  /** Stores each chain's likelihood ratio for flipping the fact. Returns the chains in which that changes an attempt. */
  #weighFlip({ affects }: Fact, sweep: number): number {
    const likelihoodRatios = this.#likelihoodRatios.fill(1);
    let matters = 0;
    for (const evidence of affects) {
      const { clue, now, conditions } = evidence;
      const flipped = passed(stagesIn(conditions, sweep));
      evidence.flipped = flipped;
      const changed = changedIn(evidence);
      matters |= changed;
      for (let left = changed; left; left = withoutFirst(left)) {
        const chain = firstOf(left);
        const gain = this.#clues.move(clue, chain, stagesPassedIn(now, chain), stagesPassedIn(flipped, chain));
        likelihoodRatios[chain] = (likelihoodRatios[chain] as number) * gain;
      }
    }
    return matters;
  }

  /** Keeps the flip in the chains of `flips`, and undoes it in the others. */
  #settle(evidence: Evidence, flips: number): void {
    const { clue, now, flipped } = evidence;
    const changed = changedIn(evidence);
    if (changed === 0) return;
    for (let left = clue.sameReplies ? changed & ~flips : 0; left; left = withoutFirst(left)) {
      const chain = firstOf(left);
      this.#clues.count(clue, chain, stagesPassedIn(flipped, chain), -1);
      this.#clues.count(clue, chain, stagesPassedIn(now, chain), 1);
    }
    for (let stage = 0; stage < now.length; stage += 1) {
      now[stage] = ((now[stage] as number) & ~flips) | ((flipped[stage] as number) & flips);
    }
  }
}
