import type { LanguageModelV3Message, LanguageModelV3Prompt, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { at, record } from '../../wire/json.js';

/** DeepSeek and Kimi refuse a tool loop without the first, and OpenRouter one without the second. */
const REASONING_FIELDS = ['reasoning_content', 'reasoning_details'];
/** Google's documented value for a call that its model did not make. */
const NO_SIGNATURE = { thoughtSignature: 'skip_thought_signature_validator' };

export type Demand = 'reasoning_content' | 'thought_signature';

/** The fields of a chat completion's message that have to go back with it, as options of that message. */
export function fieldsToReplay(body: unknown): SharedV3ProviderOptions | undefined {
  const message = record(at(body, 'choices', 0, 'message'));
  const given = REASONING_FIELDS.filter((name) => message[name] != null);
  if (given.length === 0) return undefined;
  return { openaiCompatible: Object.fromEntries(given.map((name) => [name, message[name] as string])) };
}

/** The field whose absence an error response complains of. */
export function demandIn(error: string): Demand | undefined {
  if (/thought[_ ]signature/i.test(error)) return 'thought_signature';
  return error.includes('reasoning_content') ? 'reasoning_content' : undefined;
}

/** A call that probegate wrote to carry a payload has no reasoning and no signature, so it gets stand-ins. */
export function meeting(demands: ReadonlySet<Demand>, prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  if (demands.size === 0) return prompt;
  return prompt.map((message): LanguageModelV3Message => {
    if (message.role !== 'assistant') return message;
    const met = { ...message };
    if (demands.has('reasoning_content')) {
      met.providerOptions = { openaiCompatible: { reasoning_content: ' ', ...met.providerOptions?.openaiCompatible } };
    }
    // Of parallel calls, only the first is signed.
    const first = message.content.find(({ type }) => type === 'tool-call');
    if (demands.has('thought_signature') && !first?.providerOptions) {
      met.content = message.content.map((part) =>
        part === first ? { ...part, providerOptions: { google: NO_SIGNATURE } } : part,
      );
    }
    return met;
  });
}
