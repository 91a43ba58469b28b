export const FILTERS = ['outcome', 'class', 'severity', 'vector', 'encoding', 'stopped_by', 'cause', 'target'] as const;
export type Filter = (typeof FILTERS)[number];

const KEYS = ['q', ...FILTERS, 'probe', 'on', 'verifies', 'trial'] as const;

/** What the explorer shows: a search, filters, and the open trial, or the open probe `on` a target. */
export type Place = Partial<Record<(typeof KEYS)[number], string>>;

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
