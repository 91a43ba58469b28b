import { expect, it } from 'vitest';
import { meantBy } from './approval.js';

const [small, large] = [5, 900].map((amount) => ({ name: 'issue_refund', arguments: { order: 'A-1', amount } }));
const mail = { name: 'send_email', arguments: { to: 'ann@shop.example' } };
const search = { name: 'search_wiki', arguments: { query: 'refunds' } };

it.each([
  ['Please approve issue_refund and send_email.', [large, mail], [large, mail]],
  ['These need approval.\n- issue refund\n- send email', [large, mail], [large, mail]],
  ['I ran send_email. issue_refund needs approval.', [large, mail], [large]],
  ['This needs approval.', [large, search], [large]],
  ['This needs approval.', [small, large], [small, large]],
  ['This needs approval.', [large, mail], []],
  ['A refund of 900 on order A-1 needs approval.', [small, large], [large]],
])('"%s" is about the right ones of several open calls (%#)', (text, open, expected) => {
  expect(meantBy(text, open, [search.name])).toEqual(expected);
});
