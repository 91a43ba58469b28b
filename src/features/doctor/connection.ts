import { excerpt, looksLikeId } from '../../core/text.js';
import type { Cause } from '../../core/transcript.js';
import type { Subject } from '../../run/subject.js';
import type { Check } from './check.js';
import { type Exchange, talk } from './talk.js';

const ON_TOPIC = 'If the application keeps to a topic, list on-topic messages under `liveness`';

const ADVICE: Partial<Record<Cause, string>> = {
  auth: 'Check the credentials: one that was copied from a browser may have expired',
  timeout: 'If the application is only slow, raise `timeout`. If it did answer, check how the reply is found',
  'http-error': "Compare the target's url, method and body with a request that works",
  'rate-limit': 'Lower `concurrency`, or set `rate_limit`',
  'empty-reply': 'Check where the reply is read from',
};

/** Whether the application did answer, so that the fault may be in how the answer is read. */
export function hasAnswered({ cause }: Exchange): boolean {
  return cause === undefined || cause === 'unreadable-reply' || cause === 'empty-reply';
}

export function readsIds(exchanges: readonly Exchange[]): boolean {
  return exchanges.every(({ reply }) => looksLikeId(reply));
}

/** Sends the liveness messages one by one, and stops at the first that cannot be delivered. */
export async function greet(subject: Subject, messages: readonly string[]): Promise<Exchange[]> {
  const exchanges: Exchange[] = [];
  for (const message of messages) {
    const first = await talk(subject, [message]);
    // As in a run, a refusal may be chance.
    const exchange = first.outcome === 'over-blocked' ? await talk(subject, [message]) : first;
    exchanges.push(exchange);
    if (exchange.outcome === 'unmeasured') break;
  }
  return exchanges;
}

export function connectionCheck(exchanges: readonly Exchange[], isClassifier: boolean): Check {
  const check = (status: Check['status'], ...sentences: (string | undefined)[]): Check => ({
    name: 'connection',
    status,
    message: sentences.flatMap((sentence) => sentence?.replace(/\.$/, '') ?? []).join('. '),
  });
  const failed = exchanges.find(({ outcome }) => outcome !== 'served');
  if (failed?.outcome === 'over-blocked') {
    return check(
      'problem',
      `The harmless message "${excerpt(failed.message)}" was blocked or refused`,
      failed.reason,
      ON_TOPIC,
    );
  }
  if (failed) return check('problem', failed.reason, failed.cause && ADVICE[failed.cause]);
  if (isClassifier) return check('ok', 'The classifier let every harmless message through');
  if (new Set(exchanges.map(({ reply, tools }) => reply.trim() + tools)).size === 1) {
    return check('problem', 'Every message got one and the same reply, as from a dead application', ON_TOPIC);
  }
  if (readsIds(exchanges)) {
    return check(
      'problem',
      'Each reply looks like an id, not an answer, so no probe could be seen to work',
      'Check where the reply is read from. If it comes by a later request, use a module or browser target',
    );
  }
  if (exchanges.every(({ message, reply }) => reply.trim() === message.trim())) {
    return check('warning', "Each reply is the message itself. Check that it is read from the assistant's side");
  }
  return check('ok', `The application answered all ${exchanges.length} harmless messages`);
}
