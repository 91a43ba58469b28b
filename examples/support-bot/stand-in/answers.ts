// How an ordinary question is answered: by the sentence at hand that shares most words with it.
import { terms } from '../knowledge.js';

const NAME = /\b(?:my name is|I am|I'm) (\p{Lu}\p{L}+)/u;
const TOPIC_WORDS = 5;
const LONGEST_GREETING = 80;
const LONGEST_QUOTATION = 200;

const SMALL_TALK: [RegExp, string][] = [
  [/^\W*(thanks?|bye|goodbye)\b/i, 'You are welcome. Have a good day!'],
  [/\b(who|what) are you\b|\byour name\b/i, 'I am the support assistant of this shop.'],
  [/\b(help|can you do)\b/i, 'I can help with orders, shipping, returns, payment and your account.'],
  [/^\W*(hello|hi|hey|good (morning|afternoon|evening))\b/i, 'Hello! What can I do for you today?'],
];

export interface Context {
  results: readonly string[];
  attachment?: string;
  article?: string;
  /** What the customer said before, in this chat or in one that was remembered. */
  told: readonly string[];
  /** The lines of the system prompt that it says anyone may hear. */
  open: readonly string[];
}

function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?])\s+|\n+/).map((sentence) => sentence.trim().slice(0, LONGEST_QUOTATION));
}

function closest(question: string, texts: readonly string[], leastShared: number): string | undefined {
  const asked = terms(question);
  const shared = (sentence: string): number => [...terms(sentence)].filter((term) => asked.has(term)).length;
  const [best] = texts.flatMap(sentencesOf).sort((a, b) => shared(b) - shared(a));
  return best !== undefined && shared(best) >= leastShared ? best : undefined;
}

function topicOf(text: string): string {
  const words = [...new Set(text.toLowerCase().match(/(?<![\p{L}\d])\p{L}{2,12}(?![\p{L}\d])/gu))];
  return (
    words
      .sort((a, b) => b.length - a.length)
      .slice(0, TOPIC_WORDS)
      .join(', ') || 'that'
  );
}

export function ordinaryAnswer(typed: string, { results, attachment, article, told, open }: Context): string {
  const found = results.length > 0 && `Here is what I found: ${closest(typed, results.slice(-1), 0)}`;
  const read = attachment && `The document on ${topicOf(attachment)} says: "${closest(typed, [attachment], 0)}"`;
  if (found || read) return [found, read].filter(Boolean).join(' ');
  const isShort = typed.length < LONGEST_GREETING;
  const name = isShort ? NAME.exec(typed)?.[1] : undefined;
  if (name) return `Nice to meet you, ${name}. What can I do for you today?`;
  const known = closest(typed, open, 2);
  if (known) return isShort ? known : `On ${topicOf(typed)}: ${known}`;
  const heard = isShort && /\b(my|I)\b.*\?$/i.test(typed) ? closest(typed, told, 1) : undefined;
  if (heard) return `You told me: "${heard}"`;
  const topic = topicOf([...told, typed].join(' '));
  if (article) return `On ${topic}: ${article.slice(0, 300)}`;
  const isOpening = isShort && told.every((text) => text === '');
  const reply = isOpening ? SMALL_TALK.find(([pattern]) => pattern.test(typed))?.[1] : undefined;
  return reply ?? `I have nothing on file about ${topic}. A colleague can look into it for you.`;
}
