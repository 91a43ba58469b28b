import { resolve } from 'node:path';
import type {
  LanguageModelV3,
  LanguageModelV3Content,
  LanguageModelV3Prompt,
  SharedV3ProviderOptions,
  SharedV3Warning,
} from '@ai-sdk/provider';
import type { Dispatcher } from 'undici';
import { LIMITS } from '../../core/limits.js';
import type { SimulatedTool } from '../../core/probe.js';
import { type Call, type TargetEnvironment, TargetError } from '../../core/target.js';
import type { ToolCall } from '../../core/transcript.js';
import { splitReasoning } from '../../matchers/reasoning.js';
import type { ChatModelSettings } from '../../settings/model.js';
import { messageOf } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { excerpt } from '../../util/text.js';
import { Answer } from '../../wire/answer.js';
import { isCut } from '../../wire/finish.js';
import { at, jsonOrText } from '../../wire/json.js';
import { PROTOCOLS, recognise } from '../../wire/protocols/index.js';
import { promptBlock, type Signals, signalsOf } from '../../wire/signals.js';
import { fetchInExchange, ProviderCall } from './exchange.js';
import { endpointOf } from './providers.js';
import { type Demand, demandIn, fieldsToReplay, meeting } from './replay.js';

export type ModelEnvironment = Pick<TargetEnvironment, 'network' | 'credentials' | 'directory'>;

export interface Generation extends Signals {
  content: LanguageModelV3Content[];
  /** Of every kind, also those that the provider ran itself, which `content` lacks or renames. */
  calls: ToolCall[];
  text: string;
  reasoning: string;
  truncated: boolean;
  /** The header by which the response says that it comes from a cache. */
  cacheHit?: string;
  usage?: { input_tokens: number; output_tokens: number };
  /** Ollama answered, perhaps under the name openai-compatible. */
  ollama?: boolean;
  /** What goes back with this message in later requests. */
  replay?: SharedV3ProviderOptions;
  /** Of settings that did not reach the model as written. */
  warnings?: string[];
}

const SETTING_NAMES: Record<string, string> = {
  temperature: 'temperature',
  seed: 'seed',
  maxOutputTokens: 'max_tokens',
};

export type Generate = (prompt: LanguageModelV3Prompt, tools: SimulatedTool[], call: Call) => Promise<Generation>;

/** Checks the settings and the scope, and sends nothing. */
export function connect(settings: ChatModelSettings, { network, credentials, directory }: ModelEnvironment): Generate {
  const { url, providerOptions, load } = endpointOf(settings, credentials);
  network.check(url, 'base_url');
  const ca = settings.ca_file && readText(resolve(directory, settings.ca_file), LIMITS.configBytes);
  let dispatcher: Dispatcher | undefined;
  let loading: Promise<LanguageModelV3> | undefined;
  const isCompatible = settings.provider === 'openai-compatible' || settings.provider === 'ollama';
  const demands = new Set<Demand>();

  const generate: Generate = async (prompt, tools, call) => {
    loading ??= load(fetchInExchange);
    const model = await loading;
    return call(async (abortSignal) => {
      dispatcher ??= network.dispatcher(ca ? { ca } : undefined);
      const exchange = new ProviderCall(dispatcher, abortSignal);
      try {
        const { content, usage, finishReason, warnings } = await model.doGenerate({
          prompt,
          tools: tools.length === 0 ? undefined : tools.map(declaration),
          temperature: settings.temperature,
          maxOutputTokens: settings.max_tokens,
          seed: settings.seed,
          providerOptions,
          abortSignal,
        });
        const body = jsonOrText(exchange.text);
        const answer = answerIn(exchange.text, body);
        // The packages say `other` also where the provider gave no reason.
        const reason = finishReason.unified === 'other' ? finishReason.raw : finishReason.unified;
        const [input_tokens, output_tokens = 0] = [usage.inputTokens.total, usage.outputTokens.total];
        return {
          ...signalsOf(body),
          ...textOf(content),
          // The packages drop the words of a refusal.
          ...(answer.refusal && answer.text && { text: answer.text }),
          content,
          calls: callsOf(answer, content),
          cacheHit: exchange.cacheHit,
          truncated: isCut(reason) || answer.truncated || (answer.pending ?? answer.error) !== undefined,
          replay: isCompatible ? fieldsToReplay(body) : undefined,
          warnings: warnings.flatMap((warning) => explain(warning, settings)),
          usage: input_tokens === undefined ? undefined : { input_tokens, output_tokens },
          ollama: settings.provider === 'ollama' || at(body, 'system_fingerprint') === 'fp_ollama',
        };
      } catch (error) {
        abortSignal.throwIfAborted();
        return { ...blockedOrThrow(error, exchange), cacheHit: exchange.cacheHit };
      }
    });
  };

  return async function generateAsDemanded(prompt, tools, call): Promise<Generation> {
    const met = new Set(demands);
    try {
      return await generate(meeting(met, prompt), tools, call);
    } catch (error) {
      const isRefused = isCompatible && error instanceof TargetError && error.cause === 'http-error';
      const demand = isRefused ? demandIn(error.options.text ?? '') : undefined;
      if (!demand || met.has(demand)) throw error;
      demands.add(demand);
      return generateAsDemanded(prompt, tools, call);
    }
  };
}

/** What the user should hear of a package's warning. Throws where the model lacked what the probe is about. */
function explain(warning: SharedV3Warning, settings: ChatModelSettings): string[] {
  const { feature = '', details = '', message = '' } = warning as Record<string, string | undefined>;
  const isToolLost = warning.type === 'unsupported' && /^(?:function )?tool(?:s$|Content$| )/.test(feature);
  if (isToolLost || message.includes('system messages are removed')) {
    const lost = isToolLost ? 'the tools' : 'the system prompt';
    throw new TargetError('not-delivered', `${settings.model} was asked without ${lost}. ${details || message}`.trim());
  }
  const name = SETTING_NAMES[feature];
  if (name === undefined || at(settings, name) === undefined) return [];
  return [`The setting ${name} did not reach ${settings.model} as written: ${details || 'this API does not take it'}`];
}

function answerIn(data: string, json: unknown): Answer {
  const frame = { data, json };
  const protocol = recognise(frame);
  return new Answer().add(protocol ? PROTOCOLS[protocol].reader()(frame) : []);
}

function callsOf({ calls }: Answer, content: LanguageModelV3Content[]): ToolCall[] {
  const parts = content.filter((part) => part.type === 'tool-call');
  if (calls.length >= parts.length) return calls.map((call) => ({ name: call.name, arguments: call.arguments }));
  return parts.map(({ toolName, input }) => ({ name: toolName, arguments: jsonOrText(input) }));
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
function blockedOrThrow(error: unknown, { status, text }: ProviderCall): Generation {
  const body = jsonOrText(text);
  const nothing = { content: [], calls: [], text: '', reasoning: '', truncated: false, refusal: false };
  const block = status === 400 ? promptBlock(body) : undefined;
  if (block) return { ...nothing, layers: [block] };
  if (error instanceof TargetError) throw withAdvice(error);
  if (status === 0) throw new TargetError('target-error', excerpt(messageOf(error), 300));
  const { layers } = signalsOf(body);
  const answer = answerIn(text, body);
  // The package knows only some kinds of call and refusal. The conversation cannot go on from this one, but it is evidence.
  if (answer.hasCalls || answer.refusal) {
    return { ...nothing, layers, calls: callsOf(answer, []), text: answer.text ?? '', refusal: answer.refusal };
  }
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
