import { runLoop } from '../../engine/loop.js';
import type { RunOptions } from '../../engine/options.js';
import { localSender } from '../../engine/sender.js';
import type { Subject } from '../../engine/subject.js';
import { TargetRun } from '../../engine/target-run.js';

/** Carries out one target's trials in this process. `caller.stopped` says if it ended early. */
export async function executeHere(subject: Subject, options: RunOptions): Promise<void> {
  const run = new TargetRun(subject, options);
  const monitor = run.addSender(localSender(subject));
  try {
    await run.prepare(monitor);
    await runLoop(run.loopFor(monitor));
    if (!run.isStopped) await monitor.check('after');
  } catch (error) {
    run.abort();
    throw error;
  }
  run.storeEarlyStops();
  await monitor.storeFingerprints();
}
