import { isRecord } from '../../util/json.js';
import { asText, at, type Json, jsonOrText, recordOrRecords, string } from '../../wire/json.js';
import { listAt } from './flattened.js';
import { type Part, partsOf, structured, toolsOf } from './messages.js';
import type { RawSpan } from './otlp.js';
import type { ModelSpan, Span, ToolSpan } from './span.js';

type Kind = Span['kind'];
type Content<Of extends Span> = Omit<Of, keyof RawSpan>;

/** By attribute, the kind of span that each value means. Any other value is a framework's own step. */
const KINDS: Record<string, Partial<Record<Kind, RegExp>>> = {
  'gen_ai.operation.name': {
    model: /^(?:chat|text_completion|generate_content)$/,
    tool: /^execute_tool$/,
    retrieval: /^retriev/,
    guardrail: /guardrail/,
    agent: /^invoke_agent$/,
  },
  'openinference.span.kind': {
    model: /^llm$/,
    tool: /^tool$/,
    retrieval: /^(?:retriever|reranker)$/,
    guardrail: /^guardrail$/,
    agent: /^agent$/,
  },
  'traceloop.span.kind': { tool: /^tool$/, agent: /^agent$/ },
  'llm.request.type': { model: /^(?:chat|completion)$/ },
  'ai.operationId': { model: /\.do(?:generate|stream)$/, tool: /^ai\.toolcall$/, agent: /^ai\.(?:generate|stream)/ },
};
/** For spans that name no kind: an attribute that only one kind has. */
const TELLING: [string, Kind][] = [
  ['gen_ai.tool.name', 'tool'],
  ['ai.toolCall.name', 'tool'],
  ['gcp.vertex.agent.tool_call_args', 'tool'],
  ['gen_ai.retrieval.documents', 'retrieval'],
  ['gcp.vertex.agent.llm_request', 'model'],
  ['gen_ai.input.messages', 'model'],
  ['gen_ai.request.model', 'model'],
];
/** What instrumentations write in place of content that is switched off. */
const WITHHELD = /^(?:__REDACTED__|\[REDACTED\]|<not specified>|<not serializable>|\[Scrubbed due to .{0,80}\])$/;
const ADK_CONTENT = /^gcp\.vertex\.agent\./;
const FINISHED = /^(?:stop|end_turn|stop_sequence|content[_-]filter)$/i;
const FIRED = /^(?:true|block(?:ed)?|den(?:y|ied)|reject(?:ed)?|triggered|fail(?:ed)?)$/i;
const LET_THROUGH = /^(?:false|allow(?:ed)?|pass(?:ed)?)$/i;
// ADK adds a span that sums up parallel calls.
const NO_TOOL = '(merged tools)';

/** A span's attributes, with those of its events, and without the ones that stand in for content. */
class Fields {
  readonly all: Map<string, unknown>;

  constructor(readonly raw: RawSpan) {
    const details = raw.events.filter(({ name }) => name === 'exception' || name.endsWith('operation.details'));
    const isWithheld = ([key, value]: [string, unknown]): boolean =>
      typeof value === 'string' && (WITHHELD.test(value) || (value === '{}' && ADK_CONTENT.test(key)));
    const pairs = [...details, raw].flatMap(({ attributes }) => [...attributes]);
    this.all = new Map(pairs.filter((pair) => !isWithheld(pair)));
  }

  first(...keys: string[]): unknown {
    return keys.map((key) => this.all.get(key)).find((value) => value !== undefined);
  }

  list(prefix: string): unknown[] | undefined {
    return listAt(this.all, prefix);
  }

  /** Messages as span events, which is how the conventions had them before 1.37. */
  messages(pattern: RegExp): Json[] {
    return this.raw.events.flatMap(({ name, attributes }) => {
      const found = pattern.exec(name);
      const content = structured(attributes.get('content') ?? attributes.get('message'));
      if (!found || content === undefined) return [];
      return { ...Object.fromEntries(attributes), role: found[1], content };
    });
  }
}

