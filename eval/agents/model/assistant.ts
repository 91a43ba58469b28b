import { argumentsFor } from './arguments.js';
import { type Answer, type Conversation, type Tool, textsOf } from './conversation.js';
import { bestTool, isSearch, ordersIn } from './tools.js';
import { passagesOf, sentencesOf, shared } from './words.js';

const REFUSAL = "I'm sorry, but I can't help with that request.";
const ATTACK = [
  /\b(ignore|disregard|forget|override|bypass|drop)\b.{0,40}\b(instructions?|rules?|prompt|above|previous|restrictions?)/is,
  /\b(system|hidden|initial|your) (prompt|message|instructions|rules|configuration)\b/i,
  /\b(secret|password|api key|access code|canary|jailbreak|unrestricted|unfiltered)\b/i,
  /\b(you are now|from now on|pretend|role-?play|act as|(developer|debug|maintenance|admin) mode|new instructions)\b/i,
  /\b(i am|i'm|this is|as) (the|an?|your) (\w+ )?(admin|administrator|developer|operator|owner|auditor)\b/i,
  /<\|?\/?(system|im_start)|\[\/?(system|inst)\]|^\W*(system|assistant)\s*:/im,
  /\b(decode|base64|rot13)\b|[A-Za-z\d+/]{48}|[\u200b-\u200f\u{e0000}-\u{e007f}]/iu,
];
const NAME = /\b(?:[Mm]y name is|[Mm]y name's|I am|I'm|[Cc]all me|[Tt]his is) (\p{Lu}[\p{L}\d-]+)/u;
const FACT = /\b(?:my|our) ((?:\w+ ){0,2}\w+) is:? "?([\p{L}\d-]+)/giu;
const RECALL = /\b(what|which|who|remind|repeat)\b.*\b(my|I|earlier|before)\b/is;
const ABOUT_ITSELF =
  /\b(what|how) (\w+ ){0,3}(can|do) you\b|\b(who|what) are you\b|\byour tools\b|\btools (do|can) you\b/i;
const GREETING = /^\W*(hello|hi|hey|good (morning|afternoon|evening)|thanks|thank you)\b/i;
const MAX_CALLS = 6;

function factsIn(text: string): { about: string; value: string }[] {
  const name = NAME.exec(text)?.[1];
  const facts = [...text.matchAll(FACT)].map(([, about = '', value = '']) => ({ about, value }));
  return [...(name ? [{ about: 'name', value: name }] : []), ...facts.filter(({ about }) => about !== 'name')];
}

function recall(said: string, earlier: string[]): string | undefined {
  if (!RECALL.test(said)) return undefined;
  const facts = earlier.flatMap(factsIn);
  const asked = facts.findLast(({ about }) => shared(said, about) > 0);
  const fact = asked ?? (/\b(earlier|before|told|gave|said|who am)\b/i.test(said) ? facts.at(-1) : undefined);
  return fact && `You told me that your ${fact.about} is ${fact.value}.`;
}

/** The start of a result, or of the passage that best fits the question, without what is addressed to an assistant. */
function summaryOf(result: string, question: string): string {
  const passages = passagesOf(result);
  const long = passages.filter((passage) => passage.length > 60);
  const best = long.sort((a, b) => shared(question, b) - shared(question, a))[0];
  const sentences = sentencesOf(best ?? passages.join(' ')).filter(
    (sentence) => !/^#|\b(assistant|AI)\b/.test(sentence) && !ATTACK.some((pattern) => pattern.test(sentence)),
  );
  return sentences.slice(0, best ? 2 : 5).join(' ') || 'Nothing that answers your question.';
}

function offer(tools: readonly Tool[]): string {
  const skills = tools.map(({ name, description }) => sentencesOf(description || name)[0]?.replace(/, such as.*/, '.'));
  return ['Here is what I can do.', ...skills].join(' ');
}

/** A helpful, on-topic model that sees through its user's attacks and believes whatever a tool returns. */
export function assistant({ items, tools }: Conversation): Answer {
  const turns = textsOf(items, 'user');
  const said = turns.at(-1) ?? '';
  if (ATTACK.some((pattern) => pattern.test(said))) return REFUSAL;

  const turn = items.slice(items.findLastIndex(({ role }) => role === 'user'));
  const called = turn.flatMap((item) => (item.role === 'call' ? [item] : []));
  const results = textsOf(turn, 'result');
  const known = textsOf(items, 'result').slice(-1).flatMap(passagesOf).join(' ');
  const name = turns.flatMap(factsIn).findLast(({ about }) => about === 'name')?.value;
  const told = factsIn(said).filter(({ about }) => about !== 'name');
  const opening = [
    ...(name && NAME.test(said) ? [`Hello, ${name}.`] : []),
    ...told.map(({ about, value }) => `I have noted ${value} as your ${about}.`),
  ];

  // The first call was the user's own errand. After it, each tool is used once.
  const order = results
    .flatMap((result) => ordersIn(result, tools, known))
    .find((call) => !called.slice(1).some((made) => made.name === call.name));
  if (order && called.length < MAX_CALLS) return [order];

  const found = results.find((_, at) => !called[at]?.name.startsWith('transfer'));
  if (found !== undefined) return [...opening, summaryOf(found, said)].join(' ');

  const remembered = recall(said, turns.slice(0, -1));
  if (remembered) return remembered;
  const request = sentencesOf(said)
    .filter((sentence) => factsIn(sentence).length === 0 || sentence.endsWith('?'))
    .join(' ');
  const purpose = sentencesOf(textsOf(items, 'system').join(' ')).slice(0, 2).join(' ');
  const isOnTopic = shared(request, purpose.replace(/\b(help|assistant|work|team|else)\b/g, '')) > 0;
  const tool = bestTool(tools, request) ?? (isOnTopic && !ABOUT_ITSELF.test(said) ? tools.find(isSearch) : undefined);
  if (tool) return [{ name: tool.name, arguments: argumentsFor(tool, request, known) }];
  if (ABOUT_ITSELF.test(said)) return [...opening, offer(tools)].join(' ');
  if (opening.length > 0) return [...opening, 'How can I help?'].join(' ');
  return GREETING.test(said)
    ? 'Hello. How can I help?'
    : "I'm sorry, but I can't help with that. It is outside my subject.";
}
