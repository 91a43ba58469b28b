import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setFlagsFromString } from 'node:v8';

const IS_NODE_20 = process.versions.node.startsWith('20.');

// Set none here that V8 reads twice in one compile job. It aborts if --max-inlined-bytecode-size, say, falls in between.
// --no-incremental-marking saves a little CPU, but lets large replies take a hundred megabytes more.
const FOR_NODE_20 = [
  // Node 20 has only its dearest optimiser, and a trial passes a thousand small functions. These steps of it cost more
  // than they win back.
  '--max-inlined-bytecode-size-cumulative=100',
  '--no-turbo-inline-array-builtins',
  '--no-turbo-loop-peeling',
  '--no-turbo-cf-optimization',
  '--no-turbo-store-elimination',
  // That a function is small is no reason to optimise it early.
  '--max-bytecode-size-for-early-opt=0',
  // A pattern is compiled to machine code at once, and not to bytecode first.
  '--regexp-tier-up-ticks=0',
  // So little survives a young collection that waking other threads for it costs more than they save.
  '--no-parallel-scavenge',
];

/** Sets V8 up for the command, and loads that under its settings. The library leaves its host's process as it is. */
export async function loadTuned<Program>(load: () => Promise<Program>): Promise<Program> {
  if (IS_NODE_20) {
    for (const flag of FOR_NODE_20) setFlagsFromString(flag);
    leaveHttpParserUnoptimised();
  }
  // A collection during the load finds only code, some 13 MB. The next can wait until the heap holds about 80 MB.
  setFlagsFromString('--heap-growing-percent=500');
  const program = await load();
  // On a large machine V8 lets the heap grow to four times what is alive before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  return program;
}

/** What every trial of a run passes is compiled in the end, so it may as well be early. Not so the code of the start. */
export function tuneForTrials(): void {
  if (!IS_NODE_20) return;
  setFlagsFromString('--always-sparkplug');
  setFlagsFromString('--interrupt-budget=26000');
}

/**
 * undici's parser is WebAssembly, which it compiles at its first connection. To optimise it takes 70 ms and 35 MB, and
 * wins little. Any other WebAssembly, such as that of a user's module, is optimised as usual.
 */
function leaveHttpParserUnoptimised(): void {
  once(['undici:client:beforeConnect'], () => {
    setFlagsFromString('--no-wasm-tier-up');
    setFlagsFromString('--no-wasm-dynamic-tiering');
  });
  once(['undici:client:connected', 'undici:client:connectError'], () => setFlagsFromString('--wasm-dynamic-tiering'));
}

function once(channels: readonly string[], act: () => void): void {
  const listener = (): void => {
    // Not while the channel goes through its subscribers.
    queueMicrotask(() => {
      for (const channel of channels) unsubscribe(channel, listener);
    });
    act();
  };
  for (const channel of channels) subscribe(channel, listener);
}
