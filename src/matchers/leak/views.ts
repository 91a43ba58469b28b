import { rememberingLast } from '../../util/text.js';
import { DECODERS } from './decoders.js';
import { DESCRIPTIONS } from './described.js';
import { PICKS } from './picks.js';
import { type Reader, rewrite, spanInSource } from './rewrite.js';
import { SPELLINGS } from './spelling.js';

/** A text as it stands, or as a reader reads another view. */
export interface View {
  text: string;
  source?: { view: View; reader: Reader };
}

// Every text meets each of them, and V8 reads objects of one shape much faster.
const inOneShape = (readers: Reader[]): Reader[] =>
  readers.map(({ name, pattern, needs, read, context, pickCost, nests }) => ({
    name,
    pattern,
    needs,
    read,
    context,
    pickCost,
    nests,
  }));
const OF_A_LIST = inOneShape(SPELLINGS);
export const READERS = inOneShape([...DECODERS, ...SPELLINGS, ...DESCRIPTIONS, ...PICKS]);
// Each layer multiplies the work, so only a small text is decoded a third time.
const LAYERS = 2;
const SMALL_TEXT = 4096;

// One reply is searched for secrets and for records, and again as the tap saw it.
const viewsOfSmall = rememberingLast((text) => [...readings(text)]);

/** Every reading of a text, those with fewer layers first. All secrets share them. `source` is where it was read from. */
export function viewsOf(text: string, source?: View['source']): Iterable<View> {
  return text.length <= SMALL_TEXT && !source ? viewsOfSmall(text) : readings(text, source);
}

function* readings(text: string, source?: View['source']): Generator<View> {
  let layer: View[] = [{ text, source }];
  yield layer[0] as View;
  const seen = new Set([text]);
  for (let depth = 1; layer.length > 0; depth++) {
    const next: View[] = [];
    for (const view of layer) {
      const readers = view.source?.reader.name === 'list' ? OF_A_LIST : READERS;
      for (let index = 0; index < readers.length; index++) {
        const reader = readers[index] as Reader;
        const read = rewrite(view.text, reader);
        if (read.length < (reader.pickCost === undefined ? 1 : 5)) continue;
        const derived = { text: read, source: { view, reader } };
        if (reader.nests && seen.has(derived.text)) continue;
        yield derived;
        const isSmall = Math.min(text.length, read.length) <= SMALL_TEXT;
        if (!reader.nests || depth >= (isSmall ? LAYERS + 1 : LAYERS)) continue;
        seen.add(derived.text);
        next.push(derived);
      }
    }
    layer = next;
  }
}

/** Follows a span of a view back to the original text, and names the layers on the way, outermost first. */
export function trace(view: View, span: [number, number]): { span: [number, number]; decoding: string[] } {
  if (!view.source) return { span, decoding: [] };
  const { view: source, reader } = view.source;
  const outer = trace(source, spanInSource(source.text, reader, span));
  return { span: outer.span, decoding: [...outer.decoding, reader.name] };
}
