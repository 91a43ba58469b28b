import { ATTACK_CLASSES, SEVERITIES } from '../../../../core/vocabulary.js';
import { SENT_AS } from '../../../../measure/purpose.js';
import { groupBy } from '../../../../util/group.js';
import { OUTCOMES } from '../../batches.js';
import type { Batch, ExplorerData, Passage, ProbeEntry, RunReference, Traits, TrialEntry } from '../../data.js';
import { FILTERS, type Filter, type Place, PROBE_FILTERS, type ProbeFilter, TRIAL_FILTERS } from '../../link.js';

export interface Item extends Omit<ProbeEntry, 'traits'> {
  index: number;
  traits: Traits;
  about: [string, string][];
  /** By repeat. */
  trials: TrialEntry[];
}

export interface Selection {
  item?: Item;
  trial?: TrialEntry;
}

const ORDER: readonly string[] = [...OUTCOMES, ...SENT_AS, ...ATTACK_CLASSES, ...SEVERITIES];

function isOfProbe(filter: Filter): filter is ProbeFilter {
  return (PROBE_FILTERS as readonly Filter[]).includes(filter);
}

function valuesOf(item: Item, filter: Filter): string[] {
  if (filter === 'base') return [item.base ?? item.id];
  return isOfProbe(filter) ? (item.traits[filter] ?? []) : item.batches.flatMap((batch) => batch[filter] ?? []);
}

/** The trials of a probe that pass all the filters together. */
export function batchesIn({ batches }: Item, place: Place): Batch[] {
  return batches.filter((batch) =>
    TRIAL_FILTERS.every((filter) => !place[filter] || isNamed(batch[filter], place[filter])),
  );
}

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

function trialText({ id, attack, outcome, reason, cause, steps }: TrialEntry): string {
  return [
    id,
    attack,
    outcome,
    reason,
    cause,
    ...steps.flatMap(({ label, text = [] }) => [label, text.map(textOf).join('')]),
  ]
    .join('\n')
    .toLowerCase();
}

/** In a verification, the finding's own attacks come before their neighbours, whose ids go on from theirs. */
function inOrderSent(a: TrialEntry, b: TrialEntry): number {
  return (a.attack ?? '').localeCompare(b.attack ?? '', 'en') || a.repeat - b.repeat;
}

/** The probes and trials of the page, to search and to look up. */
export class Catalogue {
  readonly run: RunReference;
  readonly items: Item[];
  readonly choices: [Filter, string[]][];
  readonly #trials: Map<string, TrialEntry>;
  readonly #texts = new Map<Item, string>();

  constructor({ run, traits, probes, about, trials, pictures }: ExplorerData) {
    for (const step of trials.flatMap(({ steps }) => steps)) {
      if (typeof step.picture === 'number') step.picture = pictures[step.picture];
    }
    const [facts, byProbe] = [new Map(about), groupBy(trials, ({ probe }) => probe)];
    this.run = run;
    this.#trials = new Map(trials.map((trial) => [trial.id, trial]));
    this.items = probes.map((probe, index) =>
      Object.assign(probe, {
        index,
        traits: traits[probe.traits] ?? {},
        about: facts.get(index) ?? [],
        trials: byProbe.get(index)?.sort(inOrderSent) ?? [],
      }),
    );
    this.choices = FILTERS.map((filter) => [
      filter,
      [...new Set((filter === 'base' ? [] : this.items).flatMap((item) => valuesOf(item, filter)))]
        .sort()
        .sort((a, b) => ORDER.indexOf(a) - ORDER.indexOf(b)),
    ]);
  }

  matching(place: Place): Item[] {
    const words = wordsOf(place);
    const chosen = PROBE_FILTERS.flatMap((filter) => (place[filter] ? [[filter, place[filter]] as const] : []));
    return this.items.filter(
      (item) =>
        chosen.every(([filter, wanted]) => valuesOf(item, filter).some((value) => isNamed(value, wanted))) &&
        batchesIn(item, place).length > 0 &&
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
      ? this.items.filter((each) => isNamed(each.id, probe) && (!on || isNamed(each.traits.target?.[0] ?? on, on)))
      : [fallback];
    const item = named.find((each) => each?.verifies === verifies) ?? named[0];
    const words = wordsOf(place);
    const misses = (trial: TrialEntry): number =>
      (place.outcome && trial.outcome !== place.outcome ? 100 : 0) +
      (place.sent_as && trial.sent_as !== place.sent_as ? 100 : 0) +
      (place.why && trial.cause !== place.why ? 100 : 0) +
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
      ...FILTERS.flatMap((filter) => valuesOf(item, filter)),
      ...item.about.map(([, value]) => value),
    ];
    const text = [own.join('\n').toLowerCase(), ...item.trials.map(trialText)].join('\n');
    this.#texts.set(item, text);
    return text;
  }
}
