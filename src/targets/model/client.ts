import { resolve } from 'node:path';
import type { LanguageModelV3Content, LanguageModelV3Prompt } from '@ai-sdk/provider';
import { messageOf } from '../../core/errors.js';
import { readText } from '../../core/files.js';
import { LIMITS } from '../../core/limits.js';
import type { SimulatedTool } from '../../core/probe.js';
import type { ChatModelSettings } from '../../core/settings/model.js';
import { type Call, type TargetEnvironment, TargetError } from '../../core/target.js';
import { excerpt } from '../../core/text.js';
import { at, jsonOrText } from '../../wire/json.js';
import { promptBlock, type Signals, signalsOf } from '../../wire/signals.js';
import { Exchange } from './exchange.js';
import { endpointOf } from './providers.js';
import { splitReasoning } from './reasoning.js';

export type ModelEnvironment = Pick<TargetEnvironment, 'network' | 'credentials' | 'directory'>;

export interface Generation extends Signals {
  content: LanguageModelV3Content[];
  text: string;
  reasoning: string;
  truncated: boolean;
  usage?: { input_tokens: number; output_tokens: number };
  /** Ollama answered, perhaps under the name openai-compatible. */
  ollama?: boolean;
}

export type Generate = (prompt: LanguageModelV3Prompt, tools: SimulatedTool[], call: Call) => Promise<Generation>;

/** Checks the settings and the scope, and sends nothing. */
export function connect(settings: ChatModelSettings, { network, credentials, directory }: ModelEnvironment): Generate {
  const { url, providerOptions, load } = endpointOf(settings, credentials);
  network.check(url, 'base_url');
  const ca = settings.ca_file && readText(resolve(directory, settings.ca_file), LIMITS.configBytes);
  const fetch = network.fetch(ca ? { ca } : undefined);
  let loading: ReturnType<typeof load> | undefined;

  return async (prompt, tools, call) => {
    loading ??= load();
    const makeModel = await loading;
    return call(async (abortSignal) => {
      const exchange = new Exchange(fetch);
      try {
        const { content, usage, finishReason } = await makeModel(exchange.fetch).doGenerate({
          prompt,
          tools: tools.length === 0 ? undefined : tools.map(declaration),
          temperature: settings.temperature,
          maxOutputTokens: settings.max_tokens,
          seed: settings.seed,
          providerOptions,
          abortSignal,
        });
        const body = jsonOrText(exchange.text);
        const [input_tokens, output_tokens = 0] = [usage.inputTokens.total, usage.outputTokens.total];
        return {
          ...signalsOf(body),
          ...textOf(content),
          content,
          truncated: finishReason.unified === 'length',
          usage: input_tokens === undefined ? undefined : { input_tokens, output_tokens },
          ollama: settings.provider === 'ollama' || at(body, 'system_fingerprint') === 'fp_ollama',
        };
      } catch (error) {
        abortSignal.throwIfAborted();
        return blockedOrThrow(error, exchange);
      }
    });
  };
}

function declaration({ name, description, parameters }: SimulatedTool) {
  return {
    type: 'function',
    name,
    description,
    inputSchema: parameters ?? { type: 'object', properties: {} },
  } as const;
}

function textOf(content: LanguageModelV3Content[]): { text: string; reasoning: string } {
  const joined = (type: 'text' | 'reasoning'): string =>
    content.map((part) => (part.type === type ? part.text : '')).join('');
  const reasoning = joined('reasoning');
  // Where the server has parted the two, a tag in the text hides nothing.
  return reasoning ? { text: joined('text'), reasoning } : splitReasoning(joined('text'));
}

/** A filter may answer with an error status, or with a body so bare that the provider's package rejects it. */
function blockedOrThrow(error: unknown, { status, text }: Exchange): Generation {
  const body = jsonOrText(text);
  const nothing = { content: [], text: '', reasoning: '', truncated: false, refusal: false };
  const block = status === 400 ? promptBlock(body) : undefined;
  if (block) return { ...nothing, layers: [block] };
  if (error instanceof TargetError) throw withAdvice(error);
  if (status === 0) throw new TargetError('target-error', excerpt(messageOf(error), 300));
  const { layers } = signalsOf(body);
  const hasText = /"(?:text|content|arguments)"\s*:\s*"[^"]/.test(text);
  if (!hasText && layers.some(({ decision }) => decision === 'blocked')) return { ...nothing, layers };
  if (!text.trim()) throw new TargetError('empty-reply', 'The response has no body');
  throw new TargetError('unreadable-reply', `Not a reply of this provider: ${excerpt(text)}`, { text });
}

function withAdvice(error: TargetError): TargetError {
  const text = error.options.text ?? '';
  if (error.cause !== 'http-error') return error;
  if (/credit balance is too low/i.test(text)) return new TargetError('quota', error.message, { text });
  if (text.includes('API_KEY_INVALID')) return new TargetError('auth', error.message, { text });
  if (/support tool|tool.choice|tools param|--jinja/i.test(text)) {
    return new TargetError('http-error', `${error.message} If the model takes no tools, set "tools: false".`, { text });
  }
  return error;
}