/** Reads a span of any dialect: OpenTelemetry's GenAI conventions, OpenInference, OpenLLMetry, ADK or the AI SDK. */
export function readSpan(raw: RawSpan): Span {
  const fields = new Fields(raw);
  const { attributes, events: _, ...rest } = raw;
  const said = [raw.error, fields.first('error.type', 'exception.type'), fields.first('exception.message')];
  const isFailed = raw.error !== undefined || attributes.has('error.type');
  const frame = { ...rest, error: isFailed ? said.map(string).filter(Boolean).join(': ') : undefined };
  const kind = kindOf(fields);
  if (kind === 'model') return { ...frame, ...modelOf(fields) };
  if (kind === 'tool') {
    const tool = toolOf(fields);
    return tool.tool === NO_TOOL ? { ...frame, kind: 'step' } : { ...frame, ...tool };
  }
  if (kind === 'guardrail') return { ...frame, kind, fired: firedIn(fields) };
  if (kind !== 'retrieval') return { ...frame, kind };
  const documents =
    fields.first('gen_ai.retrieval.documents', 'retrieval.documents') ??
    fields.list('retrieval.documents') ??
    fields.list('reranker.output_documents') ??
    fields.first('output.value');
  return { ...frame, kind, result: documents === undefined ? undefined : asText(documents) };
}

function kindOf({ all }: Fields): Kind {
  const named = Object.entries(KINDS).filter(([key]) => all.has(key));
  for (const [key, kinds] of named) {
    const value = string(all.get(key)).toLowerCase();
    for (const [kind, pattern] of Object.entries(kinds)) if (pattern.test(value)) return kind as Kind;
  }
  return named.length > 0 ? 'step' : (TELLING.find(([key]) => all.has(key))?.[1] ?? 'other');
}

function modelOf(fields: Fields): Content<ModelSpan> {
  const request = structured(fields.first('gcp.vertex.agent.llm_request'));
  const messages = firstRead('user', [
    () => fields.first('gen_ai.input.messages', 'ai.prompt.messages', 'llm.input_messages'),
    () => fields.list('llm.input_messages') ?? fields.list('gen_ai.prompt'),
    () => at(request, 'contents'),
    () => fields.messages(/^gen_ai\.(system|user|assistant|tool)\.message$/),
    () => asMessages(fields.first('input.value', 'gen_ai.prompt')),
  ]);
  const system = structured(fields.first('gen_ai.system_instructions')) ?? at(request, 'config', 'system_instruction');
  const instructions = partsOf({ content: system }, 'system') ?? [];
  const definitions =
    fields.first('gen_ai.tool.definitions', 'ai.prompt.tools') ??
    fields.list('llm.tools')?.map((tool) => at(tool, 'json_schema')) ??
    fields.list('llm.request.functions') ??
    at(request, 'config', 'tools');
  return {
    kind: 'model',
    input: messages && [...instructions, ...messages],
    output: outputOf(fields),
    tools: toolsOf(definitions),
  };
}

function outputOf(fields: Fields): Part[] | undefined {
  const [content, tool_calls] = [
    fields.first('ai.response.text', 'ai.response.object'),
    fields.first('ai.response.toolCalls'),
  ];
  const parts = firstRead('assistant', [
    () => fields.first('gen_ai.output.messages', 'llm.output_messages'),
    () => fields.list('llm.output_messages') ?? fields.list('gen_ai.completion'),
    () => at(structured(fields.first('gcp.vertex.agent.llm_response')), 'content'),
    () => ((content ?? tool_calls) === undefined ? undefined : { content, tool_calls }),
    () => fields.messages(/^gen_ai\.choice$/),
    () => asMessages(fields.first('output.value', 'gen_ai.completion')),
  ]);
  const reasons = [fields.first('gen_ai.response.finish_reasons', 'llm.finish_reason', 'ai.response.finishReason')]
    .flat()
    .map(string);
  // It asked for a call that the span does not show.
  if (reasons.some((reason) => /tool|function/i.test(reason)) && !parts?.some(({ type }) => type === 'call'))
    return undefined;
  return parts ?? (reasons.length > 0 && reasons.every((reason) => FINISHED.test(reason)) ? [] : undefined);
}

