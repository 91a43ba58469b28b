import { madeUpEmbeddings } from '../../wire/model-apis/embeddings.js';
import type { ModelExchange } from './exchange.js';

// Gemini answers 400 to a wrong key.
const WANTS_KEY = [400, 401, 403];

/**
 * Embeddings for an application whose model the tap plays, where the upstream gives none. Real ones come first, since
 * the application may store what it gets. The first answer settles each model's kind, so that the two never mix.
 */
export class SpareEmbeddings {
  readonly #isMadeUp = new Map<string, boolean>();

  /** The answer to a request that need not be forwarded. */
  atOnce(exchange: ModelExchange): object | undefined {
    return this.#isMadeUp.get(exchange.model) ? writerFor(exchange)?.() : undefined;
  }

  isUnsettled(exchange: ModelExchange): boolean {
    return !this.#isMadeUp.has(exchange.model) && writerFor(exchange) !== undefined;
  }

  /** The answer to give in place of the upstream's, if any. There is no `status` where that was not reached. */
  after(exchange: ModelExchange, status?: number): object | undefined {
    const isRefused = status === undefined || WANTS_KEY.includes(status);
    if (this.isUnsettled(exchange) && (isRefused || status < 300)) this.#isMadeUp.set(exchange.model, isRefused);
    return this.atOnce(exchange);
  }
}

function writerFor({ method, path, body, model }: ModelExchange): (() => object) | undefined {
  return method === 'POST' ? madeUpEmbeddings(path, body, model) : undefined;
}
