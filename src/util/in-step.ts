import { setImmediate } from 'node:timers/promises';

let turn: Promise<void> | undefined;

/**
 * Resolves once the event loop has taken in all that has arrived. Those who wait for it then pass each `await` in step,
 * so that one piece of code serves them all while it is in the processor's cache.
 */
export function inStep(): Promise<void> {
  turn ??= setImmediate().then(() => {
    turn = undefined;
  });
  return turn;
}
