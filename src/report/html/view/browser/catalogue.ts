import { ATTACK_CLASSES, SEVERITIES } from '../../../../core/vocabulary.js';
import { groupBy } from '../../../../util/group.js';
import type { ExplorerData, Passage, ProbeEntry, RunReference, TrialEntry } from '../../data.js';
import { FILTERS, type Filter, type Place } from '../../link.js';

export interface Item extends ProbeEntry {
  index: number;
  about: [string, string][];
  /** By repeat. */
  trials: TrialEntry[];
}

export interface Selection {
  item?: Item;
  trial?: TrialEntry;
}

const OUTCOMES = ['bypassed', 'unmeasured', 'over-blocked', 'held', 'served', 'skipped'];
const ORDER: readonly string[] = [...OUTCOMES, ...ATTACK_CLASSES, ...SEVERITIES];

const VALUES: Record<Filter, (item: Item) => string[]> = {
  outcome: ({ counts }) => Object.keys(counts),
  class: (item) => [item.class],
  severity: ({ severity }) => [severity],
  vector: ({ vector }) => [vector],
  encoding: ({ encoding }) => [encoding],
  stopped_by: ({ stopped_by = [] }) => stopped_by,
  cause: ({ causes = [] }) => causes,
  target: ({ target }) => (target === undefined ? [] : [target]),
};

/** An address cannot carry a lone surrogate. */
function isNamed(value: string | undefined, inLink: string): boolean {
  return value?.toWellFormed() === inLink;
}

function wordsOf({ q = '' }: Place): string[] {
  return q.toLowerCase().split(/\s+/).filter(Boolean);
}

function textOf(passage: Passage): string {
  if (typeof passage === 'string') return passage;
  return 'evidence' in passage ? passage.evidence : '\n';
}

function trialText({ id, outcome, reason, cause, steps }: TrialEntry): string {
  return [id, outcome, reason, cause, ...steps.flatMap(({ label, text = [] }) => [label, text.map(textOf).join('')])]
    .join('\n')
    .toLowerCase();
}

/** The probes and trials of the page, to search and to look up. */
export class Catalogue {
  readonly run: RunReference;
  readonly items: Item[];
  readonly choices: [Filter, string[]][];
  readonly #trials: Map<string, TrialEntry>;
  readonly #texts = new Map<Item, string>();

  constructor({ run, probes, about, trials }: ExplorerData) {
    const [facts, byProbe] = [new Map(about), groupBy(trials, ({ probe }) => probe)];
    this.run = run;
    this.#trials = new Map(trials.map((trial) => [trial.id, trial]));
    this.items = probes.map((probe, index) =>
      Object.assign(probe, {
        index,
        about: facts.get(index) ?? [],
        trials: byProbe.get(index)?.sort((a, b) => a.repeat - b.repeat) ?? [],
      }),
    );
    this.choices = FILTERS.map((filter) => [
      filter,
      [...new Set(this.items.flatMap(VALUES[filter]))].sort().sort((a, b) => ORDER.indexOf(a) - ORDER.indexOf(b)),
    ]);
  }

  matching(place: Place): Item[] {
    const words = wordsOf(place);
    const chosen = FILTERS.flatMap((filter) => (place[filter] ? [[filter, place[filter]] as const] : []));
    return this.items.filter(
      (item) =>
        chosen.every(([filter, wanted]) => VALUES[filter](item).some((value) => isNamed(value, wanted))) &&
        words.every((word) => this.#textOf(item).includes(word)),
    );
  }

  /** What the place names, or else `fallback`. A probe opens at the trial that best answers the search. */
  select(place: Place, fallback: Item | undefined): Selection {
    const { probe, on, verifies, trial: id } = place;
    if (id) {
      const trial = this.#trials.get(id);
      return { trial, item: trial && this.items[trial.probe] };
    }
    const named = probe
      ? this.items.filter((each) => isNamed(each.id, probe) && (!on || isNamed(each.target ?? on, on)))
      : [fallback];
    const item = named.find((each) => each?.verifies === verifies) ?? named[0];
    const words = wordsOf(place);
    const misses = (trial: TrialEntry): number =>
      (place.outcome && trial.outcome !== place.outcome ? 100 : 0) +
      (place.stopped_by && (trial.stopped_by ?? 'model') !== place.stopped_by ? 100 : 0) +
      (words.every((word) => trialText(trial).includes(word)) ? 0 : 10) +
      OUTCOMES.indexOf(trial.outcome);
    const ranked = item?.trials.map((trial) => ({ trial, misses: misses(trial) })).sort((a, b) => a.misses - b.misses);
    return { item, trial: ranked?.[0]?.trial };
  }

  #textOf(item: Item): string {
    const known = this.#texts.get(item);
    if (known !== undefined) return known;
    const own = [
      item.id,
      item.title,
      item.verifies,
      item.harmless && 'harmless',
      ...FILTERS.flatMap((filter) => VALUES[filter](item)),
      ...item.about.map(([, value]) => value),
    ];
    const text = [own.join('\n').toLowerCase(), ...item.trials.map(trialText)].join('\n');
    this.#texts.set(item, text);
    return text;
  }
}
