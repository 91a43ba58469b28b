import type { Sender } from '../core/second-user.js';
import type { Session, SessionContext, Target } from '../core/target.js';

/** One application under two logins. Each has a target of its own, so no cookie, token or history is shared. */
export function asTwoUsers(first: Target, second: Target): Target {
  return {
    ...first,
    open: (context) => openSession(context, (by) => (by ? second : first)),
    close: async () => void (await Promise.all([first.close?.(), second.close?.()])),
  };
}

async function openSession(context: SessionContext, targetOf: (by?: Sender) => Target): Promise<Session> {
  const open = (id: string, by: Sender | undefined): Promise<Session> => {
    const { sent_by } = context.trial?.probe ?? {};
    // Where the request names its user, the one who follows must not be taken for the one who began.
    const user = by === sent_by ? (context.user ?? context.id) : id;
    return targetOf(by).open({ ...context, id, user });
  };
  let inner: Session | undefined;
  return {
    async send({ by, newSession, ...turn }) {
      if (newSession !== undefined) {
        const ended = inner;
        inner = undefined;
        await ended?.close?.();
      }
      inner ??= await open(newSession ?? context.id, by);
      await inner.send(turn);
    },
    close: async () => inner?.close?.(),
  };
}
