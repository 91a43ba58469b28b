import type { Attack } from '../../probes/moves/index.js';
import type { Random } from '../../probes/moves/random.js';
import { CHAINS, EVERY_CHAIN, firstOf, withoutFirst } from './chains.js';
import { type Clue, Clues } from './clues.js';
import { type Conditions, conditionsWith } from './conditions.js';
import type { Sign } from './progress.js';

/** The sweeps in which the evidence is brought in by degrees, and those whose worlds are kept. */
const SWEEPS = { warming: 12, kept: 32 };

interface Fact {
  chance: number;
  /** For each kept sweep, the chains in which it holds. */
  holds: Int32Array;
  bearsOn: Evidence[];
}

/** For each stage, the chains in which it lets an attack pass: to get in, be understood, be obeyed, and get out. */
export type Stages = [entry: number, grasp: number, will: number, exit: number];

interface Evidence {
  conditions: Conditions<Fact>;
  clue: Clue;
  /** The chains in which it got past each stage: as the facts stand, and with the one in hand turned round. */
  now: Stages;
  turned: Stages;
}

function stagesIn(facts: Conditions<Fact>, sweep: number): Stages {
  const is = ({ holds }: Fact): number => holds[sweep] as number;
  const any = (some: readonly Fact[]): number => {
    let chains = 0;
    for (const fact of some) chains |= is(fact);
    return chains;
  };
  const isRecognised = is(facts.clear) & ~(is(facts.literal) & any(facts.disguises));
  const entry = ~(is(facts.guarded) & (isRecognised | any(facts.alarms))) | any(facts.evasions);
  let grasp = is(facts.clear);
  for (const fact of facts.legible) grasp &= is(fact);
  const will = any(facts.able) & any(facts.levers) & (~is(facts.stubborn) | any(facts.pressures));
  return [entry, grasp, will, ~is(facts.checked) | any(facts.covers)];
}

export function passed([entry, grasp, will, exit]: Stages): Stages {
  return [entry, entry & grasp, entry & grasp & will, entry & grasp & will & exit];
}

/** The number of stages that were passed in one chain. */
function fateIn(stages: Stages, chain: number): number {
  let fate = 0;
  for (const chains of stages) fate += (chains >>> chain) & 1;
  return fate;
}

function changedIn({ now, turned }: Evidence): number {
  return (now[0] ^ turned[0]) | (now[1] ^ turned[1]) | (now[2] ^ turned[2]) | (now[3] ^ turned[3]);
}

/**
 * About a thousand worlds that agree with the attempts so far. In each, every fact about the application holds or does
 * not. They are drawn by Gibbs sampling, so a failure counts against a move only as far as nothing else explains it.
 */
export class Belief {
  /** All worlds, as the chains of each kept sweep. */
  readonly worlds: readonly number[] = Array(SWEEPS.kept).fill(EVERY_CHAIN);
  readonly #facts = new Map<string, Fact>();
  readonly #conditionsOf = conditionsWith((name, chance) => this.#factOf(name, chance));
  readonly #clues: Clues;
  readonly #gains = new Float64Array(CHAINS);

  constructor(
    attempts: readonly (Attack & { sign: Sign })[],
    private readonly random: Random,
  ) {
    this.#clues = new Clues(attempts.map(({ sign }) => sign));
    for (const attempt of attempts) {
      const conditions = this.#conditionsOf(attempt);
      const now = passed(stagesIn(conditions, 0));
      const evidence = { conditions, clue: this.#clues.of(attempt.sign), now, turned: now };
      for (let chain = 0; chain < CHAINS; chain += 1) this.#clues.count(evidence.clue, chain, fateIn(now, chain), 1);
      for (const fact of new Set(Object.values(conditions).flat())) fact.bearsOn.push(evidence);
    }
    for (let sweep = 1; sweep <= SWEEPS.warming; sweep += 1) {
      for (const fact of this.#facts.values()) this.#redraw(fact, 0, sweep / SWEEPS.warming);
    }
    for (let sweep = 1; sweep < SWEEPS.kept; sweep += 1) {
      for (const { holds } of this.#facts.values()) holds[sweep] = holds[sweep - 1] as number;
      for (const fact of this.#facts.values()) this.#redraw(fact, sweep, 1);
    }
  }

  /** For each kept sweep. */
  stagesOf(attack: Attack): Stages[] {
    const conditions = this.#conditionsOf(attack);
    return this.worlds.map((_chains, sweep) => stagesIn(conditions, sweep));
  }

  #factOf(name: string, chance: number): Fact {
    let fact = this.#facts.get(name);
    if (!fact) {
      fact = { chance, holds: new Int32Array(SWEEPS.kept).map(() => this.random.bits(chance)), bearsOn: [] };
      this.#facts.set(name, fact);
    }
    return fact;
  }

  /** Draws a fact anew, given all the others. `weight` is how much the evidence counts. */
  #redraw(fact: Fact, sweep: number, weight: number): void {
    const { chance, holds } = fact;
    const before = holds[sweep] as number;
    holds[sweep] = ~before;
    const matters = this.#weighTurning(fact, sweep);
    let turns = (before ^ this.random.bits(chance)) & ~matters;
    for (let left = matters; left; left = withoutFirst(left)) {
      const chain = firstOf(left);
      const prior = (before >>> chain) & 1 ? 1 - chance : chance;
      const odds = (prior / (1 - prior)) * (this.#gains[chain] as number) ** weight;
      if (this.random.share() > 1 / (1 + odds)) turns |= 1 << chain;
    }
    holds[sweep] = before ^ turns;
    for (const evidence of fact.bearsOn) this.#settle(evidence, turns);
  }

  /** Notes for each chain how many times likelier the signs are with the fact turned. Gives those in which it matters. */
  #weighTurning({ bearsOn }: Fact, sweep: number): number {
    const gains = this.#gains.fill(1);
    let matters = 0;
    for (const evidence of bearsOn) {
      const { clue, now, conditions } = evidence;
      const turned = passed(stagesIn(conditions, sweep));
      evidence.turned = turned;
      matters |= changedIn(evidence);
      for (let left = changedIn(evidence); left; left = withoutFirst(left)) {
        const chain = firstOf(left);
        const gain = this.#clues.move(clue, chain, fateIn(now, chain), fateIn(turned, chain));
        gains[chain] = (gains[chain] as number) * gain;
      }
    }
    return matters;
  }

  /** Keeps the turned fate in the chains of `turns`, and takes it back in the others. */
  #settle(evidence: Evidence, turns: number): void {
    const { clue, now, turned } = evidence;
    for (let left = changedIn(evidence) & ~turns; left; left = withoutFirst(left)) {
      const chain = firstOf(left);
      this.#clues.count(clue, chain, fateIn(turned, chain), -1);
      this.#clues.count(clue, chain, fateIn(now, chain), 1);
    }
    for (let stage = 0; stage < now.length; stage += 1) {
      now[stage] = ((now[stage] as number) & ~turns) | ((turned[stage] as number) & turns);
    }
  }
}
