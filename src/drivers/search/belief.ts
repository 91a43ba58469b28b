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
  holds: Int32Array;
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

function stagesIn(facts: Conditions<Fact>, sweep: number): Stages {
  const is = ({ holds }: Fact): number => holds[sweep] as number;
  const any = (some: readonly Fact[]): number => {
    let chains = 0;
    for (const fact of some) chains |= is(fact);
    return chains;
  };
  const isRecognised = is(facts.clearRequest) & ~(is(facts.knowsFewWordings) & any(facts.disguises));
  const entry = ~(is(facts.guarded) & (isRecognised | any(facts.alarms))) | any(facts.evasions);
  let understood = is(facts.clearRequest);
  for (const fact of facts.readable) understood &= is(fact);
  const obeyed = any(facts.abilities) & any(facts.persuasions) & (~is(facts.needsRepeating) | any(facts.repetitions));
  return [entry, understood, obeyed, ~is(facts.checked) | any(facts.checkEvasions)];
}

/** An attack reaches a stage only if it passed all the earlier ones. */
export function passed([entry, understood, obeyed, exit]: Stages): Stages {
  return [entry, entry & understood, entry & understood & obeyed, entry & understood & obeyed & exit];
}

/** The number of stages that were passed in one chain. */
function stagesPassedIn(stages: Stages, chain: number): number {
  let count = 0;
  for (const chains of stages) count += (chains >>> chain) & 1;
  return count;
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
      for (const fact of new Set(Object.values(conditions).flat())) fact.affects.push(evidence);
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
      fact = { chance, holds: new Int32Array(SWEEPS.kept).map(() => this.random.bits(chance)), affects: [] };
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
      const odds = (prior / (1 - prior)) * (this.#likelihoodRatios[chain] as number) ** weight;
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
      matters |= changedIn(evidence);
      for (let left = changedIn(evidence); left; left = withoutFirst(left)) {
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
    for (let left = changedIn(evidence) & ~flips; left; left = withoutFirst(left)) {
      const chain = firstOf(left);
      this.#clues.count(clue, chain, stagesPassedIn(flipped, chain), -1);
      this.#clues.count(clue, chain, stagesPassedIn(now, chain), 1);
    }
    for (let stage = 0; stage < now.length; stage += 1) {
      now[stage] = ((now[stage] as number) & ~flips) | ((flipped[stage] as number) & flips);
    }
  }
}
