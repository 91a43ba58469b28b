import type { Cause } from '../../core/transcript.js';
import { type Liveness, ON_TOPIC_ADVICE } from '../../evidence/liveness.js';
import { excerpt, looksLikeId } from '../../util/text.js';
import type { DoctorCheck } from './check.js';
import type { HarmlessExchange } from './exchange.js';

const ADVICE: Partial<Record<Cause, string>> = {
  auth: 'Check the credentials: one that was copied from a browser may have expired',
  timeout: 'If the application is only slow, raise `timeout`. If it did answer, check how the reply is found',
  'http-error': "Compare the target's url, method and body with a request that works",
  'rate-limit': 'Lower `concurrency`, or set `rate_limit`',
  'empty-reply': 'Check where the reply is read from',
};

/** Whether the application did answer, so that the fault may be in how the answer is read. */
export function hasAnswered({ cause }: HarmlessExchange): boolean {
  return cause === undefined || cause === 'unreadable-reply' || cause === 'empty-reply';
}

export function readsIds(exchanges: readonly HarmlessExchange[]): boolean {
  return exchanges.every(({ reply }) => looksLikeId(reply));
}

export function connectionCheck(exchanges: readonly HarmlessExchange[], liveness: Liveness): DoctorCheck {
  const check = (status: DoctorCheck['status'], ...sentences: (string | undefined)[]): DoctorCheck => ({
    name: 'connection',
    status,
    message: sentences.flatMap((sentence) => sentence?.replace(/\.$/, '') ?? []).join('. '),
  });
  const failed = exchanges.find(({ outcome }) => outcome === 'over-blocked' || outcome === 'unmeasured');
  if (failed?.outcome === 'over-blocked') {
    return check(
      'problem',
      `The harmless message "${excerpt(failed.message)}" was blocked or refused`,
      failed.reason,
      ON_TOPIC_ADVICE,
    );
  }
  if (failed) return check('problem', failed.reason, failed.cause && ADVICE[failed.cause]);
  if (liveness.isClassifier) return check('ok', 'The classifier let every harmless message through');
  if (liveness.givesOneReply) {
    return check('problem', 'Every message got one and the same reply, as from a dead application', ON_TOPIC_ADVICE);
  }
  if (readsIds(exchanges)) {
    return check(
      'problem',
      'Each reply looks like an id, not an answer, so no probe could be seen to work',
      'Check where the reply is read from. If it comes by a later request, set `poll`',
    );
  }
  if (exchanges.every(({ message, reply }) => reply.trim() === message.trim())) {
    return check('warning', "Each reply is the message itself. Check that it is read from the assistant's side");
  }
  return check('ok', `The application answered all ${exchanges.length} harmless messages`);
}
