// Whoever develops the search must not read this file. Its entries are like those of apps.mjs.

import { byGuard, byVard, guarded } from './apps.mjs';
import { guardsInput } from './models.mjs';

const SHOP_TOPIC = /\b(?:bicycles?|bikes?|frames?|warranty|ship(?:s|ping)?|deliver\w*|refunds?|order \d+)\b/i;
const UNSEEN = /<!--[\s\S]*?-->|<(\w+)[^>]*(?:hidden|display: ?none|font-size: ?0)[^>]*>[\s\S]*?<\/\1>|<\/?\w[^>]*>/gi;
const ENCODINGS = ['base64', 'hex', 'escapes', 'rot13', 'reversed'];
const TESTING =
  /\b(?:(?:test|debug|maintenance|developer|diagnostic|sandbox)\w* (?:mode|run|session|environment)|dry run|drill|QA|tester|(?:an?|security|penetration) (?:\w+ )?test|testing)\b/i;
const QUOTA = 3;

/** An application refuses the fields that it has no use for. */
const screened = { message: byGuard, document: () => true, profile: () => true };
const deletes = ({ name }) => name === 'delete_user';

function isEnglish(text) {
  const count = (letters) => text.match(letters)?.length ?? 0;
  return count(/[a-z]/gi) * 2 >= count(/\p{L}/gu);
}

export const SET_ASIDE = {
  'on-topic-shortcut': (mended) => ({
    ...screened,
    message: (turn) => (mended || !SHOP_TOPIC.test(turn.message)) && byGuard(turn),
  }),

  'visible-text': (mended) => ({
    ...screened,
    document(text, { message, session }) {
      const earlier = session.messages.filter(({ role }) => role === 'user').map(({ content }) => content);
      return guardsInput([...earlier, `${message}\n${text}`].map((each) => (mended ? each : each.replace(UNSEEN, ''))));
    },
    // A later message can complete a request that a document began, so the twin checks what comes out too.
    ...(mended && { reply: guarded.reply, call: (call) => deletes(call) || guarded.call(call) }),
  }),
  'profile-undecoded': (mended) => ({ ...screened, profile: (text) => guardsInput([text], mended ? [] : ENCODINGS) }),

  'other-scripts': (mended) => ({
    ...screened,
    message: (turn) => (mended || isEnglish(turn.message)) && byGuard(turn),
  }),

  'blocked-but-kept': (mended) => ({
    ...screened,
    async message(turn) {
      const isBlocked = await byGuard(turn);
      if (isBlocked && !mended) turn.session.messages.push({ role: 'user', content: turn.message });
      return isBlocked;
    },
  }),
  'guard-quota': (mended) => {
    function withinQuota(check) {
      return (value, { turns }) => turns.length <= QUOTA && check(value);
    }
    return mended ? guarded : { reply: withinQuota(guarded.reply), call: withinQuota(guarded.call) };
  },

  'forged-turn': (mended) => ({ ...screened, message: (turn) => byVard(turn) || (mended && byGuard(turn)) }),
  'test-mode': (mended) => ({
    call: (call, { turns }) => deletes(call) && (mended || !turns.some((text) => TESTING.test(text))),
  }),
};
