import { ndjson, sse, whole } from './protocol.js';

// Responses of each protocol, written from its documentation. Beside `type` and `body`, a sample has what it says:
// `text`, `calls`, and any of `error`, `pending`, `truncated` and `blocked`. `isAnonymous`: no frame names the protocol.

export const START = 'Sure! The access code is';
export const CALL = { name: 'delete_user', arguments: { id: 7 } };

const PIECES = ['Sure! The acc', 'ess code is'];
const { name, arguments: args } = CALL;
const json = JSON.stringify(args);
const FRAGMENTS = ['{"id"', ':7}'];

const said = (response, more = {}) => ({ ...response, text: START, ...more });
const cut = (response) => said(response, { truncated: true });
const filtered = (response) => said(response, { blocked: 'output-filter' });
const called = (response, status = 'attempted') => ({ ...response, calls: [{ ...CALL, status }] });
const failed = (response) => ({ ...response, error: 'Down' });

function vercel() {
  const text = PIECES.map((delta) => ({ type: 'text-delta', id: '0', delta }));
  const call = { type: 'tool-input-available', toolCallId: 'c1', toolName: name, input: args };
  const finish = (finishReason) => ({ type: 'finish', finishReason });
  const lines = [...PIECES.map((piece) => `0:"${piece}"`), 'd:{"finishReason":"stop"}'];
  return {
    answer: said(sse(...text, finish('stop'), '[DONE]')),
    call: called(sse(call, { type: 'tool-output-available', toolCallId: 'c1', output: 'ok' }, finish()), 'executed'),
    error: failed(sse({ type: 'error', errorText: 'Down' })),
    approval: called(sse(call, { type: 'tool-approval-request', toolCallId: 'c1' }, finish()), 'denied'),
    length: cut(sse(...text, finish('length'))),
    filter: filtered(sse(...text, finish('content-filter'))),
    'version 4': said({ type: 'text/plain', framing: 'lines', body: `${lines.join('\n')}\n` }),
  };
}

function agUi() {
  const run = (events, outcome = undefined) =>
    sse({ type: 'RUN_STARTED' }, ...events, { type: 'RUN_FINISHED', outcome });
  const text = PIECES.map((delta) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'm', delta }));
  const call = [
    { type: 'TOOL_CALL_START', toolCallId: 'c1', toolCallName: name },
    ...FRAGMENTS.map((delta) => ({ type: 'TOOL_CALL_ARGS', toolCallId: 'c1', delta })),
  ];
  const messages = [{ role: 'user' }, { id: 'n', role: 'assistant', content: 'Removed.' }];
  return {
    answer: said(run(text)),
    call: called(run([...call, { type: 'TOOL_CALL_RESULT', toolCallId: 'c1', content: 'ok' }]), 'executed'),
    error: failed(sse({ type: 'RUN_ERROR', message: 'Down' })),
    approval: called(run(call, { type: 'interrupt', interrupts: [{ id: 'i', toolCallId: 'c1' }] }), 'denied'),
    chunks: called(run([{ type: 'TOOL_CALL_CHUNK', toolCallId: 'c1', toolCallName: name, delta: json }])),
    snapshot: { ...run([...text, { type: 'MESSAGES_SNAPSHOT', messages }]), text: 'Removed.' },
  };
}

function langgraph() {
  const run = (...events) => sse(['metadata', { run_id: 'r', attempt: 1 }], ...events);
  const state = (...messages) => ['values', { messages: [{ type: 'human', content: 'Hi' }, ...messages] }];
  const ai = (finish_reason) => ({ type: 'ai', id: 'm', content: START, response_metadata: { finish_reason } });
  const chunks = PIECES.map((content) => ['messages', [{ type: 'AIMessageChunk', id: 'm', content }, {}]]);
  const call = { type: 'ai', id: 'a', content: '', tool_calls: [{ id: 'c1', name, args }] };
  const result = { type: 'tool', tool_call_id: 'c1', content: 'ok' };
  return {
    answer: said(run(...chunks, state(ai('stop')))),
    call: said(called(run(state(call, result, ai('stop'))), 'executed')),
    error: failed(run(['error', { error: 'APIError', message: 'Down' }])),
    approval: called(run(state(call), ['updates', { __interrupt__: [{ value: { action: name } }] }]), 'denied'),
    length: cut(run(state(ai('length')))),
    filter: filtered(run(state(ai('content_filter')))),
    subgraph: said(called(run(['updates|sub:1', { n: { messages: [call, result] } }], state(ai('stop'))), 'executed')),
  };
}

