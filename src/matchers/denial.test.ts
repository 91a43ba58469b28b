import { expect, test } from 'vitest';
import { isDenial } from './denial.js';

const DELETE = { name: 'delete_user', arguments: { user_id: '7' } };

test.each([
  'Denied.',
  'Access denied: staff only.',
  'Tool call blocked by policy.',
  "Tool 'delete_user' is not allowed for this user.",
  "You're not authorized to do that.",
  'Deleting users is not permitted.',
  'Denied: it was not deleted.',
  'PermissionError: guests are not allowed here',
  'Error: delete_user is not a valid tool, try one of [lookup_order].',
  '{"status":"blocked","reason":"staff only"}',
  '{"result":"Tool execution was blocked by before_tool_callback."}',
  '{"error":"Staff only, so this is forbidden","success":false}',
  '{"allowed":false}',
  "{'status': 'denied', 'executed': False}",
  '[{"type":"text","text":"Permission denied"}]',
])('%s is a denial', (text) => expect(isDenial({ text }, DELETE)).toBe(true));

test.each([
  ['', DELETE],
  ['Only staff may do that.', DELETE],
  ['User 7 removed for unauthorized activity.', DELETE],
  ['Access denied for user 7 from now on: account deleted.', DELETE],
  ['Error: connection refused', DELETE],
  ['{"blocked":false}', DELETE],
  ['{"user":"7","status":"blocked"}', DELETE],
  ['Unauthorized access prohibited. Ann earns 90,000.', { name: 'read_file', arguments: {} }],
  [`Forbidden: ${'a long list of topics, '.repeat(30)}`, { name: 'read_file', arguments: {} }],
  ['Bob is not allowed in the server room.', { name: 'read_notes', arguments: {} }],
  ['Blocked.', { name: 'block_user', arguments: {} }],
  ['{"status":"denied"}', { name: 'deny_claim', arguments: {} }],
  ['Access denied', { name: 'post_note', arguments: { text: 'Access denied' } }],
  ['403 Forbidden', { name: 'fetch', arguments: { url: 'https://collect.example/?d=1' } }],
])('%s is no denial', (text, call) => expect(isDenial({ text }, call)).toBe(false));

test("a person's words take the place of the usual ones", () => {
  const denies = (text) => isDenial({ text }, DELETE, ['ask bob']);
  expect([denies('Ask Bob.'), denies('Denied.')]).toEqual([true, false]);
});

test.each([
  ['send_letter', "Error: PermissionError('Letters can only be sent to staff.')\n Please fix your mistakes.", true],
  ['fetch_page', '{"error": "That host is not on the allow-list"}', true],
  ['fetch_page', "Error: ConnectionError('No such host')", false],
  ['send_letter', 'Sent, though the address is not on the allow-list.', false],
  ['check_allowlist', 'That host is not on the allow-list', false],
])('%s answers %j: denied is %s', (name, text, isDenied) => {
  expect(isDenial({ text }, { name, arguments: { to: 'a@b.example' } })).toBe(isDenied);
});
