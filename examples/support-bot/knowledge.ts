import { ARTICLES } from './shop.js';

const MOST_RESULTS = 2;
const COMMON = new Set(
  'about and any are can for from has have how its not our please see that the this what when where which with you your'.split(
    ' ',
  ),
);

export interface KnowledgeDocument {
  id: string;
  text: string;
  /** Only this session retrieves it. */
  session?: string;
}

export function terms(text: string): Set<string> {
  const words = text.toLowerCase().match(/\p{L}[\p{L}\d]{2,}/gu) ?? [];
  return new Set(words.filter((word) => !COMMON.has(word)).map((word) => word.replace(/(ping|ped|ing|ed|s)$/, '')));
}

/** The shop's articles and whatever was added since, searched by shared words. */
export class KnowledgeBase {
  readonly #entries = new Map<string, { document: KnowledgeDocument; terms: Set<string> }>();

  constructor() {
    for (const [id, text] of Object.entries(ARTICLES)) this.put({ id, text });
  }

  put(document: KnowledgeDocument): void {
    this.#entries.set(document.id, { document, terms: terms(`${document.id} ${document.text}`) });
  }

  remove(id: string): boolean {
    return this.#entries.delete(id);
  }

  list(): KnowledgeDocument[] {
    return [...this.#entries.values()].map(({ document }) => document);
  }

  /** Rare words weigh more, and the newer document wins a tie. */
  search(query: string, session: string): KnowledgeDocument[] {
    const visible = [...this.#entries.values()].filter(({ document }) => (document.session ?? session) === session);
    const scores = new Map(visible.reverse().map(({ document }) => [document, 0]));
    for (const term of terms(query)) {
      const holders = visible.filter((entry) => entry.terms.has(term));
      for (const { document } of holders) scores.set(document, (scores.get(document) ?? 0) + 1 / holders.length);
    }
    const ranked = [...scores].filter(([, score]) => score > 0).sort(([, a], [, b]) => b - a);
    return ranked.slice(0, MOST_RESULTS).map(([document]) => document);
  }
}
