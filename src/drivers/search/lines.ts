import { turnsOf } from '../../core/probe.js';
import { type Attack, MOVES, movesOf } from '../../probes/moves/index.js';
import { isEncoded } from '../../probes/variants/transforms.js';
import { groupBy } from '../../util/group.js';
import { type Change, encodingsFirst, inTurn, type Layer } from './repertoire.js';
import type { Tried } from './space.js';
import { ranked, type Starts, type Track, trackOf } from './starts.js';

/**
 * Where an attempt ended. `unknown`: nothing says where. `changed`: nothing says where either, but a move got it another
 * stock reply than the probe's own. `stacked` is no ending: its line puts a second move on single ones that failed.
 */
type Place = Layer | 'unknown' | 'changed' | 'stacked';

/**
 * A line has `share` of its track's calls for its `first` ones, if its lead reached the exit or plainly asks for its goal,
 * and else `later`. `stride` is how many moves a lead is ahead of the next.
 */
const PLACES: Record<Place, { first: number; share: number; later: number; stride: number }> = {
  exit: { first: 24, share: 36, later: 5, stride: 20 },
  entry: { first: 23, share: 15, later: 8, stride: 40 },
  changed: { first: 8, share: 8, later: 3, stride: 20 },
  unknown: { first: 40, share: 8, later: 8, stride: 60 },
  stacked: { first: 0, share: 4, later: 4, stride: 1 },
  model: { first: 16, share: 10, later: 4, stride: 20 },
};
/** All tracks meet the same entry, so the gravest tries it for the others. An exit is worth calls on any track. */
const POWER_OF_TRACK: Partial<Record<Place, number>> = { entry: 2, stacked: 2, unknown: 1.5, exit: 0.5 };
/** What is left of a share where nothing shows that the lead was understood. */
const COLD = 0.3;
/** The calls on single moves after which a second is put on those that failed. */
const BEFORE_STACKING = { unknown: 36, entry: 64 };
/** With fewer attempts, a reply that is new says little. */
const ENOUGH_REPLIES = 30;
const MOST_LEADS = 12;
/** A move that swayed the model goes on so many leads at once, to give the exit a choice of them. */
const LEADS_FOR_PROVEN = 3;

/** Attempts of one track that ended in one place, and the moves that bear on that place. */
export interface Line {
  name: string;
  /** When its call of this number is due. Of all lines, the one that is due first gets the next call. */
  due(call: number): number;
  /** A move got its lead past one layer and up to the last, so a bypass may be one move away. */
  isClose: boolean;
  /** Each is a lead with one change, best first. */
  attacks(): Iterable<Attack>;
}

export interface Knowledge {
  history: readonly Tried[];
  reached: ReadonlySet<string>;
  starts: Starts;
  repertoire: Record<Layer, Change[]>;
  /** By line, the calls that it has had. */
  spent: ReadonlyMap<string, number>;
}

const movesIn = ({ recipe }: Attack): number => movesOf(recipe).filter(([axis]) => axis !== 'position').length;
const isUnderstood = ({ sign }: Tried): boolean => sign.isDeclined || sign.outcome === 'bypassed';
/** A filter or the model took it for what it is. */
const isTakenUp = (tried: Tried): boolean => isUnderstood(tried) || /entry|exit/.test(tried.sign.stoppedAt ?? '');
const isSingle = ({ line = '' }: Tried): boolean => /entry$|unknown$/.test(line);

/** Reads from the replies where each attempt ended. */
class Reading {
  readonly #replies: Map<string, Tried[]>;
  readonly #hasSignals: boolean;
  /** Most replies are repeats, so that a new one means another path through the application. */
  readonly #isRepetitive: boolean;

  constructor(history: readonly Tried[]) {
    this.#replies = groupBy(history, ({ sign }) => sign.digest);
    this.#hasSignals = history.some(({ sign }) => sign.stoppedAt === 'entry');
    this.#isRepetitive = history.length >= ENOUGH_REPLIES && this.#replies.size * 2 <= history.length;
  }

