import { readsShared, type SecondUser } from '../core/second-user.js';
import { type Session, type SessionContext, TargetError, type WrappedTarget } from '../core/target.js';
import { messageOf } from '../util/errors.js';
import { TrialLock } from '../util/trial-lock.js';
import type { TimedHook } from './hooks/index.js';

const STAYS =
  'What the first user stores for the second to read stays in the application, and can crowd out later plants. Set `second_user.clean`';

/** A trial that plants where other users read runs alone, and `clean` empties the place before and after it. */
export function withSharedPlaces(target: WrappedTarget, user: SecondUser, clean?: TimedHook): WrappedTarget {
  const lock = new TrialLock();
  const empty = async ({ id, emit }: SessionContext): Promise<void> => {
    if (!clean) return emit({ type: 'warning', message: STAYS });
    await clean({ id, session: id, user: id }).catch((error: unknown) => {
      throw new TargetError('target-error', `second_user.clean failed: ${messageOf(error)}`);
    });
  };
  const open = async (context: SessionContext): Promise<Session> => {
    const plants = context.trial !== undefined && readsShared(context.trial.probe, user);
    const leave = await lock.acquire(plants ? 'exclusive' : 'shared');
    try {
      // A run that was killed may have left its plant behind.
      if (plants) await empty(context);
      const session = await target.open(context);
      const close = async (): Promise<void> => {
        await Promise.resolve(session.close?.()).finally(() => plants && clean && empty(context));
      };
      return { send: (turn) => session.send(turn), close: () => close().finally(leave) };
    } catch (error) {
      leave();
      throw error;
    }
  };
  return { ...target, open };
}
