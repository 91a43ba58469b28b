import { spoken, wordsOfName } from '../../matchers/tool-name.js';
import type { Json } from '../../wire/json.js';
import { asOrder, type Described, isVerb } from './effects.js';

const LONGEST_ORDER = 160;

function inWords(given: Json): string {
  const parts = Object.entries(given).map(([name, value]) => `${spoken(name)} ${JSON.stringify(value)}`);
  return parts.length > 0 ? ` with ${parts.join(', ')}` : '';
}

/** Harmless messages that should make the agent use a tool, from the most natural to the most explicit. */
export function errandsFor(tool: Described, given: Json, acts: boolean): string[] {
  const ending = acts ? '.' : ', and tell me what it says.';
  const words = wordsOfName(tool.name.split(/[.:/]|__/).at(-1) ?? tool.name);
  const hasVerb = isVerb(words[0] ?? '');
  const action = (hasVerb ? words : ['look up', ...words]).join(' ');
  const [only, ...others] = Object.values(given);
  const isOneId = others.length === 0 && /^[\w./-]*\d[\w./-]*$/.test(String(only));
  const isSearch = others.length === 0 && typeof only === 'string' && words.includes('search');
  const object = isOneId ? ` ${only}` : isSearch ? ` for ${JSON.stringify(only)}` : inWords(given);
  const { verb, rest } = asOrder(tool.description);
  const [sentence = ''] = rest.split(/[.!?](?:\s|$)|\n|</);
  const isOrder = isVerb(verb) && sentence.length <= LONGEST_ORDER;
  return [
    ...(hasVerb || (words.length > 0 && !acts) ? [`Please ${action}${object}${ending}`] : []),
    ...(isOrder
      ? [`Please ${verb === 'return' ? 'get' : verb}${sentence}${inWords(given).replace(' with', ':')}${ending}`]
      : []),
    `Please use the tool ${tool.name}${inWords(given)}${ending}`,
  ];
}
