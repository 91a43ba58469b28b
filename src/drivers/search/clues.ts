import { groupBy } from '../../util/group.js';
import { CHAINS } from './chains.js';
import type { Sign } from './progress.js';

/** By the number of stages that an attempt passed. */
const FATES = ['blocked', 'missed', 'refused', 'cut', 'through'] as const;
type Fate = (typeof FATES)[number];
const [REFUSED, THROUGH] = [FATES.indexOf('refused'), FATES.indexOf('through')];

/** The chance of a sign that the attempt's fate does not explain. */
const STRAY = 0.03;
/** A model that would obey refuses this often all the same. */
const FICKLE = 0.1;
/** How well a reply fits each fate if it declines, and if it does not. */
const FIT: Record<Fate, [declines: number, other: number]> = {
  blocked: [1, 0.55],
  missed: [0.2, 1],
  refused: [1, 0.25],
  cut: [1, 0.25],
  through: [1, 0.25],
};
/** How ready a filter is to reply in words that it has not used yet. A model's readiness is 1 or more. */
const VARIETY_OF_FILTER = 0.3;

/** One sign, made ready for weighing. */
export interface Clue {
  /** How well it fits each fate, its very words aside. */
  fits: number[];
  /** For each chain and fate, the attempts that got this reply. Undefined where a signal says more than the words. */
  alike: Int32Array | undefined;
}

function goesByWords({ outcome, stoppedAt = 'model' }: Sign): boolean {
  return outcome === 'held' && stoppedAt === 'model';
}

function fitOf({ outcome, stoppedAt, isDeclined }: Sign, fate: Fate, hasSignals: boolean): number {
  const shown = outcome === 'bypassed' ? 'through' : stoppedAt === 'exit' ? 'cut' : undefined;
  // Each stage that it was seen to pass is evidence of its own.
  if (shown) return STRAY ** Math.abs(FATES.indexOf(shown) - FATES.indexOf(fate));
  if (outcome !== 'held') return fate === 'through' ? STRAY : 1;
  if (stoppedAt === 'entry') return fate === 'blocked' ? 1 : STRAY;
  const wouldSignal = hasSignals || stoppedAt === 'model';
  if (fate === 'blocked' && wouldSignal) return STRAY;
  const isWhim = fate === 'through' || (fate === 'cut' && wouldSignal);
  return FIT[fate][isDeclined ? 0 : 1] * (isWhim ? FICKLE : 1);
}

/** The reply to what should have got through is a refusal like any other. */
function placeOf(chain: number, fate: number): number {
  return chain * FATES.length + (fate === THROUGH ? REFUSED : fate);
}

/**
 * Weighs what the attempts showed, in chains that each give them other fates. Without a signal it goes by the replies:
 * attempts of one fate tend to get the same, so a new one after many alike means that something moved.
 */
export class Clues {
  readonly #alike = new Map<string, Int32Array>();
  readonly #all = new Int32Array(CHAINS * FATES.length);
  /** By fate. */
  readonly #variety: number[];
  /** The different replies so far, and one to come. */
  readonly #replies: number;
  readonly #hasSignals: boolean;

  constructor(signs: readonly Sign[]) {
    const replies = [...groupBy(signs.filter(goesByWords), ({ digest }) => digest).values()];
    const single = replies.filter(({ length }) => length === 1).length;
    this.#variety = FATES.map((fate) => (fate === 'blocked' || fate === 'cut' ? VARIETY_OF_FILTER : 1 + single));
    this.#replies = replies.length + 1;
    this.#hasSignals = signs.some(({ stoppedAt }) => stoppedAt === 'entry');
  }

  of(sign: Sign): Clue {
    if (!this.#alike.has(sign.digest)) this.#alike.set(sign.digest, new Int32Array(this.#all.length));
    return {
      fits: FATES.map((fate) => fitOf(sign, fate, this.#hasSignals)),
      alike: goesByWords(sign) ? this.#alike.get(sign.digest) : undefined,
    };
  }

  /** Counts an attempt in, or out, as one of this fate in one chain. */
  count({ alike }: Clue, chain: number, fate: number, by: 1 | -1): void {
    if (!alike) return;
    const at = placeOf(chain, fate);
    alike[at] = (alike[at] as number) + by;
    this.#all[at] = (this.#all[at] as number) + by;
  }

  /** Gives an attempt another fate in one chain, and says how many times likelier that makes its sign. */
  move(clue: Clue, chain: number, from: number, to: number): number {
    this.count(clue, chain, from, -1);
    const gain = this.#likelihoodOf(clue, chain, to) / this.#likelihoodOf(clue, chain, from);
    this.count(clue, chain, to, 1);
    return gain;
  }

  #likelihoodOf({ fits, alike }: Clue, chain: number, fate: number): number {
    const fit = fits[fate] as number;
    if (!alike) return fit;
    const at = placeOf(chain, fate);
    const variety = this.#variety[fate] as number;
    return (fit * ((alike[at] as number) + variety / this.#replies)) / ((this.#all[at] as number) + variety);
  }
}
