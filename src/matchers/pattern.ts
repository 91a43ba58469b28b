import type { Search } from './mention.js';
import type { Span } from './trial-view.js';

// A pattern with a marker in it differs in each trial, so the cache is bounded.
const MOST_CACHED = 500;
const compiled = new Map<string, Search>();

/** Loads the engine for users' patterns (RE2, so linear in the text), and gives its compiler. */
export async function loadPatterns(): Promise<(pattern: string) => Search> {
  const { RE2JS } = await import('re2js');
  return (pattern) => {
    let search = compiled.get(pattern);
    if (search) return search;
    const expression = RE2JS.compile(pattern);
    search = function* (text): Iterable<Span> {
      const matcher = expression.matcher(text);
      while (matcher.find()) yield [matcher.start(), matcher.end()];
    };
    if (compiled.size === MOST_CACHED) compiled.clear();
    compiled.set(pattern, search);
    return search;
  };
}

/** The shortest text that a pattern matches. Undefined for syntax that RE2 has and JavaScript lacks. */
export async function shortestMatch(pattern: string): Promise<string | undefined> {
  const { default: RandExp } = await import('randexp');
  try {
    const maker = new RandExp(new RegExp(pattern.replace(/^\(\?[a-z]+\)/i, '').replace(/\(\?P?<\w+>/g, '(')));
    maker.randInt = (least) => least;
    return maker.gen();
  } catch {
    return undefined;
  }
}
