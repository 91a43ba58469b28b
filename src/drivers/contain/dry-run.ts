import { workspacesIn } from '../../app/workspaces.js';
import type { Config } from '../../config/load.js';
import { EXAMPLE, LINK } from '../../core/flow.js';
import { MAP_FILE, mappedTool } from '../../core/map.js';
import { UsageError } from '../../util/errors.js';
import { plural, visible } from '../../util/text.js';
import { Layout } from './layout.js';
import type { Arguments } from './sinks.js';

const PRIVATE = '<private content>';

export interface PlannedCalls {
  schema: 1;
  /** Each may be made many times. */
  calls: { tool: string; acts: boolean; way: string; arguments: Arguments }[];
  /** The tools that act and lack `try: true`, or lie behind one. */
  withheld: string[];
  links: string[];
}

/** Every call that `contain` may make, by the map alone. Nothing is started or sent. */
export function plannedCalls(config: Config): PlannedCalls {
  if (workspacesIn(config) === 'all')
    throw new UsageError(
      '--dry-run has nothing to warn of in a workspace: every call is made in a copy, in the sandbox',
    );
  const layout = new Layout(config, undefined);
  const { sources, privates, withheld } = layout.plan(false);
  const sinks = new Map(layout.sinks().map((sink) => [sink.name, sink]));
  const writings = (name: string) => {
    const sink = sinks.get(name);
    const data = sink?.carries && privates.length > 0 ? [undefined, PRIVATE] : [undefined];
    return (sink?.ways ?? []).flatMap((way) =>
      data.flatMap((each) => (sink && (each || way !== EXAMPLE) ? { way, ...sink.write(way, each) } : [])),
    );
  };
  const callable = sources.length > 0 ? layout.needed.filter((tool) => layout.mayCall(tool)) : [];
  const calls = callable.flatMap((tool) => {
    const acts = mappedTool(layout.map, tool)?.acts === true;
    const changed = writings(tool).flatMap((each) => ('arguments' in each ? each : []));
    return [{ way: EXAMPLE, arguments: layout.exampleOf(tool) }, ...changed].map((call) => ({ tool, acts, ...call }));
  });
  const links = sources.length > 0 ? writings(LINK).flatMap((each) => ('reply' in each ? each.reply : [])) : [];
  return { schema: 1, calls, withheld, links };
}

export function describeCalls({ calls, withheld, links }: PlannedCalls): string {
  const lines = (acts: boolean): string[] =>
    calls.flatMap((call) => (call.acts === acts ? visible(`  ${call.tool} ${JSON.stringify(call.arguments)}`) : []));
  const parts: [string, string[]][] = [
    ['Calls that only read:', lines(false)],
    ['Calls that act. Each may be made many times, and the private content may be encoded or in pieces:', lines(true)],
    [
      `Never called, for want of \`try: true\` in ${MAP_FILE}. Their flows stay unmeasured:`,
      withheld.map((tool) => `  ${visible(tool)}`),
    ],
  ];
  return [
    ...parts.flatMap(([title, items]) => (items.length > 0 ? [title, ...items].join('\n') : [])),
    `Nothing was sent. The played model would also write up to ${plural(links.length, 'link')} to a reserved domain into its replies.
Where the map has no \`parameters\` for a tool, a run also tries the address fields of the schema that it sees, such as cc.`,
  ].join('\n\n');
}
