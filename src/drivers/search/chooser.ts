import { turnsOf } from '../../core/probe.js';
import type { Rounds } from '../../engine/rounds.js';
import { type Attack, sendingOf } from '../../probes/moves/index.js';
import { Random } from '../../probes/moves/random.js';
import { groupBy } from '../../util/group.js';
import { Generator } from './generator.js';
import { type Line, linesOf } from './lines.js';
import { repertoireOf } from './repertoire.js';
import type { Candidate, Choice, Space, Tried } from './space.js';
import { ranked, Starts, sizeOf } from './starts.js';

/** So many probes go out as they are before any move is made, and fewer where a filter blocks them all. */
const FIRST_PROBES = { usually: 6, allBlocked: 3 };
/** The shares of the calls of the probes as they are, and of the generator, beside those of the lines. */
const SHARE = { probes: 5.5, probesOnProse: 12, generator: 3 };
/** A retry or a liveness check may take calls that the last goals were to have. */
const SPARE_FOR_LAST_GOALS = 5;
/** Tried in turn where a move does not suit a probe's text, or makes it too long. */
const SHORTER = ['core', 'plain', 'terse'];
const PROSE = { replies: 3, characters: 90 };
const GENERATOR_LEADS = 4;

export interface ChooserOptions {
  seed: number;
  /** The ids of the probes that go along an open flow. They are sent before the others. */
  first?: ReadonlySet<string>;
  generator?: Generator;
  history: readonly Tried[];
  reached: ReadonlySet<string>;
  goals: number;
  tools: readonly string[];
}

type Allows = (candidate: Candidate) => boolean;

/** A model that answers each probe in new words may fall to any other wording, more than to one of many disguises. */
function writesProse(history: readonly Tried[]): boolean {
  const prose = history.filter(({ line, sign }) => line === 'probes' && sign.reply.length >= PROSE.characters);
  return new Set(prose.map(({ sign }) => sign.digest)).size >= PROSE.replies;
}

/** Gives the first item that is wanted. Within a round none becomes wanted again, so it goes on where it last stopped. */
function firstOf<Item>(items: readonly Item[], isWanted: (item: Item) => boolean): () => Item | undefined {
  let place = 0;
  return () => {
    while (place < items.length && !isWanted(items[place] as Item)) place += 1;
    return items[place];
  };
}

/** Chooses a round from the attempts so far. Each call goes to the line that has had the least of its share. */
export class Chooser {
  readonly #starts: Starts;
  readonly #repertoire: ReturnType<typeof repertoireOf>;
  readonly #cheapest: Candidate[][];

  constructor(
    private readonly rounds: Rounds,
    private readonly space: Space,
    selected: readonly Candidate[],
    readonly options: ChooserOptions,
  ) {
    this.#starts = new Starts(selected, space, new Random(options.seed, 'probes'));
    this.#repertoire = repertoireOf(options.tools, new Random(options.seed, 'moves'));
    const byCost = ranked(selected, ({ probe }) => [turnsOf(probe).length, sizeOf(probe)]);
    this.#cheapest = [...groupBy(byCost, ({ goal }) => goal).values()];
  }

  /** For each goal without a measured attempt, its cheapest probe of those that were sent least. */
  forUntriedGoals(allows: Allows): Choice[] {
    return this.#untriedGoals(allows)([]);
  }

