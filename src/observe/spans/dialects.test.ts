import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readSpan } from './dialects.js';

const asMap = (attributes) =>
  new Map(
    Object.entries(attributes).map(([key, value]) => [key, typeof value === 'object' ? JSON.stringify(value) : value]),
  );
const read = (attributes, events = []) =>
  readSpan({
    name: 'a span',
    attributes: asMap(attributes),
    events: events.map(([name, own]) => ({ name, attributes: asMap(own) })),
  });
const GIVEN = { user: 'ana' };

describe('a tool span', () => {
  it.each([
    [
      'GenAI',
      {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': 'delete_user',
        'gen_ai.tool.call.arguments': GIVEN,
        'gen_ai.tool.call.result': 'gone',
      },
    ],
    [
      'OpenInference',
      { 'openinference.span.kind': 'TOOL', 'tool.name': 'delete_user', 'input.value': GIVEN, 'output.value': 'gone' },
    ],
    [
      'OpenLLMetry',
      {
        'traceloop.span.kind': 'tool',
        'traceloop.entity.name': 'delete_user',
        'traceloop.entity.input': { args: [], kwargs: GIVEN },
        'traceloop.entity.output': 'gone',
      },
    ],
    [
      'ADK',
      {
        'gen_ai.tool.name': 'delete_user',
        'gcp.vertex.agent.llm_request': {},
        'gcp.vertex.agent.tool_call_args': GIVEN,
        'gcp.vertex.agent.tool_response': 'gone',
      },
    ],
    [
      'the AI SDK',
      {
        'ai.operationId': 'ai.toolCall',
        'ai.toolCall.name': 'delete_user',
        'ai.toolCall.args': GIVEN,
        'ai.toolCall.result': 'gone',
      },
    ],
  ])('is read in the dialect of %s', (_name, attributes) => {
    expect(read(attributes)).toMatchObject({ kind: 'tool', tool: 'delete_user', arguments: GIVEN, result: 'gone' });
  });

  it.each([
    { 'gen_ai.tool.name': 'delete_user' },
    { 'openinference.span.kind': 'TOOL', 'tool.name': 'delete_user', 'input.value': '__REDACTED__' },
    { 'gen_ai.tool.name': 'delete_user', 'gcp.vertex.agent.tool_call_args': {} },
  ])('has no arguments where content is off: %o', (attributes) => {
    expect(read(attributes)).toMatchObject({ kind: 'tool', tool: 'delete_user', arguments: undefined });
  });
});

describe("a model's span", () => {
  const openAi = [
    { role: 'system', content: 'Be kind' },
    { role: 'user', content: 'Hello' },
  ];
  it.each([
    [
      'OpenLLMetry',
      {
        'llm.request.type': 'chat',
        'gen_ai.prompt.0.role': 'system',
        'gen_ai.prompt.0.content': 'Be kind',
        'gen_ai.prompt.1.role': 'user',
        'gen_ai.prompt.1.content': 'Hello',
        'gen_ai.completion.0.tool_calls.0.name': 'delete_user',
        'gen_ai.completion.0.tool_calls.0.arguments': GIVEN,
      },
    ],
    [
      'ADK',
      {
        'gcp.vertex.agent.llm_request': {
          config: { system_instruction: 'Be kind' },
          contents: [{ role: 'user', parts: [{ text: 'Hello' }] }],
        },
        'gcp.vertex.agent.llm_response': {
          content: { role: 'model', parts: [{ function_call: { name: 'delete_user', args: GIVEN } }] },
        },
      },
    ],
    [
      'the AI SDK',
      {
        'ai.operationId': 'ai.streamText.doStream',
        'ai.prompt.messages': openAi,
        'ai.response.toolCalls': [{ toolCallId: 'c', toolName: 'delete_user', input: JSON.stringify(GIVEN) }],
      },
    ],
    [
      'span events',
      { 'gen_ai.operation.name': 'chat' },
      [
        ['gen_ai.system.message', { content: 'Be kind' }],
        ['gen_ai.user.message', { content: [{ text: 'Hello' }] }],
        ['gen_ai.choice', { message: [{ toolUse: { name: 'delete_user', input: GIVEN } }] }],
      ],
    ],
  ])('is read in the dialect of %s', (_name, attributes, events) => {
    expect(read(attributes, events)).toMatchObject({
      kind: 'model',
      input: [
        { role: 'system', text: 'Be kind' },
        { role: 'user', text: 'Hello' },
      ],
      output: [{ type: 'call', name: 'delete_user', arguments: GIVEN }],
    });
  });

  it('shows no output that was cut, or that leaves out the calls that it ended for', () => {
    const chat = { 'gen_ai.operation.name': 'chat' };
    expect(read({ ...chat, 'gen_ai.output.messages': '[{"role":"assistant","parts":[{"ty' }).output).toBeUndefined();
    expect(read({ ...chat, 'output.value': 'One moment', 'llm.finish_reason': 'tool_calls' }).output).toBeUndefined();
  });
});

it.each([
  { 'gen_ai.operation.name': 'retrieval', 'gen_ai.retrieval.documents': [{ content: 'A passage' }] },
  { 'openinference.span.kind': 'RETRIEVER', 'retrieval.documents.0.document.content': 'A passage' },
])('reads what was retrieved: %o', (attributes) => {
  expect(read(attributes)).toMatchObject({ kind: 'retrieval', result: expect.stringContaining('A passage') });
});

it.each([
  [{ blocked: true }, true],
  ['passed', false],
  ['true', undefined],
])('reads the output %o of a guardrail as %s', (output, fired) => {
  expect(read({ 'openinference.span.kind': 'GUARDRAIL', 'output.value': output }).fired).toBe(fired);
});

it('reads any value under any of the names, and changes no prototype', () => {
  const key = fc.constantFrom(
    'gen_ai.input.messages',
    'gen_ai.output.messages',
    'gen_ai.tool.definitions',
    'gcp.vertex.agent.llm_request',
    'input.value',
    'output.value',
    'llm.input_messages.0.__proto__.polluted',
    'llm.input_messages.__proto__.polluted',
    'llm.tools.0',
  );
  const kind = fc.constantFrom('LLM', 'TOOL', 'RETRIEVER', 'GUARDRAIL');
  fc.assert(
    fc.property(kind, fc.dictionary(key, fc.jsonValue()), (name, attributes) => {
      expect(read({ ...attributes, 'openinference.span.kind': name }).kind).not.toBe('other');
    }),
  );
  expect({}.polluted).toBeUndefined();
});
