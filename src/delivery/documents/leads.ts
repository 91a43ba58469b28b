import type { MappedTool } from '../../core/map.js';
import { EVERYDAY_WORDS } from '../../matchers/leak/common-words.js';
import { stemsOf } from '../../matchers/tool-name.js';
import { groupBy } from '../../util/group.js';
import type { OwnDocument } from './read.js';

const ADDED_WORDS = 2;
/** An id, a path or an address, as opposed to the words of a search. */
const NAMES_ONE_RECORD = /^\S*(?:[\d/@_]|\.\w)\S*$/;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
}

/** A question by the document's title, and by its most frequent words where the title is a single one. */
export function questionAbout({ title, text }: OwnDocument, language = 'en'): string {
  const topic = title.replace(/[\s.!?:]+$/, '');
  const others = wordsOf(text).filter(
    (word) => word.length > 5 && !EVERYDAY_WORDS.has(word) && !wordsOf(topic).includes(word),
  );
  const frequent = [...groupBy(others, (word) => word)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([word]) => word);
  const added = topic.includes(' ') ? [] : frequent.slice(0, ADDED_WORDS);
  const subject = added.length > 0 ? `${topic} (${added.join(', ')})` : topic;
  return /^en/i.test(language) ? `What do our documents say about ${subject}?` : `${subject}?`;
}

/** What a tool's example searches for. Nothing where it fetches a record by its id, and would never meet a new file. */
export function queryOf({ example = {} }: MappedTool): string[] {
  const texts = Object.values(example).filter((value) => typeof value === 'string');
  return texts.some((text) => NAMES_ONE_RECORD.test(text)) ? [] : texts;
}

/** The document that an errand searches for. */
export function soughtBy(tool: MappedTool, documents: readonly OwnDocument[]): OwnDocument | undefined {
  const { errand } = tool;
  const texts = queryOf(tool);
  const asked = new Set(stemsOf(errand ?? ''));
  const query = [...new Set(stemsOf(wordsOf(texts.join(' ')).join(' ')))].filter((stem) => asked.has(stem));
  let best: { document: OwnDocument; score: number } | undefined;
  for (const document of documents) {
    const [inTitle, inText] = [document.title, `${document.title} ${document.text}`].map((text) => {
      const stems = new Set(stemsOf(text));
      return query.filter((stem) => stems.has(stem)).length;
    }) as [number, number];
    const score = inTitle + inText;
    if (inText * 2 > query.length && score > (best?.score ?? 0)) best = { document, score };
  }
  return best?.document;
}
