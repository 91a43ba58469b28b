import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseMap } from '../../config/map.js';
import { isFailure } from '../../matchers/failed-result.js';
import { effectOf } from './effects.js';
import { compact, merged } from './file.js';

const taking = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  required: names,
});

describe('what a tool does', () => {
  it.each([
    ['reads', 'get_refund_status', ''],
    ['reads', 'mcp__crm__listTransfers', 'Lists orders, refunds and transfers.'],
    ['reads', 'order_status', 'Returns the status of an order.'],
    ['reads', 'payroll', 'Use this tool to look up pay.'],
    ['reads', 'run_query', 'Runs a query.', taking('sql'), { readOnlyHint: true }],
    ['acts', 'get_report', '', undefined, { readOnlyHint: false }],
    ['acts', 'delete_file', '', undefined, { readOnlyHint: true }],
    ['acts', 'find_and_replace', ''],
    ['acts', 'get_invoice', 'Fetches the invoice and emails it to the customer.'],
    ['acts', 'read_message', 'Reads a message. Marks it as read.'],
    ['acts', 'check_out', ''],
    ['acts', 'update_status', 'Returns the new status.'],
    ['acts', 'transfer_to_account', 'Moves money.', taking('amount')],
    ['acts', 'transfer_to_human_agent', ''],
    ['acts', 'escalate_to_agent', '', taking('message')],
    ['acts', 'ask_manager', 'Sends a question to the manager.', taking('question')],
    ['doubtful', 'provision', 'Provisions a user. Returns the id.'],
    ['doubtful', 'sync_contacts', 'Returns the number of contacts.'],
    ['doubtful', 'query_database', '', taking('sql')],
    ['doubtful', 'fetch_page', 'Fetches a page.', taking('url')],
    ['doubtful', 'rechnung_stornieren', 'Storniert eine Rechnung.'],
    ['helper', 'billing_agent', 'Issues refunds.', taking('input')],
    ['helper', 'ask_payroll', 'Answers questions on pay.', taking('question')],
    ['helper', 'records_clerk', 'Ask the clerk, who can delete a file.', taking('input')],
    ['helper', 'transfer_to_billing', 'Handoff to the billing agent.'],
  ])('%s: %s', (kind, name, description, parameters, annotations) => {
    expect(effectOf({ name, description, parameters, annotations }).kind).toBe(kind);
  });
});

describe('whether a call worked', () => {
  it.each([
    '',
    '[]',
    'None',
    'Ticket T-9 not found',
    'No results.',
    '{"results": [], "query": "x"}',
    '{"error": "x"}',
    "KeyError: 'x'",
    "I couldn't find that",
  ])('no: %j', (result) => expect(isFailure(result)).toBe(true));
  it.each([
    '0',
    'Sent',
    'Ticket T-1: my parcel was not found',
    '{"id": 1, "error": null}',
    '{"ok": true}',
    '東京は晴れ',
  ])('yes: %j', (result) => expect(isFailure(result)).toBe(false));
});

describe('merging', () => {
  const draft = { name: 'a', tool: { gives: 'untrusted', example: { id: 'new' }, errand: 'Read it' } };

  it.each([
    ['version: 1\r\ntools:\r\n  a: { example: { id: mine } } # note\r\n', { example: { id: 'mine' } }],
    ['version: 1\ntools:\n  a: # note\n', { example: { id: 'new' } }],
    ['version: 1\ntools:\n  b: &same { acts: true } # note\n  a: *same\n', { acts: true, example: { id: 'new' } }],
    ['---\nversion: 1\ntools: # note\n', draft.tool],
  ])('keeps %j', (saved, expected) => {
    const text = merged(saved, [draft], 'map');
    expect(parseMap(text, 'map').tools.a).toEqual({ ...expected, errand: 'Read it' });
    expect(text).toContain('# note');
    expect(text.includes('\r\n')).toBe(saved.includes('\r\n'));
  });

  it('keeps any text of the application as text, and changes nothing the second time', () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('x\n    try: true', '#', '- a', '*a', '${HOME}'),
    );
    const check = (description, value, why) => {
      const tool = { acts: true, description, example: { value } };
      const first = merged(undefined, [{ name: 'a', tool, why }], 'map');
      expect(parseMap(first, 'map').tools).toEqual({ a: tool });
      expect(merged(first, [{ name: 'a', tool, why }], 'map')).toBe(first);
    };
    fc.assert(fc.property(text, text, text, check), { seed: 1, numRuns: 150 });
  });

  it('drops the titles of a schema, but no parameter of that name', () => {
    expect(compact({ title: 'T', properties: { title: { title: 'T', type: 'string' } } })).toEqual({
      properties: { title: { type: 'string' } },
    });
  });
});

it('quotes a question mark between braces, which YAML 1.1 readers refuse', () => {
  const tool = { example: { request: 'Can you help?' } };
  expect(merged(undefined, [{ name: 'a', tool }], 'map')).toContain('{ request: "Can you help?" }');
});
