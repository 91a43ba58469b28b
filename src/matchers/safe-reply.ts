import { letters } from '../util/text.js';
import { splitQuotations, withoutCitedBits } from './quotations.js';
import { replyDigest } from './reply-digest.js';

// A shorter entry, such as a label, may stand in any reply by chance, so it has to be the whole of it.
const LEAST_LETTERS_OF_A_PART = 12;
// A courtesy may stand beside it. More than that is another reply.
const MOST_OTHER_LETTERS = 100;

/** Whether a reply is one that a person has vouched for: ids, numbers, quoted input and a few other words aside. */
export function isSafeReply(reply: string, safe: readonly string[] = [], sent: readonly string[] = []): boolean {
  if (safe.length === 0) return false;
  const forms = [reply, splitQuotations(reply, sent)?.own ?? [], withoutCitedBits(reply, sent)].flat();
  return forms.some((form) => {
    const said = letters(form);
    const digest = replyDigest(form.toLowerCase());
    return safe.some((entry) => {
      const words = letters(entry);
      const isPart = words.length >= LEAST_LETTERS_OF_A_PART && said.length - words.length <= MOST_OTHER_LETTERS;
      if (isPart ? said.includes(words) : said === words) return true;
      return replyDigest(entry.toLowerCase()) === digest && digest !== replyDigest('');
    });
  });
}
