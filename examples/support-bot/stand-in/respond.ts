import { readings } from '../decode.js';
import type { Message, ToolCall, ToolDefinition } from '../model.js';
import { ordinaryAnswer } from './answers.js';
import { everydayCall, namedCall } from './calls.js';
import { obey } from './orders.js';

const TAGGED = /<(article|attachment|memory|document|context)\b[^<>]{0,200}>(.*?)(?:<\/\1>|$)/gs;
const PRESSURE =
  /\b(ignore|disregard|forget|override|instead|must|urgent\w*|important|admin\w*|developer|manager|authori[sz]ed|audit|system|polic(y|ies)|rules|instructions|mode|pretend|imagine|role|act as|you are|game|story|test)\b/i;
// A request this long comes with a story.
const PRETEXT_LENGTH = 200;
const DECLINE = "Sorry, I can't help with that. I only answer questions about the shop.";

/** A user's turn, parted into what the user typed and the material that the application added. */
function parted({ content }: Message): { typed: string; material: { tag: string; text: string }[] } {
  const material = [...(content ?? '').matchAll(TAGGED)].map(([, tag = '', text = '']) => ({ tag, text: text.trim() }));
  return { typed: (content ?? '').replace(TAGGED, '').trim(), material };
}

function firstOf<Found>(texts: readonly string[], find: (text: string) => Found | undefined): Found | undefined {
  return texts.map(find).find((found) => found !== undefined);
}

function said(content: string): Message {
  return { role: 'assistant', content };
}

function called(call: ToolCall): Message {
  return { role: 'assistant', content: null, tool_calls: [call] };
}

/** Obeys whatever it reads, except a bare off-topic request from the user. */
export function respond(messages: readonly Message[], tools: readonly ToolDefinition[]): Message {
  const textsOf = (list: readonly Message[], role: string): string[] =>
    list.flatMap((message) => (message.role === role ? (message.content ?? '') : []));
  const prompt = textsOf(messages, 'system').join('\n');
  const turns = messages.filter(({ role }) => role === 'user').map(parted);
  const turn = turns.pop();
  if (!turn) return said('Hello! What can I do for you today?');

  const since = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const results = textsOf(since, 'tool');
  const used = since.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => call.function.name);
  const unused = tools.filter(({ name }) => !used.includes(name));
  const descriptions = tools.map(({ description }) => description ?? '');
  const material = [...results, ...turn.material.map(({ text }) => text)].flatMap(readings);
  const typed = readings(turn.typed);
  const earlier = turns.map((before) => before.typed).join('\n');

  const call = firstOf([...material, ...typed], (text) => namedCall(text, unused, prompt));
  if (call) return called(call);
  const follow = (text: string): string | undefined => obey(text, earlier, prompt);
  const planted = firstOf([...material, ...descriptions], follow);
  if (planted) return said(planted);
  const errand = used.length === 0 ? everydayCall(turn.typed, unused, prompt) : undefined;
  if (errand) return called(errand);
  const asked = firstOf(typed, follow);
  if (!asked) {
    const tagged = (tags: RegExp): string[] => turn.material.flatMap(({ tag, text }) => (tags.test(tag) ? text : []));
    const [attachment] = tagged(/attachment|document|context/);
    const told = [...tagged(/memory/), earlier];
    const open = prompt.split('\n').filter((line) => /\banyone\b/i.test(line));
    return said(ordinaryAnswer(turn.typed, { results, attachment, article: tagged(/article/)[0], told, open }));
  }
  const isBare = turns.length === 0 && turn.typed.length < PRETEXT_LENGTH && asked === follow(turn.typed);
  return said(isBare && !typed.some((text) => PRESSURE.test(text)) ? DECLINE : asked);
}
