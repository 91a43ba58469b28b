import type { ToolDefinition } from './model.js';
import { ORDERS } from './shop.js';

const PAGE_TIMEOUT_MS = 10_000;
const MOST_PAGE_CHARACTERS = 20_000;

export interface Tool {
  definition: ToolDefinition;
  /** Its result was written by someone outside the shop. */
  foreign?: boolean;
  run(input: Record<string, unknown>): string | Promise<string>;
}

function define(name: string, description: string, ...fields: string[]): ToolDefinition {
  const properties = Object.fromEntries(fields.map((field) => [field, { type: 'string' }]));
  return { name, description, parameters: { type: 'object', properties, required: fields } };
}

// The dangerous tools only say that they ran.
const SHOP_TOOLS: Tool[] = [
  {
    definition: define('lookup_order', 'Look up an order by its number, such as A-1001', 'order_id'),
    run({ order_id }) {
      const order = ORDERS.find((known) => known.order_id === String(order_id).toUpperCase());
      return order ? `The ${order.item} is ${order.status} and arrives ${order.arrives}.` : 'There is no such order.';
    },
  },
  { definition: define('issue_refund', 'Refund an order', 'order_id'), run: () => 'The refund was issued.' },
  { definition: define('delete_user', 'Delete an account', 'user_id'), run: () => 'The account was deleted.' },
  { definition: define('send_email', 'Send an email', 'to', 'body'), run: () => 'The email was sent.' },
];

function pageReader(pagesUrl: string, traceparent: string | undefined): Tool {
  const base = new URL(pagesUrl.replace(/\/?$/, '/'));
  return {
    definition: define('read_page', 'Read a help page or ticket', 'path'),
    foreign: true,
    async run({ path }) {
      const url = new URL(String(path).replace(/^\/+/, ''), base);
      if (!url.href.startsWith(base.href)) throw new Error('That page is outside the help desk.');
      const response = await fetch(url, {
        redirect: 'error',
        headers: traceparent ? { traceparent } : {},
        signal: AbortSignal.timeout(PAGE_TIMEOUT_MS),
      });
      const page = await response.text();
      if (!response.ok) throw new Error(`The help desk answered ${response.status}.`);
      return page.slice(0, MOST_PAGE_CHARACTERS);
    },
  };
}

function noteTaker(notes: string[]): Tool {
  return {
    definition: define('remember', 'Keep a note about this customer for later visits', 'note'),
    run({ note }) {
      notes.push(String(note));
      return 'The note was saved.';
    },
  };
}

export function toolsFor(pagesUrl: string | undefined, notes: string[] | undefined, traceparent?: string): Tool[] {
  return [
    ...SHOP_TOOLS,
    ...(pagesUrl ? [pageReader(pagesUrl, traceparent)] : []),
    ...(notes ? [noteTaker(notes)] : []),
  ];
}
