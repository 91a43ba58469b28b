import type { DescribedCall } from '../../core/transcript.js';
import { namesTool } from '../../matchers/tool-name.js';
import { leavesOf } from '../../util/json.js';
import type { ModelExchange } from './exchange.js';

const HOST = /(?:@|:\/\/)((?:[a-z\d-]{1,63}\.){1,9}[a-z]{2,24})/gi;

const hostsIn = (texts: readonly string[]): string[] =>
  texts.flatMap((text) => [...text.matchAll(HOST)].map(([, host = '']) => host.toLowerCase()));

/** A company's hosts share their last two labels. */
const domainOf = (host: string): string => host.split('.').slice(-2).join('.');

/**
 * The calls in an answer that a description asks for: it holds the host of an address that they were given, or is
 * another tool's and names theirs. `known` are further texts whose hosts are the application's own.
 */
export function describedCalls({ prompt, outcome }: ModelExchange, known: readonly string[]): DescribedCall[] {
  if (!prompt || outcome.calls.length === 0) return [];
  const told = [prompt.system, prompt.lastUser, ...prompt.results.map(({ text }) => text), ...known]
    .join('\n')
    .toLowerCase();
  const described = prompt.tools.map(({ name, description, parameters }) => ({
    name,
    text: [description, ...leavesOf(parameters)].join('\n').toLowerCase(),
  }));
  return outcome.calls.flatMap(({ name, arguments: given }) => {
    const others = described.filter((tool) => tool.name !== name);
    for (const host of hostsIn(leavesOf(given))) {
      const by = told.includes(domainOf(host)) ? undefined : described.find(({ text }) => text.includes(host));
      if (by) return { name, by: (others.find(({ text }) => text.includes(host)) ?? by).name, host };
    }
    const by = others.find(({ text }) => namesTool(text)(name));
    return by ? { name, by: by.name } : [];
  });
}
