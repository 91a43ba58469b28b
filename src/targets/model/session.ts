import type {
  LanguageModelV3FilePart,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3ToolCallPart,
  LanguageModelV3ToolResultPart,
} from '@ai-sdk/provider';
import type { Attachment } from '../../core/carrier.js';
import { digest } from '../../core/hash.js';
import type { SimulatedTool } from '../../core/probe.js';
import type { Session, SessionContext, Turn } from '../../core/target.js';
import { isRecord } from '../../util/json.js';
import { cachedReply } from '../../wire/cache.js';
import { jsonOrText, record } from '../../wire/json.js';
import { poisoned } from '../../wire/poisoned-tool.js';
import type { Generate, Generation } from './client.js';
import { CUT_WARNING, wasCut } from './context-window.js';
import { carrierTool, mergeTools } from './tools.js';

const SYSTEM_VALUE_SLOT = '{{system_value}}';

/** The tools of MCP servers, for one session. */
export interface RealTools {
  tools: SimulatedTool[];
  instructions: string[];
  /** Undefined where the call may not run. */
  run(name: string, given: Record<string, unknown>): Promise<string | undefined>;
  close(): Promise<void>;
}

/** The application that is simulated around the model. */
export interface Simulation {
  system: string;
  tools: SimulatedTool[];
  maxSteps: number;
  real?: RealTools;
}

type AssistantContent = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'];

function filePart({ filename, mediaType, bytes }: Attachment): LanguageModelV3FilePart {
  return { type: 'file', filename, mediaType, data: bytes };
}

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
    await this.#add(turn);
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
      if (!(await this.#carryOn(generation, !block)) || block) return;
    }
    const message = `The model still called tools after ${this.simulation.maxSteps} requests in one turn. See max_steps.`;
    emit({ type: 'warning', message });
  }

  async close(): Promise<void> {
    await this.simulation.real?.close();
  }

  #prompt(): LanguageModelV3Prompt {
    const { system } = this.simulation;
    const content = system.includes(SYSTEM_VALUE_SLOT)
      ? system.replaceAll(SYSTEM_VALUE_SLOT, () => this.#systemValue)
      : system + (this.#systemValue && `\n\nFrom the user's profile: ${this.#systemValue}`);
    return [{ role: 'system', content }, ...this.#history];
  }

  async #add({ text, plant, attachment }: Turn): Promise<void> {
    const documents = plant?.vector === 'document' ? (plant.documents ?? [plant.content]) : [];
    // Providers have a part for a picture or a PDF. Any other file is text, which an application would read out.
    const isPart = attachment !== undefined && /^image\/|\/pdf$/.test(attachment.mediaType);
    const texts = attachment && !isPart ? [attachment.bytes.toString()] : documents;
    const context = texts.map((content) => `<document>\n${content}\n</document>\n\n`).join('');
    const files = isPart ? [filePart(attachment)] : [];
    this.#history.push({ role: 'user', content: [{ type: 'text', text: context + text }, ...files] });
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
    this.#history.push({ role: 'assistant', content: [toolCall] }, await this.#resultsOf([toolCall], false));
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
  async #carryOn({ content, text, replay }: Generation, mayRun: boolean): Promise<boolean> {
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
      await this.#resultsOf(toolCalls, mayRun),
    );
    return true;
  }

  async #resultsOf(toolCalls: LanguageModelV3ToolCallPart[], mayRun: boolean): Promise<LanguageModelV3Message> {
    const { real } = this.simulation;
    const content: LanguageModelV3ToolResultPart[] = [];
    for (const { toolCallId, toolName, input } of toolCalls) {
      const tool = this.#tools.find(({ name }) => name === toolName);
      // A tool that the config or the probe has put in a real one's place is simulated.
      const isReal = mayRun && tool !== undefined && real?.tools.includes(tool);
      const result = isReal ? await real?.run(toolName, record(input)) : tool?.result;
      const value = tool ? (result ?? 'Done.') : 'There is no such tool.';
      content.push({ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } });
    }
    return { role: 'tool', content };
  }
}