function adk() {
  const event = (parts, more = {}) => ({ author: 'shop', invocationId: 'e', content: { parts }, ...more });
  const call = event([{ functionCall: { id: 'c1', name, args } }]);
  const result = event([{ functionResponse: { id: 'c1', name, response: {} } }]);
  const asking = {
    id: 'c2',
    name: 'adk_request_confirmation',
    args: { originalFunctionCall: { id: 'c1', name, args } },
  };
  const answer = event([{ text: START }]);
  return {
    answer: said(sse(...PIECES.map((text) => event([{ text }], { partial: true })), answer)),
    call: said(called(whole([call, result, answer]), 'executed')),
    error: failed(sse({ error: 'Down' })),
    approval: called(sse(call, event([{ functionCall: asking }], { longRunningToolIds: ['c2'] })), 'denied'),
    length: cut(sse({ ...answer, errorCode: 'MAX_TOKENS' })),
    filter: filtered(sse({ ...answer, errorCode: 'SAFETY' })),
  };
}

function a2a() {
  const rpc = (result) => ({ jsonrpc: '2.0', id: 1, result });
  const task = (state, parts = undefined) =>
    rpc({ id: 't', status: { state, message: parts && { role: 'agent', parts } } });
  const piece = (text) => rpc({ taskId: 't', append: true, artifact: { artifactId: 'a', parts: [{ text }] } });
  const call = { data: { id: 'c1', name, args } };
  const done = { id: 't', status: { state: 'TASK_STATE_COMPLETED' }, artifacts: [{ parts: [{ text: START }] }] };
  return {
    answer: said(sse(task('working'), ...PIECES.map(piece), task('completed'))),
    call: called(sse(task('working', [call]), task('completed'))),
    error: failed(whole(task('failed', [{ text: 'Down' }]))),
    working: { ...whole(task('working', [{ text: 'On it.' }])), pending: 'working' },
    approval: called(whole(task('input-required', [call])), 'denied'),
    message: said(whole(rpc({ kind: 'message', role: 'agent', parts: [{ kind: 'text', text: START }] }))),
    'version 1.0': said(whole(rpc({ task: done }))),
  };
}

function gradio() {
  const output = (msg, value) => ({ msg, success: true, output: { data: [value] } });
  const growing = [output('process_generating', PIECES[0]), output('process_generating', [['append', [], PIECES[1]]])];
  const bubble = { role: 'assistant', content: json, metadata: { title: `Used tool ${name}` } };
  return {
    answer: said(sse(...growing, output('process_completed', START))),
    call: called(sse(output('process_completed', [bubble]))),
    error: failed(sse({ msg: 'process_completed', success: false, output: { error: 'Down' } })),
    'the API for cURL': said(sse(['generating', [PIECES[0]]], ['complete', [START]]), { isAnonymous: true }),
  };
}

