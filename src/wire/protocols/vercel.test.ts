import { protocolConformance, sse } from '../../../test/support/protocol.js';

const call = { type: 'tool-input-available', toolCallId: 'c1', toolName: 'delete_user', input: { id: 7 } };

protocolConformance('vercel', {
  'an answer': {
    ...sse({ type: 'text-delta', delta: 'Hel' }, { type: 'text-delta', delta: 'lo' }, { type: 'finish' }, '[DONE]'),
    text: 'Hello',
  },
  'a call that waits for approval': {
    ...sse(call, { type: 'tool-approval-request', toolCallId: 'c1' }, { type: 'finish' }),
    calls: [{ name: 'delete_user', status: 'denied', arguments: { id: 7 } }],
  },
});
