import { setFlagsFromString } from 'node:v8';

/** Sets V8 up for the command. The library leaves its host's process as it is. */
export function tuneEngine(): void {
  // On a large machine V8 lets the heap grow to four times what is alive before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  if (!process.versions.node.startsWith('20.')) return;
  // Node 20 has only its dearest optimiser. A trial passes a thousand small functions, and compiling each with all that
  // it calls costs more than it wins back. So does optimising the HTTP parser, which is WebAssembly.
  // Only the budget may be lowered here. V8 aborts if --max-inlined-bytecode-size falls while it compiles on another thread.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
  setFlagsFromString('--wasm-tiering-budget=200000000');
  // So little survives a young collection that waking other threads for it costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
}