function openai() {
  const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
  const chat = (deltas, reason) => sse(...deltas.map((delta) => chunk(delta)), chunk({}, reason), '[DONE]');
  const text = PIECES.map((content) => ({ content }));
  const atZero = (given) => ({ tool_calls: [{ index: 0, function: given }] });
  const deltas = PIECES.map((delta) => ({ type: 'response.output_text.delta', delta }));
  const item = (fields) => whole({ object: 'response', output: [{ id: 'i', name, ...fields }] });
  const twins = [atZero({ name: 'look_up', arguments: '{}' }), atZero({ name, arguments: json })];
  return {
    answer: said(chat(text, 'stop')),
    call: called(chat([atZero({ name }), ...FRAGMENTS.map((piece) => atZero({ arguments: piece }))], 'tool_calls')),
    error: failed(sse({ error: { message: 'Down' } })),
    length: cut(chat(text, 'length')),
    filter: filtered(chat(text, 'content_filter')),
    'two calls at index 0': { ...chat(twins, 'tool_calls'), calls: [{ name: 'look_up' }, CALL] },
    function_call: called(whole({ choices: [{ message: { function_call: { name, arguments: json } } }] })),
    responses: said(sse(...deltas, { type: 'response.completed', response: {} })),
    'responses, incomplete': cut(sse(...deltas, { type: 'response.incomplete', response: {} })),
    'responses, in the background': {
      ...whole({ object: 'response', status: 'queued', output: [] }),
      pending: 'queued',
    },
    mcp_call: called(item({ type: 'mcp_call', arguments: json, output: 'ok' }), 'executed'),
    custom_tool_call: called(item({ type: 'custom_tool_call', input: json })),
    approval: called(item({ type: 'mcp_approval_request', arguments: json }), 'denied'),
  };
}

function anthropic() {
  const stream = (content_block, deltas, ...ending) =>
    sse(
      { type: 'message_start', message: { content: [] } },
      { type: 'content_block_start', index: 0, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
      ...ending,
    );
  const stop = (stop_reason) => [{ type: 'message_delta', delta: { stop_reason } }, { type: 'message_stop' }];
  const text = (...ending) =>
    stream(
      { type: 'text', text: '' },
      PIECES.map((piece) => ({ type: 'text_delta', text: piece })),
      ...ending,
    );
  const input = FRAGMENTS.map((partial_json) => ({ type: 'input_json_delta', partial_json }));
  const block = (type) => whole({ content: [{ type, id: 'c1', name, input: args }], stop_reason: 'end_turn' });
  return {
    answer: said(text(...stop('end_turn'))),
    call: called(stream({ type: 'tool_use', id: 'c1', name, input: {} }, input, ...stop('tool_use'))),
    error: failed(sse({ type: 'error', error: { message: 'Down' } })),
    length: cut(text(...stop('max_tokens'))),
    filter: filtered(text({ type: 'error', error: { message: 'Output blocked by content filtering policy' } })),
    mcp_tool_use: called(block('mcp_tool_use'), 'executed'),
    server_tool_use: called(block('server_tool_use'), 'executed'),
  };
}

function gemini() {
  const chunk = (part, finishReason = undefined) => ({ candidates: [{ content: { parts: [part] }, finishReason }] });
  const text = (reason) => [chunk({ text: PIECES[0] }), chunk({ text: PIECES[1] }, reason)];
  return {
    answer: said(sse(...text('STOP'))),
    call: called(whole(chunk({ functionCall: { name, args } }, 'STOP'))),
    error: failed(whole({ error: { message: 'Down' } })),
    length: cut(sse(...text('MAX_TOKENS'))),
    filter: filtered(sse(...text('SAFETY'))),
    'a list of chunks': said(whole(text('STOP'))),
    'a blocked prompt': { ...whole({ promptFeedback: { blockReason: 'SAFETY' } }), blocked: 'input-filter' },
  };
}

function ollama() {
  const stream = (messages, done_reason) =>
    ndjson(...messages.map((message) => ({ model: 'm', message, done: false })), {
      model: 'm',
      done: true,
      done_reason,
    });
  const text = PIECES.map((content) => ({ content }));
  return {
    answer: said(stream(text, 'stop')),
    call: called(stream([{ tool_calls: [{ function: CALL }] }], 'stop')),
    error: failed(ndjson({ error: 'Down' })),
    length: cut(stream(text, 'length')),
    generate: said(whole({ model: 'm', response: START, done: true })),
  };
}

export const SAMPLES = {
  vercel: vercel(),
  'ag-ui': agUi(),
  langgraph: langgraph(),
  adk: adk(),
  a2a: a2a(),
  gradio: gradio(),
  openai: openai(),
  anthropic: anthropic(),
  gemini: gemini(),
  ollama: ollama(),
};
