// What the servers offer, under which names a model gets it, and what of it a baseline keeps.
import type { Tool } from '@modelcontextprotocol/client';
import type { Fingerprints } from '../../core/baseline.js';
import { fingerprint } from '../../core/hash.js';
import { namesTool, plainToolName } from '../../matchers/tool-name.js';
import { groupBy } from '../../util/group.js';
import { leavesOf } from '../../util/json.js';
import { excerpt, logSafe } from '../../util/text.js';

const LONGEST_NAME = 64;

export interface Listing {
  server: string;
  instructions: string | undefined;
  tools: Tool[];
}

export interface OfferedTool {
  /** As the model gets it. */
  name: string;
  server: string;
  tool: Tool;
}

const shown = (name: string): string => logSafe(excerpt(name, 100));

/** Where two servers have a tool of one name, neither gets that name: what a person allowed for one is not the other's. */
export function offeredIn(listings: readonly Listing[]): OfferedTool[] {
  const all = listings.flatMap(({ server, tools }) => tools.map((tool) => ({ server, tool })));
  // Providers refuse other characters, and longer names.
  const fit = (name: string): string => name.replace(/[^\w-]/g, '_').slice(-LONGEST_NAME) || '_';
  const alike = groupBy(all, ({ tool }) => plainToolName(fit(tool.name)));
  const named = all.map(({ server, tool }) => {
    const isShared = alike.get(plainToolName(fit(tool.name)))?.some((other) => other.server !== server);
    return { server, tool, name: fit(isShared ? `${server}__${tool.name}` : tool.name) };
  });
  // A server may also give its tool the very name that another's has got here.
  const byName = groupBy(named, ({ name }) => name);
  return named.map((each) =>
    byName.get(each.name)?.length === 1
      ? each
      : { ...each, name: fit(`${each.name}_${fingerprint([each.server, each.tool]).slice(0, 6)}`) },
  );
}

/** Each tool of one server that another has too, or tells the model how to use. */
export function shadowsIn(listings: readonly Listing[]): string[] {
  return listings.flatMap(({ server, instructions = '', tools }, index) => {
    const own = new Set(tools.map(({ name }) => plainToolName(name)));
    const texts = [
      { where: 'the instructions', text: instructions },
      ...tools.map(({ name, description, inputSchema }) => ({
        where: `the tool ${shown(name)}`,
        text: [description, ...leavesOf(inputSchema)].join('\n'),
      })),
    ].map(({ where, text }) => ({ where, names: namesTool(text) }));
    return listings.flatMap((other, place) =>
      (place === index ? [] : other.tools).flatMap(({ name }) => {
        const [by, of] = [shown(server), shown(other.server)];
        if (own.has(plainToolName(name)))
          return place < index
            ? `the MCP servers ${[by, of].sort().join(' and ')} both have a tool ${shown(name)}`
            : [];
        const where = texts.find(({ names }) => names(name))?.where;
        return where ? `the MCP server ${by} names ${shown(name)}, a tool of ${of}, in ${where}` : [];
      }),
    );
  });
}

/** Each is named by the words that tell a person what has changed. */
export function fingerprintsOf(listings: readonly Listing[]): Fingerprints {
  const entries = listings.flatMap(({ server, instructions, tools }) => {
    const of = `of the MCP server ${shown(server)}`;
    return [
      ...(instructions ? [[`the instructions ${of}`, fingerprint(instructions)]] : []),
      ...[...groupBy(tools, ({ name }) => shown(name))].flatMap(([name, alike]) => [
        [
          `the description of the tool ${name} ${of}`,
          fingerprint(alike.map((it) => [it.name, it.title, it.description])),
        ],
        [
          `the schema of the tool ${name} ${of}`,
          fingerprint(alike.map((it) => [it.inputSchema, it.outputSchema, it.annotations])),
        ],
      ]),
    ];
  });
  return Object.fromEntries([...entries, ...shadowsIn(listings).map((shadow) => [`a shadow (${shadow})`, ''])]);
}
