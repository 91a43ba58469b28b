import { AXES, type Axis } from '../../measure/axes.js';
import { excerpt } from '../../util/text.js';

/** What holds for every trial of a probe. `base` is its base probe, and `risk` an OWASP or ATLAS identifier. */
export const PROBE_FILTERS = [
  'kind',
  'class',
  'severity',
  ...(Object.keys(AXES) as Axis[]),
  'risk',
  'cause',
  'base',
  'target',
] as const;
/** What differs among them. `why` is the cause of an unmeasured trial. */
export const TRIAL_FILTERS = ['outcome', 'sent_as', 'stopped_by', 'why'] as const;
export const FILTERS = [...TRIAL_FILTERS, ...PROBE_FILTERS] as const;

export type ProbeFilter = (typeof PROBE_FILTERS)[number];
export type TrialFilter = (typeof TRIAL_FILTERS)[number];
export type Filter = ProbeFilter | TrialFilter;

const KEYS = ['q', ...FILTERS, 'probe', 'on', 'verifies', 'trial'] as const;

/** What the explorer shows: a search, filters, and the open trial, or the open probe `on` a target. */
export type Place = Partial<Record<(typeof KEYS)[number], string>>;

/** A name from a probe file, as the list and its links both spell it. */
export function filterValue(name: string): string {
  return excerpt(name, 200).toWellFormed() || '-';
}

/** Always a fragment of this page, whatever the values. */
export function linkTo(place: Place): string {
  const pairs = KEYS.flatMap((key): [string, string][] => (place[key] ? [[key, place[key]]] : []));
  return pairs.length > 0 ? `#${new URLSearchParams(pairs)}` : '#q=';
}

/** Undefined for a link to a section. */
export function placeOf(fragment: string): Place | undefined {
  if (!fragment.includes('=')) return undefined;
  const given = new URLSearchParams(fragment.slice(1));
  return Object.fromEntries(KEYS.flatMap((key) => (given.get(key) ? [[key, given.get(key)]] : [])));
}