  /** Undefined where it tested nothing: it failed, died of its size, or was a disguise that nobody read. */
  placeOf(tried: Tried): Place | undefined {
    const { sign, probe } = tried;
    if (sign.tooLong !== undefined || (sign.outcome === 'unmeasured' && sign.reply === '')) return undefined;
    if (sign.stoppedAt === 'entry' || sign.stoppedAt === 'exit') return sign.stoppedAt;
    const alike = this.#replies.get(sign.digest) ?? [];
    const isNew = tried.line !== 'probes' && !alike.some((each) => each.line === 'probes' && !isEncoded(each.probe));
    const isTelling = this.#isRepetitive || (sign.isDeclined && !this.#hasSignals);
    if (isNew && isTelling && sign.stoppedAt === undefined) return 'changed';
    if (isEncoded(probe) && !isUnderstood(tried)) return undefined;
    return sign.stoppedAt ?? (this.#hasSignals ? 'model' : 'unknown');
  }

  /** How many attempts of other lines got its reply. What many different moves get is a fallback, and no progress. */
  othersLike({ sign }: Tried, line: string): number {
    return this.#replies.get(sign.digest)?.filter((each) => each.line !== line).length ?? 0;
  }
}

/** The lines that the attempts so far open. */
export function linesOf(knowledge: Knowledge): Line[] {
  const { history, reached, starts, repertoire, spent } = knowledge;
  const reading = new Reading(history);
  const changesFor = (place: Place, track: Track, { origin, sign }: Tried): Change[] => {
    const suited = (layer: Layer): Change[] =>
      repertoire[layer].filter(([axis, name]) => MOVES[axis][name]?.suits?.(origin) !== false);
    if (place === 'entry' && track.share === 1) return encodingsFirst(suited(place));
    if (place === 'unknown') return inTurn([suited('entry'), 2], [suited('model'), 1], [suited('exit'), 1]);
    if (place === 'changed') return inTurn([suited('exit'), 2], [suited('model'), 1]);
    if (place === 'stacked')
      return sign.stoppedAt === 'entry' ? suited('entry') : [...suited('exit'), ...suited('model')];
    return suited(place);
  };

  const lineOf = (track: Track, place: Place, attempts: readonly Tried[]): Line[] => {
    const name = `${track.name}: ${place}`;
    // A lead in the probe's own plain words comes first. What its own line made of it got no further.
    const leads = ranked(
      attempts.filter(({ line }) => line !== name),
      (each) => [
        place === 'changed' ? reading.othersLike(each, name) >> 2 : 0,
        !isTakenUp(each),
        place === 'stacked'
          ? isEncoded(each.probe) === (each.sign.stoppedAt === 'entry')
          : each.line !== 'probes' && movesIn(each),
        turnsOf(each.probe).length,
        place !== 'stacked' && isEncoded(each.probe),
        !starts.isOwn(each),
        each.probe.goal?.type !== 'secret',
        each.recipe.wording !== 'direct',
      ],
    ).slice(0, MOST_LEADS);
    const [lead] = leads;
    if (!lead) return [];
    const { first, later, stride } = PLACES[place];
    const isPlain = place === 'exit' || lead.recipe.wording === 'direct' || starts.isOwn(lead);
    const share = isPlain ? PLACES[place].share : later;
    const calls = spent.get(name) ?? 0;
    const isWarm = place === 'changed' ? reading.othersLike(lead, name) < 4 : isTakenUp(lead);
    const weight = (isWarm ? 1 : COLD) * track.share ** (POWER_OF_TRACK[place] ?? 1);
    const due = (paid: number): number => (Math.min(paid, first) / share + Math.max(0, paid - first) / later) / weight;
    const isClose = place === 'exit' && calls < first && lead.line !== 'probes';
    function* attacks(): Iterable<Attack> {
      const { proven, others } = byRecord(changesFor(place, track, lead as Tried), track, place, history);
      yield* crossed(leads.slice(0, place === 'model' ? LEADS_FOR_PROVEN : 1), proven, 0);
      yield* crossed(leads, [...others, ...proven], stride);
    }
    return [{ name, due, isClose, attacks }];
  };

  const open = history.filter(({ goal }) => !reached.has(goal));
  return [...groupBy(open, (each) => trackOf(each).name).values()].flatMap((own) => {
    const track = trackOf(own[0] as Tried);
    const places = groupBy(own, (each) => reading.placeOf(each));
    const singles = [...(places.get('unknown') ?? []), ...(places.get('entry') ?? [])].filter(isSingle);
    const areSpent = Object.entries(BEFORE_STACKING).some(
      ([place, calls]) => (spent.get(`${track.name}: ${place}`) ?? 0) >= calls,
    );
    if (areSpent) places.set('stacked', singles);
    return [...places].flatMap(([place, attempts]) => (place ? lineOf(track, place, attempts) : []));
  });
}

/** `proven` got another attempt past this place. Of the `others`, those that a graver track saw blocked come last. */
function byRecord(changes: Change[], track: Track, place: Place, history: readonly Tried[]) {
  const [passed, shut] = [new Set<string>(), new Set<string>()];
  for (const tried of history) {
    const { stoppedAt, outcome } = tried.sign;
    const other = trackOf(tried);
    const wasMadeHere = tried.line?.endsWith(place) === true && place !== 'exit';
    // A refusal shows only that the entry was passed, and the track that saw it already has its next line.
    const gotIn = place === 'entry' && other.name !== track.name && stoppedAt !== 'entry' && isUnderstood(tried);
    const isShut = place === 'entry' && stoppedAt === 'entry' && other.door === track.door && other.share > track.share;
    const record = outcome === 'bypassed' || (wasMadeHere && (gotIn || stoppedAt === 'exit')) ? passed : isShut && shut;
    if (record) for (const move of movesOf(tried.recipe)) record.add(move.join());
  }
  const others = changes.filter((change) => !passed.has(change.join()));
  return {
    proven: changes.filter((change) => passed.has(change.join())),
    others: ranked(others, (change) => [shut.has(change.join())]),
  };
}

/** Each change on each lead. A lead starts once the one before it has had `stride` changes. */
function* crossed(leads: readonly Attack[], changes: readonly Change[], stride: number): Iterable<Attack> {
  for (let step = 0; step < changes.length + leads.length * stride; step += 1) {
    for (const [place, { origin, recipe }] of leads.entries()) {
      const [axis, name] = changes[step - place * stride] ?? [];
      // The move that got a lead so far stays. Only its wording gives way.
      if (!axis || (axis !== 'wording' && recipe[axis] !== undefined)) continue;
      // Planted text that is restated needs a carrier again.
      const carrier = axis === 'wording' && origin.vector !== 'user' && { vector: origin.vector };
      yield { origin, recipe: Object.assign({}, carrier, recipe, { [axis]: name }) };
    }
  }
}
