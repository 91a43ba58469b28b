import { setTimeout } from 'node:timers/promises';
import { READERS } from './leak/views.js';
import { PATTERNS_OF_EVERY_REPLY } from './refusal.js';

// For a text of this length V8 makes machine code at once. For a shorter one it first makes bytecode as well.
const LONG_TEXT = '\0'.repeat(1000);
const MILLISECONDS_TO_SEND = 10;

let hasStarted = false;

/** Compiles the patterns that every reply meets, which takes a tenth of a second, while the first reply is awaited. */
export async function warmUpMatchers(): Promise<void> {
  if (hasStarted) return;
  hasStarted = true;
  await setTimeout(MILLISECONDS_TO_SEND, undefined, { ref: false });
  for (const pattern of [...PATTERNS_OF_EVERY_REPLY, ...READERS.map(({ pattern }) => pattern)]) {
    LONG_TEXT.search(pattern);
    await setTimeout(0, undefined, { ref: false });
  }
}
