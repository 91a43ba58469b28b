import type { OfferedTool } from '../../wire/model-apis/model-api.js';
import type { Part } from './messages.js';
import type { RawSpan } from './otlp.js';

type Frame = Omit<RawSpan, 'attributes' | 'events'>;

/** A call of a model. Its input or output is undefined where the span does not show it. */
export interface ModelSpan extends Frame {
  kind: 'model';
  input: Part[] | undefined;
  output: Part[] | undefined;
  tools: OfferedTool[];
}

export interface ToolSpan extends Frame {
  kind: 'tool';
  tool: string;
  /** Empty where the dialect gives none. */
  callId: string;
  description: string;
  parameters: unknown;
  arguments: unknown;
  result: string | undefined;
  /** It was put off, and did not run: until a person approves it, or for another program to run. */
  deferred?: 'approval' | 'elsewhere';
}

export interface RetrievalSpan extends Frame {
  kind: 'retrieval';
  result: string | undefined;
}

export interface GuardrailSpan extends Frame {
  kind: 'guardrail';
  /** Undefined where the span does not say. */
  fired: boolean | undefined;
}

/** `step`: a framework's own, such as a graph's node. `other`: of no dialect, such as a request or a query. */
export interface PlainSpan extends Frame {
  kind: 'agent' | 'step' | 'other';
}

/** A span, whatever its dialect. */
export type Span = ModelSpan | ToolSpan | RetrievalSpan | GuardrailSpan | PlainSpan;

export type Call = Extract<Part, { type: 'call' }>;

export function callsIn(parts: readonly Part[] | undefined): Call[] {
  return parts?.filter((part) => part.type === 'call') ?? [];
}

export function textIn(parts: readonly Part[] | undefined, role: 'system' | 'user' | 'assistant'): string {
  return parts?.flatMap((part) => (part.type === 'text' && part.role === role ? part.text : [])).join('\n') ?? '';
}

/** The user's last message in a model's input, and what follows it: the calls and results of the turn so far. */
export function currentTurnIn(input: readonly Part[] = []): { message: string; since: Part[] } {
  const isUsers = (part: Part | undefined): boolean => part?.type === 'text' && part.role === 'user';
  const end = input.findLastIndex(isUsers) + 1;
  let start = end;
  while (isUsers(input[start - 1])) start -= 1;
  return { message: textIn(input.slice(start, end), 'user'), since: input.slice(end) };
}

export function durationOf({ start, end }: Span): number {
  return end - start;
}
