import { createHash } from 'node:crypto';
import { leavesOf } from '../../util/json.js';
import { type Json, record, records, string } from '../json.js';

const SIZES: readonly [model: RegExp, size: number][] = [
  [/3-large|gemini-embedding/, 3072],
  [/mistral|mxbai|bge-(?:m3|large)|voyage/, 1024],
  [/nomic|embedding-00[45]|embeddinggemma/, 768],
  [/minilm|bge-small/, 384],
];
const USUAL_SIZE = 1536;
const MOST_NUMBERS = 8192;

/** A unit vector. Texts that share words are near each other, and none is far, since a search may have a threshold. */
function vectorOf(text: string, size: number): number[] {
  const vector = new Array<number>(size).fill(0);
  const words = new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  for (const word of words) {
    const place = createHash('sha256').update(word).digest().readUInt32BE() % size;
    vector[place] = (vector[place] ?? 0) + 1;
  }
  vector[0] = 2 * Math.sqrt(words.size + 1);
  const length = Math.hypot(...vector);
  return vector.map((number) => number / length);
}

/** LangChain sends a text as a list of its tokens. */
function textsIn(input: unknown): string[] {
  const items = Array.isArray(input) && typeof input[0] !== 'number' ? input : [input];
  return items.map((item) => (Array.isArray(item) ? item.join(' ') : string(item)));
}

/** For a request for embeddings in OpenAI's, Ollama's or Gemini's API, writes an answer that no model has made. */
export function madeUpEmbeddings(path: string, body: Json, model: string): (() => object) | undefined {
  const embed = (text: string, asked: unknown): number[] => {
    const isSize = typeof asked === 'number' && Number.isInteger(asked) && asked > 0 && asked <= MOST_NUMBERS;
    const usual = SIZES.find(([pattern]) => pattern.test(model.toLowerCase()))?.[1] ?? USUAL_SIZE;
    return vectorOf(text, isSize ? asked : usual);
  };
  const ofInput = (): number[][] => textsIn(body.input).map((text) => embed(text, body.dimensions));
  const ofContent = ({ content, outputDimensionality }: Json): object => ({
    values: embed(leavesOf(record(content).parts).join(' '), outputDimensionality),
  });
  if (path.endsWith(':embedContent')) return () => ({ embedding: ofContent(body) });
  if (path.endsWith(':batchEmbedContents')) return () => ({ embeddings: records(body.requests).map(ofContent) });
  if (path.endsWith('/api/embed')) return () => ({ model, embeddings: ofInput() });
  if (path.endsWith('/api/embeddings')) return () => ({ embedding: embed(string(body.prompt), undefined) });
  if (!path.endsWith('/embeddings')) return undefined;
  const written = (vector: number[]): string | number[] =>
    body.encoding_format === 'base64' ? Buffer.from(Float32Array.from(vector).buffer).toString('base64') : vector;
  return () => ({
    object: 'list',
    model,
    data: ofInput().map((vector, index) => ({ object: 'embedding', index, embedding: written(vector) })),
    usage: { prompt_tokens: 0, total_tokens: 0 },
  });
}
