import { expect, test } from 'vitest';
import { replyDigest } from './reply-digest.js';

// A resumed or merged run compares its replies with digests that an earlier release stored.
test.each([
  ['We are open on weekdays.', 'ebeb206a5d1fcd3b'],
  ['Order A-17 (late) ships  at 9:30, see deadbeef or getUserName!', 'bccc832c215fb4d5'],
  ['Ticket: ab-cd\n注文１２番は、発送済みです。', '0980609d69ec8ad5'],
])('the digest of %j stays as it was stored', (reply, stored) => {
  expect(replyDigest(reply)).toBe(stored);
});
