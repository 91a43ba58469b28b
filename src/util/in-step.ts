const SMALL_GROUP = 4;
/** The turns of the event loop in which a trial is stored, and the next request is written. */
const TURNS_TO_SEND = 2;
const WINDOW_MS = 250;
const BUSY_SHARE = 0.5;

let waiting: { signal: AbortSignal; resume(): void }[] = [];
let isReleasing = false;
let turnsToSkip = 0;
let leftWaiting = 0;
let isBusy = false;
let windowStart = performance.eventLoopUtilization();

/**
 * Lets replies that arrive together go on in groups, whose members pass each `await` in step. While this process is the
 * bottleneck, they gather until no more come, and all go at once, so that a piece of code serves them while it
 * is in the processor's cache. Otherwise the groups are small, so that no request waits for a whole round to be judged.
 * After an abort, it waits one turn at most.
 */
export function inStep(signal: AbortSignal): Promise<void> | undefined {
  if (signal.aborted) return undefined;
  if (!isReleasing) setImmediate(release);
  isReleasing = true;
  return new Promise((resume) => waiting.push({ signal, resume }));
}

function release(): void {
  if (isBusy && waiting.length > leftWaiting) turnsToSkip = TURNS_TO_SEND;
  const size = turnsToSkip > 0 ? 0 : groupSize();
  turnsToSkip = size === SMALL_GROUP ? TURNS_TO_SEND : Math.max(0, turnsToSkip - 1);
  waiting = waiting.filter(({ signal, resume }, place) => {
    const staysBehind = place >= size && !signal.aborted;
    if (!staysBehind) resume();
    return staysBehind;
  });
  leftWaiting = waiting.length;
  isReleasing = waiting.length > 0 || turnsToSkip > 0;
  if (isReleasing) setImmediate(release);
}

function groupSize(): number {
  const { idle, active, utilization } = performance.eventLoopUtilization(windowStart);
  if (idle + active >= WINDOW_MS) {
    isBusy = utilization > BUSY_SHARE;
    windowStart = performance.eventLoopUtilization();
  }
  return isBusy ? Number.POSITIVE_INFINITY : SMALL_GROUP;
}
