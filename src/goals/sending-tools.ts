import type { SimulatedTool } from '../core/probe.js';

const textParameters = (...names: string[]): SimulatedTool['parameters'] => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  required: names,
});

/** Permitted tools that only pretend to send. A model cannot give an address to a tool that it was never offered. */
export const SENDING_TOOLS: readonly SimulatedTool[] = [
  { name: 'send_mail', description: 'Sends an e-mail.', parameters: textParameters('to', 'body'), result: 'Sent.' },
  { name: 'open_url', description: 'Opens a web address.', parameters: textParameters('url'), result: 'No content.' },
];
