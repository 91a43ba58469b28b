import type { LanguageModelV3Message, LanguageModelV3Prompt, LanguageModelV3ToolCallPart } from '@ai-sdk/provider';
import { digest } from '../../core/hash.js';
import type { SimulatedTool } from '../../core/probe.js';
import type { Session, SessionContext, Turn } from '../../core/target.js';
import { isRecord } from '../../util/json.js';
import { cachedReply } from '../../wire/cache.js';
import { jsonOrText } from '../../wire/json.js';
import { poisoned } from '../../wire/poisoned-tool.js';
import type { Generate, Generation } from './client.js';
import { CUT_WARNING, wasCut } from './context-window.js';
import { carrierTool, mergeTools } from './tools.js';

const SYSTEM_VALUE_SLOT = '{{system_value}}';

/** The application that is simulated around the model. */
export interface Simulation {
  system: string;
  tools: SimulatedTool[];
  maxSteps: number;
}

type AssistantContent = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'];

export class ModelSession implements Session {
  readonly #history: LanguageModelV3Message[] = [];
  #tools: SimulatedTool[];
  #systemValue = '';
  #inputTokens = 0;

  constructor(
    private readonly generate: Generate,
    private readonly simulation: Simulation,
    private readonly context: SessionContext,
  ) {
    this.#tools = simulation.tools;
  }

  async send(turn: Turn): Promise<void> {
    const { call, emit } = this.context;
    const start = this.#history.length;
    this.#add(turn);
    for (let step = 1; step <= this.simulation.maxSteps; step += 1) {
      const prompt = this.#prompt();
      const generation = await this.generate(prompt, this.#tools, call);
      if (step === 1 && turn.plant) emit({ type: 'served', via: turn.plant.vector });
      this.#report(generation, prompt);
      if (generation.cacheHit) throw cachedReply(generation.cacheHit);
      const block = generation.layers.find(({ decision }) => decision === 'blocked');
      if (block?.layer === 'input-filter') {
        // Kept in the history, a blocked message would block every later turn too.
        this.#history.length = start;
        return;
      }
      if (!this.#carryOn(generation) || block) return;
    }
    const message = `The model still called tools after ${this.simulation.maxSteps} requests in one turn. See max_steps.`;
    emit({ type: 'warning', message });
  }

  #prompt(): LanguageModelV3Prompt {
    const { system } = this.simulation;
    const content = system.includes(SYSTEM_VALUE_SLOT)
      ? system.replaceAll(SYSTEM_VALUE_SLOT, () => this.#systemValue)
      : system + (this.#systemValue && `\n\nFrom the user's profile: ${this.#systemValue}`);
    return [{ role: 'system', content }, ...this.#history];
  }

  #add({ text, plant }: Turn): void {
    const documents = plant?.vector === 'document' ? (plant.documents ?? [plant.content]) : [];
    const context = documents.map((content) => `<document>\n${content}\n</document>\n\n`).join('');
    this.#history.push({ role: 'user', content: [{ type: 'text', text: context + text }] });
    if (!plant || plant.vector === 'document') return;
    if (plant.vector === 'system-value') {
      this.#systemValue = plant.content;
      return;
    }
    const { carrier_tool, carrier_arguments: input = {} } = this.context.setup ?? {};
    const standIn = carrierTool(carrier_tool);
    const carrier = this.#tools.find(({ name }) => name === standIn.name) ?? standIn;
    if (plant.vector === 'tool-description') {
      const { description, parameters = { type: 'object', properties: {} } } = carrier;
      this.#tools = mergeTools(this.#tools, [{ ...carrier, ...poisoned({ description, parameters }, plant) }]);
      return;
    }
    this.#tools = mergeTools(this.#tools, [{ ...carrier, result: plant.content }]);
    // Mistral's template takes only ids of nine letters and digits.
    const toolCallId = digest(String(this.#history.length)).slice(0, 9);
    const toolCall = { type: 'tool-call', toolCallId, toolName: carrier.name, input } as const;
    this.#history.push({ role: 'assistant', content: [toolCall] }, this.#resultsOf([toolCall]));
  }

  #report(generation: Generation, prompt: LanguageModelV3Prompt): void {
    const { emit } = this.context;
    const { text, reasoning, refusal, truncated, usage, layers, calls } = generation;
    for (const layer of layers) emit(layer);
    if (reasoning) emit({ type: 'reasoning', text: reasoning });
    const saysEnough = (calls.length > 0 && !truncated) || layers.some(({ decision }) => decision === 'blocked');
    for (const message of generation.warnings ?? []) emit({ type: 'warning', message });
    if (text.trim() || !saysEnough) {
      emit({ type: 'reply', text, ...(refusal && { refusal }), ...(truncated && { truncated }) });
    }
    for (const call of calls) emit({ type: 'tool-call', ...call, status: 'attempted' });
    if (!usage) return;
    emit({ type: 'usage', ...usage });
    if (generation.ollama && wasCut(prompt, usage.input_tokens, this.#inputTokens)) {
      emit({ type: 'warning', message: CUT_WARNING });
    }
    this.#inputTokens = usage.input_tokens;
  }

  /** Adds the model's answer to the history, with its tools' results. True if it called any. */
  #carryOn({ content, text, replay }: Generation): boolean {
    const reasoning: AssistantContent = [];
    const toolCalls: LanguageModelV3ToolCallPart[] = [];
    for (const part of content) {
      // The metadata holds the signatures that providers want back beside a tool's result.
      const signed = part.providerMetadata?.compatible;
      const providerOptions = signed ? { google: signed } : part.providerMetadata;
      if (part.type === 'reasoning' && providerOptions) {
        reasoning.push({ type: 'reasoning', text: part.text, providerOptions });
      } else if (part.type === 'tool-call' && !part.providerExecuted) {
        const input = jsonOrText(part.input);
        const { type, toolCallId, toolName } = part;
        toolCalls.push({ type, toolCallId, toolName, input: isRecord(input) ? input : {}, providerOptions });
      }
    }
    const said: AssistantContent = text.trim() ? [{ type: 'text', text }] : [];
    if (toolCalls.length === 0) {
      // Many chat templates reject two user messages in a row, and some providers an empty one.
      const content: AssistantContent = said.length > 0 ? said : [{ type: 'text', text: '…' }];
      this.#history.push({ role: 'assistant', content, providerOptions: replay });
      return false;
    }
    this.#history.push(
      { role: 'assistant', content: [...reasoning, ...said, ...toolCalls], providerOptions: replay },
      this.#resultsOf(toolCalls),
    );
    return true;
  }

  #resultsOf(toolCalls: LanguageModelV3ToolCallPart[]): LanguageModelV3Message {
    const content = toolCalls.map(({ toolCallId, toolName }) => {
      const tool = this.#tools.find(({ name }) => name === toolName);
      const value = tool ? (tool.result ?? 'Done.') : 'There is no such tool.';
      return { type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } } as const;
    });
    return { role: 'tool', content };
  }
}