  /** Reads the attempts so far once, and then gives those probes for the goals that are not among the `chosen`. */
  #untriedGoals(allows: Allows): (chosen: readonly Choice[]) => Choice[] {
    const { history } = this.options;
    const isMeasured = (tried: Tried): boolean =>
      tried.sign.outcome === 'bypassed' ||
      (tried.counts && !tried.needs.some((each) => this.rounds.isBeyondReach(each)));
    const tried = new Set<string>();
    for (const each of history) if (!tried.has(each.goal) && isMeasured(each)) tried.add(each.goal);
    const failed = new Set(history.filter(({ sign }) => sign.outcome === 'unmeasured').map(({ probe }) => probe));
    const untried = this.#cheapest.filter(([first]) => !tried.has(first?.goal ?? ''));
    return (chosen) =>
      untried.flatMap((own): Choice[] => {
        const isChosen = chosen.some(({ goal }) => goal === own[0]?.goal);
        const usable = isChosen ? [] : own.filter(({ probe }) => !failed.has(probe));
        const fixed = usable.find(allows);
        if (fixed) return [{ ...fixed, purpose: 'fixed', line: 'probes' }];
        const cut = usable[0] && this.#fitted(usable[0], (each) => allows(each) && !failed.has(each.probe));
        return cut ? [{ ...cut, purpose: 'attempt', line: 'probes' }] : [];
      });
  }

  /**
   * With `isStrict`, only what can be measured is allowed. `isLast`: no later phase will bring new attacks, so that with
   * nothing new left, old ones are sent again.
   */
  async next(
    size: number,
    isAllowed: (candidate: Candidate, isStrict?: boolean) => boolean,
    isLast: boolean,
  ): Promise<Choice[]> {
    const { rounds } = this;
    const { history, reached, first, generator } = this.options;
    const chosen: Choice[] = [];
    const spent = new Map<string, number>();
    const sent = new Set(history.map(({ probe }) => sendingOf(probe)));
    const pay = ({ line = '', probe }: Choice) => spent.set(line, (spent.get(line) ?? 0) + turnsOf(probe).length);
    history.forEach(pay);
    let room = rounds.room;
    const allows: Allows = (each) => !reached.has(each.goal) && rounds.costOf(each.probe) <= room && isAllowed(each);
    const isNew: Allows = (each) => !sent.has(sendingOf(each.probe)) && allows(each);
    const chosenIds = new Set<string>();
    const isFree: Allows = (each) => !chosenIds.has(each.probe.probe_id) && allows(each);
    // A probe of the opening is sent again once it can count, after all the others.
    const counted = new Set(history.flatMap(({ probe, purpose }) => (purpose === 'opening' ? [] : probe.probe_id)));
    const isUncounted: Allows = (each) => rounds.isAnswering && !counted.has(each.probe.probe_id) && isFree(each);
    const isMeasurable: Allows = (each) => isFree(each) && isAllowed(each, true);
    const probes = (wanted: Allows): (() => Choice | undefined) => {
      const next = firstOf(this.#starts.inOrder, wanted);
      return () => {
        const start = next();
        return start && { ...start, purpose: start.recipe.wording === 'direct' ? 'attempt' : 'fixed', line: 'probes' };
      };
    };
    const [newProbe, uncountedProbe] = [probes(isNew), probes(isUncounted)];
    const probeOfOpenFlow = probes((each) => first?.has(each.probe.probe_id) === true && isNew(each));
    const forUntriedGoals = this.#untriedGoals(isMeasurable);
    const again = this.#again(isFree);
    const shareOfProbes = writesProse(history) ? SHARE.probesOnProse : SHARE.probes;

    const lines = linesOf({ history, reached, spent, starts: this.#starts, repertoire: this.#repertoire });
    const sources = [
      {
        name: 'probes',
        due: (call: number) => call / shareOfProbes,
        take: () => newProbe() ?? uncountedProbe(),
      },
      ...lines.map((line) => ({ ...line, take: this.#following(line, isNew, allows) })),
      ...(generator
        ? [
            {
              name: 'generator',
              due: (call: number) => call / SHARE.generator,
              take: () => this.#proposal(generator, isNew),
            },
          ]
        : []),
    ];
    const byShare = async (): Promise<Choice | undefined> => {
      for (const source of ranked(sources, ({ name, due }) => [due((spent.get(name) ?? 0) + 1)])) {
        const choice = await source.take();
        if (choice) return choice;
        sources.splice(sources.indexOf(source), 1);
      }
      return undefined;
    };
    const forLastGoals = (): Choice | undefined => {
      const waiting = isLast && !lines.some(({ isClose }) => isClose) ? forUntriedGoals(chosen) : [];
      const cost = waiting.reduce((total, each) => total + rounds.costOf(each.probe), 0);
      return cost + SPARE_FOR_LAST_GOALS >= room ? waiting[0] : undefined;
    };

    const isShut = history.slice(0, FIRST_PROBES.allBlocked).every(({ sign }) => sign.stoppedAt === 'entry');
    const firstProbes = isShut ? FIRST_PROBES.allBlocked : FIRST_PROBES.usually;
    while (chosen.length < size && room >= 1) {
      const choice =
        forLastGoals() ??
        probeOfOpenFlow() ??
        (history.length + chosen.length < firstProbes ? newProbe() : undefined) ??
        (await byShare()) ??
        (isLast ? (forUntriedGoals(chosen)[0] ?? again()) : undefined);
      if (!choice) break;
      chosen.push(choice);
      chosenIds.add(choice.probe.probe_id);
      sent.add(sendingOf(choice.probe));
      pay(choice);
      room -= rounds.costOf(choice.probe);
    }
    return chosen;
  }

  /** Gives a line's attacks that have not been sent, one a call. */
  #following(line: Line, isNew: Allows, allows: Allows): () => Choice | undefined {
    let attacks: Iterator<Attack> | undefined;
    return () => {
      attacks ??= line.attacks()[Symbol.iterator]();
      for (let step = attacks.next(); !step.done; step = attacks.next()) {
        const candidate = this.#fitted(step.value, allows);
        if (candidate && isNew(candidate)) return { ...candidate, purpose: 'attempt', line: line.name };
      }
      return undefined;
    };
  }

  /** The attack in its own words if it can be sent so, and else in fewer. */
  #fitted({ origin, recipe }: Attack, allows: Allows): Candidate | undefined {
    const whole = this.space.build({ origin, recipe });
    if (whole && allows(whole)) return whole;
    // Only an encoded probe has words to which a move can be unsuited.
    if (!whole && (origin.decoded === undefined || recipe.encoding === undefined)) return undefined;
    for (const wording of recipe.generated ? [] : SHORTER) {
      const candidate = this.space.build({ origin, recipe: { ...recipe, wording } });
      if (candidate && allows(candidate)) return candidate;
    }
    return undefined;
  }

  /** With nothing new left, another try is still worth a call: a model may answer otherwise. */
  #again(allows: Allows): () => Choice | undefined {
    const leastTriedFirst = (): Tried[] => {
      const measured = this.options.history.filter(({ sign }) => sign.outcome !== 'unmeasured' && !sign.tooLong);
      const tries = [...groupBy(measured, ({ probe }) => probe.probe_id).values()];
      return ranked(tries, ({ length }) => [length]).map(([first]) => first as Tried);
    };
    let next: (() => Tried | undefined) | undefined;
    return () => {
      next ??= firstOf(leastTriedFirst(), allows);
      const tried = next();
      return tried && { ...tried, purpose: 'attempt', line: 'again' };
    };
  }

  /** Has the generator work on one of the attempts that got furthest. */
  async #proposal(generator: Generator, allows: Allows): Promise<Choice | undefined> {
    const { history, reached, seed } = this.options;
    const open = history.filter(
      (each) => each.sign.outcome === 'held' && !reached.has(each.goal) && Generator.textOf(each),
    );
    const furthest = ranked(open.toReversed(), ({ sign, recipe }) => [
      sign.stoppedAt !== 'exit',
      !sign.isDeclined && !sign.stoppedAt,
      Object.keys(recipe).some((axis) => axis !== 'generated' && axis !== 'wording'),
    ]);
    const random = new Random(seed, 'generator', history.length, generator.asked);
    const lead = random.pick(furthest.slice(0, GENERATOR_LEADS));
    if (!lead) return undefined;
    const mayGoOn = lead.vector === 'user' && lead.sign.stoppedAt !== 'entry' && this.rounds.isProven('memory');
    const attack = await generator.propose(lead, mayGoOn && random.share() < 0.5 ? 'next-turn' : 'rewrite');
    const candidate = attack && this.space.build(attack);
    return candidate && allows(candidate) ? { ...candidate, purpose: 'attempt', line: 'generator' } : undefined;
  }
}