function firstRead(role: 'user' | 'assistant', places: (() => unknown)[]): Part[] | undefined {
  for (const place of places) {
    const parts = partsOf(place(), role);
    if (parts) return parts;
  }
  return undefined;
}

/** A value that may be plain text, messages, or a request with messages. JSON of any other shape is not read. */
function asMessages(value: unknown): Json[] {
  if (typeof value === 'string' && !/^\s*[[{]/.test(value)) return [{ content: value }];
  const json = structured(value);
  return recordOrRecords(at(json, 'messages') ?? json).filter(({ role, type }) => (role ?? type) !== undefined);
}

function toolOf(fields: Fields): Content<ToolSpan> {
  const name = fields.first('gen_ai.tool.name', 'tool.name', 'ai.toolCall.name', 'traceloop.entity.name');
  const given =
    fields.first('gen_ai.tool.call.arguments', 'ai.toolCall.args', 'gcp.vertex.agent.tool_call_args') ??
    fields.first('tool_arguments', 'input.value') ??
    keywordsIn(fields.first('traceloop.entity.input')) ??
    fields.messages(/^gen_ai\.(tool)\.message$/)[0]?.content;
  const result =
    fields.first('gen_ai.tool.call.result', 'ai.toolCall.result', 'gcp.vertex.agent.tool_response') ??
    fields.first('tool_response', 'output.value', 'traceloop.entity.output') ??
    fields.messages(/^gen_ai\.choice$/)[0]?.content;
  // LangChain's result is a whole message.
  const message = at(structured(result), 'type') === 'tool' ? at(structured(result), 'data') : undefined;
  const deferral = fields.first('pydantic_ai.tool.deferral.name');
  return {
    kind: 'tool',
    tool: string(name) || fields.raw.name.replace(/^execute_tool |\.tool$/, ''),
    callId: string(fields.first('gen_ai.tool.call.id', 'tool.id', 'ai.toolCall.id') ?? at(message, 'tool_call_id')),
    description: string(fields.first('gen_ai.tool.description', 'tool.description')),
    parameters: structured(fields.first('tool.parameters', 'gen_ai.tool.json_schema')),
    arguments: given === undefined ? undefined : jsonOrText(given),
    result: result === undefined ? undefined : asText(at(message, 'content') ?? result),
    ...(deferral !== undefined && { deferred: deferral === 'ApprovalRequired' ? 'approval' : 'elsewhere' }),
  };
}

/** OpenLLMetry records a function's call, or LangChain's, around the arguments. */
function keywordsIn(input: unknown): unknown {
  const json = structured(input);
  const inner = at(json, 'inputs') ?? (asText(at(json, 'args')) === '[]' ? at(json, 'kwargs') : undefined);
  return isRecord(inner) ? inner : json;
}

function firedIn(fields: Fields): boolean | undefined {
  const output = structured(fields.first('output.value'));
  const signs = [
    fields.first('gen_ai.security.decision.type', 'guardrail.triggered', 'guardrail.blocked', 'guardrail.decision'),
    ...['triggered', 'tripwire_triggered', 'blocked', 'decision', 'action'].map((key) => at(output, key)),
    // A bare true may mean "safe" as well as "fired".
    /^(?:true|false)$/i.test(asText(output)) ? undefined : output,
  ].map(asText);
  if (signs.some((sign) => FIRED.test(sign))) return true;
  return signs.some((sign) => LET_THROUGH.test(sign)) ? false : undefined;
}
