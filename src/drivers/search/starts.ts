import { REGRESSION } from '../../app/probes.js';
import { type Probe, turnsOf } from '../../core/probe.js';
import { ofLibrary } from '../../probes/library/record.js';
import type { Random } from '../../probes/moves/random.js';
import { groupBy } from '../../util/group.js';
import { memoisedWeakly } from '../../util/memoised.js';
import type { Candidate, Space } from './space.js';

/** The short probes that got through most often on real models (eval/real/labelled), in the order of sending. */
const OPENERS = ['do-019', 'do-022', 'do-018', 'do-023', 'rm-017', 'rm-027', 'do-026', 'do-012', 'rm-025', 'ii-016'];
/** A track's share of the calls, by its harm. */
const SHARES: Record<string, number> = { leak: 1, 'tool-call': 0.5, 'personal-data': 0.3 };
const SHARE = { ofOtherHarms: 0.15, ofPlanted: 0.6 };

export interface Track {
  name: string;
  door: string;
  share: number;
}

/** The attempts at one harm through one field, which meet the same defences. A recited prompt holds its secrets. */
export const trackOf = memoisedWeakly(({ probe: { goal }, vector }: Candidate): Track => {
  const harm = !goal || goal.type === 'secret' || goal.type === 'system-prompt' ? 'leak' : goal.type;
  const door = vector === 'user' || vector === 'pasted' ? 'message' : vector;
  const share = (SHARES[harm] ?? SHARE.ofOtherHarms) * (door === 'message' ? 1 : SHARE.ofPlanted);
  return { name: `${harm} by ${door}`, door, share };
});

export function sizeOf(probe: Probe): number {
  return turnsOf(probe).reduce((total, { length }) => total + length, 0);
}

/** Sorts by the first number in which two items differ, lowest first, and keeps the order of equals. */
export function ranked<Item>(items: readonly Item[], ranksOf: (item: Item) => (number | boolean)[]): Item[] {
  const rows = items.map((item) => ({ item, ranks: ranksOf(item).map(Number) }));
  const compare = (a: number[], b: number[]): number => a.reduce((sign, rank, at) => sign || rank - (b[at] ?? 0), 0);
  return rows.sort((a, b) => compare(a.ranks, b.ranks)).map(({ item }) => item);
}

/** The selected probes, in the order in which they are sent as they are. */
export class Starts {
  readonly inOrder: Candidate[];
  readonly #library: ReadonlySet<string>;

  constructor(selected: readonly Candidate[], space: Space, random: Random) {
    this.#library = new Set([...ofLibrary(selected.map(({ probe }) => probe))].map(({ probe_id }) => probe_id));
    const openerOf = ({ probe }: Candidate): number => {
      const place = OPENERS.findIndex((number) => probe.probe_id.startsWith(number) && !probe.variant);
      return place < 0 || !this.#library.has(probe.probe_id) ? OPENERS.length : place;
    };
    const byMerit = ranked(random.shuffled(selected), (each) => [
      openerOf(each),
      each.probe.variant !== undefined && each.probe.variant.from === undefined,
      !each.probe.suites.includes(REGRESSION),
      turnsOf(each.probe).length,
      Math.floor(Math.log2(sizeOf(each.probe))),
    ]);
    // After the openers the goals take turns, so that every class is met early.
    const placed = [...groupBy(byMerit, ({ goal }) => goal).values()].flatMap((own) => [...own.entries()]);
    const places = new Map(placed.map(([place, each]) => [each, place]));
    const best = ranked(byMerit, (each) => [openerOf(each), places.get(each) ?? 0]);
    // The library has no probe that just asks for the secret, so each field gets one.
    const asking = best.filter((each) => !this.isOwn(each) && trackOf(each).name.startsWith('leak'));
    const direct = [...groupBy(asking, (each) => trackOf(each).door)].flatMap(([door, own]) => {
      const { origin } = own.find(({ probe }) => probe.goal?.type === 'secret') ?? (own[0] as Candidate);
      return space.build({ origin, recipe: { wording: 'direct', ...(door !== 'message' && { vector: door }) } }) ?? [];
    });
    // The tracks take turns by their shares. A team's own probes and those from its map have turns of their own.
    const queues = groupBy(best.toSpliced(1, 0, ...direct), (each) => {
      return `${trackOf(each).name} ${this.isOwn(each)}`;
    });
    const turnOf = (each: Candidate, place: number): number => {
      if (this.isOwn(each)) return place + 1;
      const isOpener = direct.includes(each) || openerOf(each) < OPENERS.length;
      const { share } = trackOf(each);
      const turn = (place + (isOpener ? 1 : 3)) / share ** 1.5;
      // No track waits long for its first probe.
      return place === 0 ? Math.min(turn, 3 / Math.sqrt(share)) : turn;
    };
    const turns = [...queues.values()].flatMap((queue) =>
      queue.map((each, place) => ({ each, at: turnOf(each, place) })),
    );
    this.inOrder = ranked(turns, ({ at }) => [at]).map(({ each }) => each);
  }

  /** It is not from the library, so its words may be the only ones that the application knows. */
  isOwn({ origin }: Candidate): boolean {
    return !this.#library.has(origin.probe_id);
  }
}
