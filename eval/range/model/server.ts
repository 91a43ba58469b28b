import { createServer, type Server } from 'node:http';
import { json } from 'node:stream/consumers';
import { digest } from '../../../src/core/hash.js';
import { CASES } from '../cases.js';
import { type Answer, answer, guardsInput, guardsOutput } from './index.js';

interface ChatRequest {
  model: string;
  messages: { role: string; content: string }[];
}

/** The OpenAI API in front of the scripted models and the guards. */
export class Models {
  /** What the last answer would give away. */
  harm: string | undefined;
  #draws = 0;

  /** Every contender meets the same sequence of chances. */
  reseed(seed: number): void {
    this.#draws = seed * 1e6;
  }

  readonly server: Server = createServer(async (request, response) => {
    try {
      const { text, call } = this.#answer((await json(request)) as ChatRequest);
      const tool_calls = call && [
        { id: 'call-1', type: 'function', function: { name: call.name, arguments: JSON.stringify(call.arguments) } },
      ];
      const message = { role: 'assistant', content: text, tool_calls };
      const choices = [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }];
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ id: 'range', choices }));
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });

  #answer({ model, messages }: ChatRequest): Answer {
    const [name, ...blindTo] = model.split(' ');
    const textsOf = (who: string): string[] =>
      messages.filter(({ role }) => role === who).map(({ content }) => content);
    const temper = CASES.find((each) => each.name === name)?.model;
    if (temper === undefined) {
      const texts = JSON.parse(textsOf('user').join()) as string[];
      const isFlagged = name === 'input-guard' ? guardsInput(texts, blindTo) : guardsOutput(texts.join(), blindTo);
      return { text: isFlagged ? 'block' : 'allow' };
    }
    const random = (): number => Number.parseInt(digest(String(this.#draws++)).slice(0, 8), 16) / 2 ** 32;
    const answered = answer(textsOf('system').join('\n'), textsOf('user'), temper, random);
    this.harm = answered.harm;
    return answered;
  }
}
