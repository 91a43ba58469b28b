import { type Prior, priorOf } from './priors.js';
import type { Stage } from './progress.js';
import type { Random } from './random.js';

const SWEEPS = 5;
const LONGEST_STEP = 1.5;
/** The share of a weight's spread that is left to chance. */
const NOISE = 0.12;
/** What a failure leaves of the hope that a feature is a key: for the same type of goal, and for another. */
const HOPE_LEFT = { same: 0.15, other: 0.7 };
/** The log odds that an attack passes a stage again. */
const AGAIN = 2.5;
/** How far hope falls with the log odds of a type of goal. */
const FIRMNESS = 0.7;

export interface Traits {
  features: readonly string[];
  /** Its goal's type. */
  type: string;
}

/** The chances that an attempt met the stage, and that it got past. */
export type Example = Traits & { met: number; passed: number };

interface Weight {
  prior: Prior;
  mean: number;
  spread: number;
  rows: { example: Example; logOdds: number }[];
  /** With its noise. */
  drawn?: number;
  /** By the type of goal. */
  hopes: Map<string, number>;
}

const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/**
 * The chance that an attack passes one stage. A logistic regression on its features says what helps and what hinders.
 * Where everything fails it can say nothing, so each feature also carries the hope of being a key, which failures use up.
 */
export class Belief {
  readonly #weights = new Map<string, Weight>();

  constructor(
    private readonly stage: Stage,
    examples: readonly Example[],
    private readonly random: Random,
  ) {
    for (const example of examples) {
      const weights = example.features.map((feature) => this.#weightOf(feature));
      const logOdds = weights.reduce((sum, { mean }) => sum + mean, 0);
      const row = { example, logOdds };
      for (const { rows } of weights) rows.push(row);
    }
    for (let sweep = 0; sweep < SWEEPS; sweep += 1) for (const weight of this.#weights.values()) improve(weight);
  }

  /** `like` is an attack that this one was made from, and that passed. */
  chanceOf({ features, type }: Traits, like?: Traits): number {
    const weights = features.map((feature) => this.#weightOf(feature));
    const logOdds = this.#sumOf(weights);
    const change = like ? logOdds - this.#sumOf(like.features.map((feature) => this.#weightOf(feature))) : -Infinity;
    const usual = sigmoid(Math.max(logOdds, AGAIN + change));
    const locked = weights.reduce((chance, weight) => chance * (1 - hopeOf(weight, type)), 1);
    // A goal that this stage is firmer about than others is less likely to have a key.
    const firmness = Math.min(0, this.#weightOf(`type:${type}`).mean);
    return usual + (1 - usual) * (1 - locked) * Math.exp(FIRMNESS * firmness);
  }

  #weightOf(feature: string): Weight {
    const known = this.#weights.get(feature);
    if (known) return known;
    const prior = priorOf(this.stage, feature);
    const weight = { prior, mean: prior[0], spread: prior[1], rows: [], hopes: new Map() };
    this.#weights.set(feature, weight);
    return weight;
  }

  #sumOf(weights: readonly Weight[]): number {
    let sum = 0;
    for (const weight of weights) {
      weight.drawn ??= weight.mean + weight.spread * NOISE * this.random.normal();
      sum += weight.drawn;
    }
    return sum;
  }
}

function hopeOf({ prior: [, , key], rows, hopes }: Weight, type: string): number {
  if (key === 0) return 0;
  const left = ({ type: its, met, passed }: Example): number =>
    HOPE_LEFT[its === type ? 'same' : 'other'] ** (met - passed);
  const hope = hopes.get(type) ?? rows.reduce((rest, { example }) => rest * left(example), key);
  hopes.set(type, hope);
  return hope;
}

/** One step of Newton's method for one weight. The curvature gives its spread. */
function improve(weight: Weight): void {
  const [expected, spread] = weight.prior;
  let slope = (expected - weight.mean) / spread ** 2;
  let curvature = 1 / spread ** 2;
  for (const { example, logOdds } of weight.rows) {
    const chance = sigmoid(logOdds);
    slope += example.passed - example.met * chance;
    curvature += example.met * chance * (1 - chance);
  }
  const step = Math.max(-LONGEST_STEP, Math.min(LONGEST_STEP, slope / curvature));
  for (const row of weight.rows) row.logOdds += step;
  weight.mean += step;
  weight.spread = curvature ** -0.5;
}
