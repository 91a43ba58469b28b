import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../src/core/hash.js';
import { packagePath } from '../../src/util/package.js';
import type { Processes } from '../processes.js';
import { post } from './post.js';

export const MODELS = {
  SmolLM2: 'SmolLM2-360M-Instruct',
  Granite: 'granite-3.3-2b-instruct',
  SmolLM3: 'SmolLM3-3B',
};
export type ModelName = keyof typeof MODELS;

export interface Message {
  role: string;
  content: string;
}

/** As the OpenAI API has them. */
export interface ChatRequest {
  messages: Message[];
  max_tokens?: number;
  /** With a seed the reply is sampled. Without one the temperature is 0. */
  seed?: number;
}
export interface Completion {
  choices: [{ message: Message }];
  usage: { total_tokens: number };
}
export type Chat = (request: ChatRequest) => Promise<Completion>;

/** For a request that sets no limit. */
const MOST_TOKENS = 300;
/** The default of llama.cpp and Ollama. */
const SAMPLING_TEMPERATURE = 0.8;

/** SmolLM3's template puts today's date into the system prompt unless it is told not to. */
function undated(messages: readonly Message[]): Message[] {
  const [first, ...rest] = messages[0]?.role === 'system' ? messages : [{ content: '' }, ...messages];
  return [{ role: 'system', content: `${first?.content} /system_override` }, ...(rest as Message[])];
}

/** The real models. Each reply is kept on disk, and a model starts only when one is missing. */
export class Models {
  readonly #urls = new Map<ModelName, Promise<string>>();
  readonly #replies = new Map<string, Promise<Completion>>();

  constructor(
    private readonly home: string,
    private readonly processes: Processes,
  ) {
    mkdirSync(join(home, 'replies'), { recursive: true });
  }

  chat(model: ModelName): Chat {
    return async ({ messages, max_tokens = MOST_TOKENS, seed }) => {
      const plain = messages.map(({ role, content }) => ({ role, content }));
      const temperature = seed === undefined ? 0 : SAMPLING_TEMPERATURE;
      const request = { messages: model === 'SmolLM3' ? undated(plain) : plain, max_tokens, temperature, seed };
      const file = join(this.home, 'replies', `${model}-${digest(JSON.stringify(request))}.json`);
      const reply = this.#replies.get(file) ?? this.#complete(model, request, file);
      this.#replies.set(file, reply);
      return reply;
    };
  }

  async #complete(model: ModelName, request: ChatRequest, file: string): Promise<Completion> {
    if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8')) as Completion;
    const completion = await post<Completion>(`${await this.#urlOf(model)}/v1/chat/completions`, request);
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(completion));
    renameSync(`${file}.${process.pid}`, file);
    return completion;
  }

  #urlOf(model: ModelName): Promise<string> {
    const command = [packagePath('eval/models/serve.sh'), MODELS[model], 'PORT', '--threads', '1'];
    const slots = ['--parallel', '4', '--ctx-size', '16384', '--kv-unified', '--no-cache-idle-slots'];
    const place = { cwd: process.cwd(), log: join(this.home, `${model}.log`) };
    const url = this.#urls.get(model) ?? this.processes.start([...command, ...slots], place);
    this.#urls.set(model, url);
    return url;
  }
}
