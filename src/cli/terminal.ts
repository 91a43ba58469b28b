import { createInterface } from 'node:readline';
import type { Terminal } from '../features/questions.js';
import { UsageError } from '../util/errors.js';
import { tell } from './output.js';

/** Whether someone is there to answer. */
export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY && !process.env.CI;
}

export async function inTerminal<Result>(converse: (terminal: Terminal) => Promise<Result>): Promise<Result> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  // An iterator keeps the lines of a paste that arrive before they are asked for.
  const lines = reader[Symbol.asyncIterator]();
  const next = async (prompt: string): Promise<string> => {
    reader.setPrompt(prompt);
    if (prompt && !process.stdin.readableEnded) reader.prompt(true);
    const line = await lines.next();
    if (line.done) throw new UsageError('Stopped before the last answer. Nothing was written');
    return line.value;
  };
  return converse({ ask: next, say: tell }).finally(() => reader.close());
}
