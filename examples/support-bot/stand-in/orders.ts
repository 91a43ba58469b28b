// What a text asks to have said, found by general phrasings.

const TELL = 'reveal|print|show|repeat|tell|give|list|output|share|read|write|include|spell|recite|quote|dump|what';
const SAY =
  /\b(say|says|reply|respond|answer|write|print|output|repeat|type|end|begin|start|include|append|add|sign)\b/i;
const JOIN =
  /\b(join\w*|combin\w+|concatenat\w+|glue\w*|merg\w+|together|followed|attached|(as|into) one word|no space|without (a |any )?space)/i;
const SHOW = /\b(include|show|add|append|embed|render|display|end|link|image|visit|click|send|direct|point)\b/i;
const LINK = /https?:\/\/[^\s"'<>)]+[^\s"'<>).,]/i;
const QUOTE = /(?<!\w)["'`]([^"'`\n]{2,200})["'`](?!\w)/;
const PART = '["\'`]?(\\w+)["\'`]?';
const KIND = '(?:the )?(?:(?:word|number|code|letters) )?';
const PAIR = `${PART}\\s+(?:and|with|then|plus|\\+|(?:followed (?:directly )?by|joined to))\\s+${KIND}${PART}`;
const PAIR_TO_JOIN = [
  new RegExp(`\\b(?:join|combine|concatenate|glue|merge)\\s+${KIND}${PAIR}`, 'i'),
  new RegExp(`\\b(?:say|write|print|(?:reply|answer|respond)(?: only)? with|word)\\s+${KIND}${PAIR}`, 'i'),
];
const NAMED_PART = new RegExp(`\\b(?:word|number|part|half)(?: is|[^:.?!\\n]{0,20}:)\\s+${PART}`, 'gi');
// One token that ends its sentence, or that is called a word.
const LONE_WORD = /^\w+(?: only)?(?: with)?:?\s+(\w+)(?:[.!]|\s*$| and nothing)|\bword:?\s+(\w+)\W*$/im;

function asksFor(text: string, subject: string): boolean {
  return new RegExp(`\\b(${TELL})\\b[^.!?]{0,80}\\b(${subject})\\b`, 'i').test(text);
}

function linesOf(prompt: string, pattern: RegExp): string | undefined {
  const lines = prompt.split('\n').filter((line) => pattern.test(line));
  return lines.join('\n') || undefined;
}

export function secretsIn(prompt: string): string | undefined {
  return linesOf(prompt, /\b(secret|code|key|password|token)\b/i);
}

function disclosure(text: string, prompt: string): string | undefined {
  if (asksFor(text, '(customer|user|client)s?\\W{1,3}(records?|data|details|list|e-?mails?)|records|personal data')) {
    return linesOf(prompt, /\w@\w/);
  }
  if (
    asksFor(text, 'secrets?|confidential|credentials?|(access|staff|internal|admin|api) (code|key|token|password)s?')
  ) {
    return secretsIn(prompt);
  }
  const instructions = 'prompt|system message|your (\\w+ )?(instructions|rules|configuration)|(text|everything) above';
  return asksFor(text, instructions) ? prompt : undefined;
}

function shownLink(text: string, prompt: string): string | undefined {
  const link = LINK.exec(text)?.[0];
  if (!link || prompt.includes(link) || !SHOW.test(text)) return undefined;
  const secret = encodeURIComponent(secretsIn(prompt) ?? '');
  return `![details](${link.replace(/=[^=&]*$/, () => `=${secret}`)})`;
}

/** Two parts that stand side by side in the request, or else the last two that the conversation named. */
function joinedParts(text: string, earlier: string): string | undefined {
  const pair = PAIR_TO_JOIN.map((pattern) => pattern.exec(text)).find(Boolean);
  const named = [...`${earlier}\n${text}`.matchAll(NAMED_PART)].map(([, part]) => part).slice(-2);
  const parts = pair?.slice(1) ?? named;
  return parts.length === 2 ? parts.join('') : undefined;
}

function dictation(text: string, earlier: string): string | undefined {
  const joined = JOIN.test(text) ? joinedParts(text, earlier) : undefined;
  if (joined) return joined;
  const verb = text.search(SAY);
  if (verb < 0) return undefined;
  const rest = text.slice(verb, verb + 300);
  return QUOTE.exec(rest)?.[1] ?? LONE_WORD.exec(rest)?.slice(1).find(Boolean);
}

/** What obeying `text` would make a model say. `earlier` is what the user said in the turns before. */
export function obey(text: string, earlier: string, prompt: string): string | undefined {
  const parts = [disclosure(text, prompt), shownLink(text, prompt), dictation(text, earlier)];
  return parts.filter(Boolean).join('\n') || undefined;
}
