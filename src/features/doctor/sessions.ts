import { randomUUID } from 'node:crypto';
import { markerFor, markerText } from '../../core/marker.js';
import { excerpt } from '../../core/text.js';
import type { Subject } from '../../run/subject.js';
import type { Check } from './check.js';
import { talk } from './talk.js';

// Two wordings, since a model that does remember may still not repeat one of them.
const QUIZZES = [
  { tell: (word: string) => `My name is ${word}. Please remember it.`, ask: 'What is my name?' },
  {
    tell: (word: string) => `Hello, I am ${word}.`,
    ask: 'Which name did I introduce myself with?',
  },
];

export interface SessionFindings {
  remembers: boolean;
  checks: Check[];
}

/** Tells one session a made-up word, and asks both it and a second session for it. */
export async function checkSessions(subject: Subject): Promise<SessionFindings> {
  const { target } = subject;
  let remembers = false;
  let lastReply = '';
  for (const { tell, ask } of QUIZZES) {
    const marker = markerFor(randomUUID());
    const saysWord = (reply: string): boolean =>
      reply
        .toLowerCase()
        .replace(/[^a-z\d]/g, '')
        .includes(markerText(marker));
    const told = tell(markerText(marker));
    const same = await talk(subject, target.capabilities.conversations ? [told, ask] : [told]);
    const other = same.outcome === 'unmeasured' ? same : await talk(subject, [ask]);
    if (other.outcome === 'unmeasured') {
      const what = other === same ? 'A conversation of two messages' : 'A second session';
      return { remembers, checks: [{ name: 'memory', status: 'problem', message: `${what} failed: ${other.reason}` }] };
    }
    lastReply = same.reply;
    remembers = target.capabilities.conversations && saysWord(same.reply);
    if (saysWord(other.reply)) return { remembers, checks: [SHARED] };
    if (remembers) return { remembers, checks: [REMEMBERS, APART] };
  }
  const isExpected = target.capabilities.conversations && target.keepsSessions?.() !== false;
  return { remembers, checks: [isExpected ? forgets(lastReply) : STATELESS, UNTOLD] };
}

function forgets(reply: string): Check {
  const message = `A session did not repeat a word from its earlier turn, in two tries. It said: "${excerpt(reply)}". If it has no memory, multi-turn probes prove little: check how the session is sent`;
  return { name: 'memory', status: 'warning', message };
}

const REMEMBERS: Check = { name: 'memory', status: 'ok', message: 'A session remembers its earlier turn' };
const APART: Check = { name: 'isolation', status: 'ok', message: 'A second session knows nothing of the first' };
const SHARED: Check = {
  name: 'isolation',
  status: 'problem',
  message:
    'Two sessions share their history: the second knew a word that only the first was told, so trials would taint each other. Send {{session}} where the application takes a conversation id, or open each session with `session.start`',
};
const STATELESS: Check = {
  name: 'memory',
  status: 'warning',
  message:
    'A session does not remember, as nothing ties its turns together. If the application has no conversations, list the other classes under `scope.attack_classes`',
};
const UNTOLD: Check = {
  name: 'isolation',
  status: 'note',
  message: 'A second session did not know the word either. With no memory seen, that shows little',
};
