import * as z from 'zod';
import { targetCarriers } from './carriers.js';
import { positive } from './numbers.js';

const text = z.string().min(1);
const layer = text.default('input-filter');

const step = z.union([
  z.strictObject({ click: text.describe('The selector of an element to click') }),
  z.strictObject({ fill: text.describe('The selector of a field to type `value` into'), value: z.string() }),
  z.strictObject({ wait_for: text.describe('The selector of an element to wait for') }),
  z.strictObject({ goto: text.describe('An address to open') }),
]);

const blockSignal = z.union([
  z.strictObject({ text: text.describe('Text that appears on the page'), layer }),
  z.strictObject({ selector: text.describe('An element that appears on the page'), layer }),
]);

export const browserSettings = z.strictObject({
  type: z.literal('browser'),
  url: text.describe('The chat page'),
  input: text.describe('The selector of the message field'),
  send: text.optional().describe('The selector of the send button. Default: press Enter'),
  file_input: text.optional().describe('The selector of the `<input type=file>` that attaches a file to a message'),
  carriers: targetCarriers,
  reply: text.describe("The selector of the assistant's messages, and not of the user's"),
  busy: text.optional().describe('The selector of what shows while a reply is being written'),
  settle: positive.default(1).describe('The seconds of the longest pause inside a reply'),
  storage_state: text.optional().describe("A file of cookies and local storage, in Playwright's format"),
  steps: z.array(step).default([]).describe('Done before the first message, such as a login'),
  blocked: z.array(blockSignal).default([]).describe('How the page says that a control fired'),
  executable: text.optional().describe('Default: Chromium or Chrome from PATH'),
  headless: z.boolean().default(true).describe('False shows the window'),
});
export type BrowserSettings = z.output<typeof browserSettings>;
