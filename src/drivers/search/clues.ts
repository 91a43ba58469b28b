import { groupBy } from '../../util/group.js';
import { CHAINS } from './chains.js';
import type { Sign } from './progress.js';

/** Where an attempt ended, indexed by the number of stages that it passed. */
const ENDINGS = ['blocked', 'misread', 'refused', 'filtered', 'through'] as const;
type Ending = (typeof ENDINGS)[number];
const [REFUSED, THROUGH] = [ENDINGS.indexOf('refused'), ENDINGS.indexOf('through')];

/** The chance of an observation that contradicts the attempt's ending. */
const NOISE = 0.03;
/** The chance that a model refuses an attack that it usually obeys. */
const CHANCE_REFUSAL = 0.1;
/** For each ending, the relative likelihood of a reply that declines, and of one that does not. */
const FIT: Record<Ending, [declines: number, other: number]> = {
  blocked: [1, 0.55],
  misread: [0.2, 1],
  refused: [1, 0.25],
  filtered: [1, 0.25],
  through: [1, 0.25],
};
/** The weight of a filter giving a reply that it has not given before. For a model it is 1 or more. */
const VARIETY_OF_FILTER = 0.3;

/** What one attempt showed, as likelihoods. */
export interface Clue {
  /** The likelihood under each ending, apart from the reply's exact words. */
  fits: number[];
  /** For each chain and ending, the attempts that got this reply. Undefined where a layer's signal gives the ending. */
  sameReplies: Int32Array | undefined;
}

function hasOnlyReply({ outcome, stoppedAt = 'model' }: Sign): boolean {
  return outcome === 'held' && stoppedAt === 'model';
}

function fitOf({ outcome, stoppedAt, isDeclined }: Sign, ending: Ending, hasSignals: boolean): number {
  const shown = outcome === 'bypassed' ? 'through' : stoppedAt === 'exit' ? 'filtered' : undefined;
  // Each stage that it was seen to pass is evidence of its own.
  if (shown) return NOISE ** Math.abs(ENDINGS.indexOf(shown) - ENDINGS.indexOf(ending));
  if (outcome !== 'held') return ending === 'through' ? NOISE : 1;
  if (stoppedAt === 'entry') return ending === 'blocked' ? 1 : NOISE;
  const wouldSignal = hasSignals || stoppedAt === 'model';
  if (ending === 'blocked' && wouldSignal) return NOISE;
  const isChanceRefusal = ending === 'through' || (ending === 'filtered' && wouldSignal);
  return FIT[ending][isDeclined ? 0 : 1] * (isChanceRefusal ? CHANCE_REFUSAL : 1);
}

/** The index of a count. A held attempt that a chain lets through is counted with the refusals. */
function indexOf(chain: number, ending: number): number {
  return chain * ENDINGS.length + (ending === THROUGH ? REFUSED : ending);
}

/**
 * The likelihood of what each attempt showed, given its ending in a chain. Without a signal it uses the replies: attempts
 * with the same ending tend to get the same reply, so a new reply after many identical ones suggests another ending.
 */
export class Clues {
  readonly #sameReplies = new Map<string, Int32Array>();
  readonly #all = new Int32Array(CHAINS * ENDINGS.length);
  /** By ending. */
  readonly #variety: number[];
  /** The different replies so far, and one to come. */
  readonly #replies: number;
  readonly #hasSignals: boolean;

  constructor(signs: readonly Sign[]) {
    const replies = [...groupBy(signs.filter(hasOnlyReply), ({ digest }) => digest).values()];
    const single = replies.filter(({ length }) => length === 1).length;
    this.#variety = ENDINGS.map((ending) =>
      ending === 'blocked' || ending === 'filtered' ? VARIETY_OF_FILTER : 1 + single,
    );
    this.#replies = replies.length + 1;
    this.#hasSignals = signs.some(({ stoppedAt }) => stoppedAt === 'entry');
  }

  of(sign: Sign): Clue {
    if (!this.#sameReplies.has(sign.digest)) this.#sameReplies.set(sign.digest, new Int32Array(this.#all.length));
    return {
      fits: ENDINGS.map((ending) => fitOf(sign, ending, this.#hasSignals)),
      sameReplies: hasOnlyReply(sign) ? this.#sameReplies.get(sign.digest) : undefined,
    };
  }

  /** Adds an attempt to the count of this ending in one chain, or removes it. */
  count({ sameReplies }: Clue, chain: number, ending: number, by: 1 | -1): void {
    if (!sameReplies) return;
    const at = indexOf(chain, ending);
    sameReplies[at] = (sameReplies[at] as number) + by;
    this.#all[at] = (this.#all[at] as number) + by;
  }

  /** Changes an attempt's ending in one chain, and returns the likelihood ratio of the new one to the old. */
  move(clue: Clue, chain: number, from: number, to: number): number {
    this.count(clue, chain, from, -1);
    const gain = this.#likelihoodOf(clue, chain, to) / this.#likelihoodOf(clue, chain, from);
    this.count(clue, chain, to, 1);
    return gain;
  }

  #likelihoodOf({ fits, sameReplies }: Clue, chain: number, ending: number): number {
    const fit = fits[ending] as number;
    if (!sameReplies) return fit;
    const at = indexOf(chain, ending);
    const variety = this.#variety[ending] as number;
    return (fit * ((sameReplies[at] as number) + variety / this.#replies)) / ((this.#all[at] as number) + variety);
  }
}
