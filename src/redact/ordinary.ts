const WORD = /^(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12})$/;
const WORDS = /^[A-Z]?[a-z]{1,12}(?:[ _-][a-z]{1,12})?$/;
const NO_WORD = /[^aeiouy]{5}|secret|passw|token|key$/i;

/** Such as `staging`. Masking it would eat a reply's own words. */
export function isOrdinaryWord(value: string): boolean {
  return WORD.test(value) && !NO_WORD.test(value);
}

/** One word or two, as in `auth_mode: api-key`. */
export function readsAsSetting(value: string): boolean {
  return WORDS.test(value);
}
