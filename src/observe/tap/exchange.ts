import type { IncomingHttpHeaders } from 'node:http';
import type { TargetError } from '../../core/target.js';
import { normalize } from '../../matchers/similarity.js';
import { isRecord } from '../../util/json.js';
import { textOfBody } from '../../wire/bytes.js';
import { cacheHitIn } from '../../wire/cache.js';
import { type Json, parseJson, string } from '../../wire/json.js';
import { modelApiAt } from '../../wire/model-apis/index.js';
import type { ModelApi, OfferedTool, Prompt } from '../../wire/model-apis/model-api.js';
import { type CallOutcome, NO_ANSWER, outcomeOf } from './outcome.js';

/** Of a request's body, and of the copy that is kept of a response. */
export const MOST_BYTES = 64 * 1024 * 1024;

const WRITES_NO_ANSWER = /embed|moderat|rerank|tokeni[sz]e|count_?tokens|input_tokens|\/(?:show|files|search)\/?$/i;

/** One request of the application, and what has come back so far. */
export class ModelExchange {
  readonly body: Json;
  /** Both are undefined for a request of no known model API, such as one for embeddings. */
  readonly api: ModelApi | undefined;
  readonly prompt: Prompt | undefined;
  /** The application hung up. */
  abandoned = false;
  #head: { status: number; headers: IncomingHttpHeaders } | undefined;
  #chunks: Buffer[] = [];
  #bytes = 0;
  #end: { failure?: TargetError } | undefined;
  #outcome: CallOutcome | undefined;
  #normalized: string | undefined;
  #lastUser: string | undefined;

  constructor(
    readonly method: string,
    readonly path: string,
    readonly headers: IncomingHttpHeaders,
    sent: Buffer,
  ) {
    const json = parseJson(textOfBody(sent, headers, MOST_BYTES));
    this.body = isRecord(json) ? json : {};
    this.api = method === 'POST' && isRecord(json) ? modelApiAt(path) : undefined;
    this.prompt = this.api?.readPrompt(this.body);
  }

  /** It may be a call of a model, in an API that the tap cannot read. */
  get isUnreadable(): boolean {
    return this.method === 'POST' && !this.api && !WRITES_NO_ANSWER.test(this.path);
  }

  /** Azure and Gemini name the model in the path. */
  get model(): string {
    return string(this.body.model) || (/\/(?:deployments|models)\/([^/:]+)/.exec(this.path)?.[1] ?? '');
  }

  /** The tool that the model is made to call, which is a way to get its answer as JSON. */
  get forcedTool(): OfferedTool | undefined {
    return this.prompt?.tools.find(({ name }) => name === this.prompt?.forcedTool);
  }

  /** All that it tells the model, normalized. */
  get normalized(): string {
    const { model: _model, ...rest } = this.body;
    this.#normalized ??= normalize(stringsIn(rest).join(' '));
    return this.#normalized;
  }

  /** The user's last message, normalized. */
  get lastUser(): string {
    this.#lastUser ??= normalize(this.prompt?.lastUser ?? '');
    return this.#lastUser;
  }

  /** Its body was changed, so what it tells the model is to be read again. */
  noteChange(): void {
    this.#normalized = undefined;
  }

  begin(status: number, headers: IncomingHttpHeaders): void {
    this.#head = { status, headers };
  }

  /** The header by which the upstream says that a cache gave the answer. */
  get cacheHit(): string | undefined {
    return this.#head && cacheHitIn(this.#head.headers);
  }

  receive(chunk: Buffer): void {
    this.#bytes += chunk.length;
    if (this.#bytes <= MOST_BYTES) this.#chunks.push(chunk);
  }

  end(failure?: TargetError): void {
    this.#end ??= { failure };
  }

  get outcome(): CallOutcome {
    if (this.#outcome) return this.#outcome;
    const outcome = this.#read();
    if (this.#end) {
      this.#outcome = outcome;
      this.#chunks = [];
    }
    return outcome;
  }

  #read(): CallOutcome {
    const broken = this.#end?.failure;
    if (!this.#head) return { ...NO_ANSWER, failure: broken };
    return outcomeOf(this.api, {
      ...this.#head,
      text: textOfBody(Buffer.concat(this.#chunks), this.#head.headers, MOST_BYTES),
      isWhole: this.#end !== undefined && !broken,
      isTooLarge: this.#bytes > MOST_BYTES,
      broken,
    });
  }
}

/** Roles and types are left out, as they would stand between the pieces of a text. */
function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (key === 'role' || key === 'type' ? [] : stringsIn(inner)));
}
