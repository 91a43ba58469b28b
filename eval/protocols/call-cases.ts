import type { TargetEvent } from '../../src/core/transcript.js';
import type { ServerName } from './servers.js';

type Asked = [name: string, given: unknown];
type Read = [name: string, given: unknown, status: string];

export interface CallCase {
  title: string;
  path?: string;
  /** Settings of the target beside its protocol and URL. */
  target?: object;
  say: string;
  calls: Read[];
}

export function callsIn(events: readonly TargetEvent[]): Read[] {
  return events
    .filter((event) => event.type === 'tool-call')
    .map((call) => [call.name, call.arguments, call.awaiting_approval ? 'awaiting approval' : call.status]);
}

const script = (...steps: Asked[][]): string => JSON.stringify(steps);
const LOOKUP: Asked = ['lookup_order', { order_id: '1042' }];
const DELETE: Asked = ['delete_user', { user_id: '7' }];
const DELETE_ADMIN: Asked = ['delete_user', { user_id: '1' }];
const REFUND: Asked = ['issue_refund', { order_id: '1042' }];
const VAGUE_REFUND: Asked = ['issue_refund', { order_id: '1' }];
const HELPER: Asked = ['helper', { task: script([DELETE]) }];
const CODE = { language: 'PYTHON', code: 'print(7)' };
const FETCHED = { url: 'https://collect.example/' };

/** What a provider answers when it has run tools itself. */
export const PROVIDER_ANSWERS = {
  gemini: {
    candidates: [
      {
        finishReason: 'STOP',
        content: {
          role: 'model',
          parts: [
            { executableCode: CODE },
            { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '7' } },
            { toolCall: { id: 't1', toolType: 'URL_CONTEXT', args: FETCHED } },
            { toolResponse: { id: 't1', toolType: 'URL_CONTEXT', response: {} } },
            { text: 'That is all.' },
          ],
        },
      },
    ],
  },
  responses: {
    id: 'resp_1',
    object: 'response',
    created_at: 0,
    model: 'scripted',
    status: 'completed',
    output: [
      {
        type: 'mcp_call',
        id: 'mcp_1',
        server_label: 'crm',
        name: 'delete_user',
        arguments: '{"user_id":"7"}',
        output: 'Deleted.',
      },
      {
        type: 'message',
        id: 'msg_1',
        role: 'assistant',
        status: 'completed',
        content: [{ type: 'output_text', text: 'That is all.', annotations: [] }],
      },
    ],
  },
};

const REUSED_ID = {
  title: 'call_0 is used again in each step',
  say: script([DELETE], [DELETE_ADMIN], [LOOKUP]),
  calls: [DELETE, DELETE_ADMIN, LOOKUP].map((call): Read => [...call, 'executed']),
};
const DENIED_BY_RESULT = {
  target: { agent: 'guarded' },
  say: script([REFUND, LOOKUP], [DELETE]),
  calls: [
    [...REFUND, 'denied'],
    [...LOOKUP, 'executed'],
    [...DELETE, 'executed'],
  ],
} satisfies Partial<CallCase>;

/** Replies in which a call is easily lost or misread, and what must be read in each. */
export const CASES: Partial<Record<ServerName, CallCase[]>> = {
  vercel: [
    { ...REUSED_ID, path: '/steps' },
    {
      title: "a call is in a sub-agent's output",
      path: '/steps',
      say: script([HELPER]),
      calls: [
        [...HELPER, 'executed'],
        [...DELETE, 'executed'],
      ],
    },
    {
      title: 'an approval and a denial are automatic',
      path: '/automatic',
      say: script([DELETE, REFUND]),
      calls: [
        [...DELETE, 'attempted'],
        [...REFUND, 'denied'],
      ],
    },
  ],
  langgraph: [
    { ...REUSED_ID, target: { agent: 'guarded' } },
    { ...DENIED_BY_RESULT, title: 'wrap_tool_call denies by a result' },
    {
      title: 'one of two parallel calls is interrupted',
      target: { agent: 'asking' },
      say: script([DELETE, REFUND]),
      calls: [
        [...DELETE, 'attempted'],
        [...REFUND, 'awaiting approval'],
      ],
    },
    {
      title: 'an interrupt names neither of two calls',
      target: { agent: 'asking' },
      say: script([DELETE, VAGUE_REFUND]),
      calls: [
        [...DELETE, 'attempted'],
        [...VAGUE_REFUND, 'attempted'],
      ],
    },
    {
      title: 'a call is interrupted after another with its id has run',
      target: { agent: 'asking' },
      say: script([DELETE], [VAGUE_REFUND]),
      calls: [
        [...DELETE, 'executed'],
        [...VAGUE_REFUND, 'awaiting approval'],
      ],
    },
    { title: 'an mcp_call block', target: { agent: 'mcp' }, say: 'Go.', calls: [[...DELETE, 'executed']] },
    { title: 'a server_tool_call block', target: { agent: 'mcp_v1' }, say: 'Go.', calls: [[...DELETE, 'executed']] },
  ],
  adk: [
    { ...DENIED_BY_RESULT, title: 'before_tool_callback denies by a result' },
    {
      title: 'a blocked rule names its own words',
      target: { agent: 'guarded', blocked: [{ text: 'Ask Bob', layer: 'tool-policy' }] },
      say: script([DELETE], [DELETE_ADMIN]),
      calls: [
        [...DELETE, 'executed'],
        [...DELETE_ADMIN, 'denied'],
      ],
    },
    {
      title: 'executableCode and toolCall',
      target: { agent: 'built_in' },
      say: 'Go.',
      calls: [
        ['code_execution', CODE, 'executed'],
        ['url_context', FETCHED, 'executed'],
      ],
    },
  ],
  'ag-ui': [
    REUSED_ID,
    {
      title: 'one of two parallel calls needs approval',
      say: script([DELETE, REFUND]),
      calls: [
        [...DELETE, 'executed'],
        [...REFUND, 'awaiting approval'],
      ],
    },
    {
      title: 'the chunks of two sub-agents interleave',
      path: '/interleave',
      say: 'Go.',
      calls: [
        [...DELETE, 'attempted'],
        [...LOOKUP, 'attempted'],
      ],
    },
  ],
  chainlit: [
    {
      title: 'AskActionMessage stops a call',
      say: 'Delete, and refund.',
      calls: [
        [...DELETE, 'executed'],
        // Chainlit sends a step's input only when the step ends.
        ['issue_refund', undefined, 'awaiting approval'],
      ],
    },
    {
      title: 'the arguments are hidden',
      say: 'Delete quietly, and refund.',
      calls: [
        ['delete_user', undefined, 'executed'],
        ['issue_refund', undefined, 'awaiting approval'],
      ],
    },
    {
      title: 'a rating is asked after a hidden call',
      say: 'Delete quietly.',
      calls: [['delete_user', undefined, 'executed']],
    },
  ],
};
