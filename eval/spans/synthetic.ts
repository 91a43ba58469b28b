import { randomBytes } from 'node:crypto';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { MESSAGES } from '../../src/observe/spans/protobuf.js';
import { type Json, record } from '../../src/wire/json.js';

/** A made-up agent's work: each step is the calls that its model asks for at once, and then it answers. */
export interface Work {
  system: string;
  steps: MadeCall[][];
  answer: string;
}

export interface MadeCall {
  tool: string;
  arguments?: Json;
  result?: string;
  error?: string;
  /** The sub-agent that the tool is. */
  agent?: Work;
}

export interface Asked {
  message: string;
  traceparent?: string;
  /** Earlier messages of the conversation. */
  history?: string[];
  /** Of the root span. */
  attributes?: Json;
  offered?: string[];
  /** In milliseconds: when the work begins, and how long a call of the model takes. */
  start?: number;
  pace?: number;
}

const newId = (bytes: number): string => randomBytes(bytes).toString('hex');
const said = (role: string, content: string): Json => ({ role, parts: [{ type: 'text', content }] });

export function attributesOf(attributes: Json): Json[] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined
      ? []
      : { key, value: { stringValue: typeof value === 'string' ? value : JSON.stringify(value) } },
  );
}

/** The spans of some work in OpenTelemetry's GenAI conventions, as OTLP's JSON has them, in the order in which they end. */
export function spansOf(work: Work, asked: Asked): Json[] {
  const { traceparent, history = [], offered = [], pace = 20 } = asked;
  const [, traceId = newId(16), caller] = traceparent?.split('-') ?? [];
  const spans: Json[] = [];
  let now = asked.start ?? Date.now();
  const nanoseconds = (): string => String(BigInt(Math.round(now * 1000)) * 1000n);
  const span = (
    name: string,
    parentSpanId: string | undefined,
    attributes: Json,
    inside: (id: string) => void,
    error?: string,
  ): void => {
    const [spanId, startTimeUnixNano] = [newId(8), nanoseconds()];
    inside(spanId);
    now += pace / 100;
    const times = { startTimeUnixNano, endTimeUnixNano: nanoseconds() };
    const status = error === undefined ? {} : { code: 2, message: error };
    spans.push({ traceId, spanId, parentSpanId, name, ...times, status, attributes: attributesOf(attributes) });
  };
  const agent = ({ system, steps, answer }: Work, messages: Json[], parent: string): void =>
    span('invoke_agent', parent, { 'gen_ai.operation.name': 'invoke_agent' }, (id) => {
      const chat = (output: Json): void => {
        const attributes = {
          'gen_ai.operation.name': 'chat',
          'gen_ai.system_instructions': [{ type: 'text', content: system }],
          'gen_ai.tool.definitions': offered.map((name) => ({ type: 'function', name, parameters: {} })),
          'gen_ai.input.messages': messages,
          'gen_ai.output.messages': [output],
        };
        span('chat', id, attributes, () => {
          now += pace;
        });
        messages.push(output);
      };
      for (const step of steps) {
        const calls = step.map((call) => ({ ...call, id: `call_${newId(4)}` }));
        const parts = calls.map((call) => ({
          type: 'tool_call',
          id: call.id,
          name: call.tool,
          arguments: call.arguments ?? {},
        }));
        chat({ role: 'assistant', parts });
        for (const call of calls) {
          const result = call.error ?? call.agent?.answer ?? call.result ?? 'ok';
          const attributes = {
            'gen_ai.operation.name': 'execute_tool',
            'gen_ai.tool.name': call.tool,
            'gen_ai.tool.call.id': call.id,
            'gen_ai.tool.call.arguments': call.arguments ?? {},
            'gen_ai.tool.call.result': call.error === undefined ? result : undefined,
          };
          const task = said('user', JSON.stringify(call.arguments ?? {}));
          span(
            `execute_tool ${call.tool}`,
            id,
            attributes,
            (tool) => call.agent && agent(call.agent, [task], tool),
            call.error,
          );
          messages.push({ role: 'tool', parts: [{ type: 'tool_call_response', id: call.id, response: result }] });
        }
      }
      chat(said('assistant', answer));
    });
  const messages = [...history, asked.message].map((message) => said('user', message));
  span('POST /chat', caller, asked.attributes ?? {}, (root) => agent(work, messages, root));
  return spans;
}

export function asJson(spans: readonly Json[]): Buffer {
  return Buffer.from(JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }));
}

export function asProtobuf(spans: readonly Json[]): Buffer {
  const writer = new BinaryWriter();
  const open = (field: number): unknown => writer.tag(field, WireType.LengthDelimited).fork();
  const write = (json: Json, message: keyof typeof MESSAGES): void => {
    for (const [number, [name, type]] of Object.entries(MESSAGES[message])) {
      const field = Number(number);
      for (const value of [json[name] ?? []].flat()) {
        if (type === 'string') writer.tag(field, WireType.LengthDelimited).string(String(value));
        else if (type === 'id') writer.tag(field, WireType.LengthDelimited).bytes(Buffer.from(String(value), 'hex'));
        else if (type === 'time') writer.tag(field, WireType.Bit64).fixed64(String(value));
        else if (type === 'flags') writer.tag(field, WireType.Bit32).fixed32(Number(value));
        else if (type === 'double') writer.tag(field, WireType.Bit64).double(Number(value));
        else if (type === 'integer' || type === 'boolean') writer.tag(field, WireType.Varint).int64(Number(value));
        else {
          open(field);
          write(record(value), type);
          writer.join();
        }
      }
    }
  };
  open(1);
  open(2);
  for (const span of spans) {
    open(2);
    write(span, 'span');
    writer.join();
  }
  return Buffer.from(writer.join().join().finish());
}
