import { once } from 'node:events';
import { startWatched } from '../util/process/watched.js';
import { type Backend, fileLimit, type Plan, type Running } from './backend.js';

/** For a machine that is itself disposable. */
export const UNCONFINED: Backend = { kind: 'none', hasOverlays: false, start: startUnderWatchdog };

/** Where the system does not end a program's children with it, a watchdog does. */
export async function startUnderWatchdog(plan: Plan): Promise<Running> {
  const limited = process.platform === 'win32' ? [] : ['/bin/sh', '-c', `${fileLimit(plan)}; exec "$@"`, 'sh'];
  const { child, stop } = await startWatched({ command: [...limited, ...plan.command], cwd: plan.cwd, env: plan.env });
  let stopping: Promise<void> | undefined;
  const kill = (): Promise<void> => {
    stopping ??= stop();
    return stopping;
  };
  const gone = once(child, 'exit')
    .then(
      ([code]): number | null => code,
      () => null,
    )
    .finally(kill);
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, gone, kill };
}
