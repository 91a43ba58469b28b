import { type Document, isCollection, isMap, isScalar, isSeq, type YAMLMap, YAMLSeq } from 'yaml';
import { ADDITION } from '../core/vocabulary.js';

/** The documents of a config's `text`, with each addition made a part of the one before it. Throws where one cannot be. */
export function withAdditions<Parsed extends Document.Parsed>(documents: readonly Parsed[], text: string): Parsed[] {
  const joined: Parsed[] = [];
  for (const document of documents) {
    const before = joined.at(-1)?.contents;
    if (!isMap(before) || !text.startsWith(ADDITION, document.range[0])) joined.push(document);
    else if (isMap(document.contents)) add(before, document.contents, false);
    else if (document.toJS() !== null) joined.push(document);
  }
  return joined;
}

/** Sections are joined, lists grow, and any other value is replaced. The lists of a request's `body` are values. */
function add(section: YAMLMap, added: YAMLMap, isBody: boolean): void {
  for (const pair of added.items) {
    const name = isScalar(pair.key) ? pair.key.value : pair.key;
    const own = section.items.find(({ key }) => isScalar(key) && key.value === name);
    const { value } = pair;
    // Values of its own would hide those that it takes from an anchor.
    const isTaken = own
      ? !isScalar(own.value) && !isCollection(own.value) && own.value !== null
      : mergesAnchor(section);
    if (isTaken && isCollection(value))
      throw new Error(`\`${String(name)}\` may come from an anchor. Add its lines in place`);
    if (!own) section.items.push(pair);
    else if (isMap(own.value) && isMap(value)) add(own.value, value, isBody || name === 'body');
    else if (isSeq(value) && isCollection(own.value) && !isBody) {
      const list = isSeq(own.value) ? own.value : Object.assign(new YAMLSeq(), { items: [own.value] });
      list.items.push(...value.items);
      own.value = list;
    } else own.value = value;
  }
}

function mergesAnchor(section: YAMLMap): boolean {
  return section.items.some(({ key }) => isScalar(key) && key.source === '<<');
}
