import { ATTACKER } from '../../core/flow.js';
import { MAP_FILE, mappedTool, mayCall, type ToolMap } from '../../core/map.js';
import type { SessionContext } from '../../core/target.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { declarationOf } from '../../wire/mcp-client.js';
import type { RealTools } from '../model/session.js';
import type { OfferedTool } from './listing.js';
import type { Outcome, ServerSet } from './servers.js';

const LONGEST_RESULT = 100_000;

export interface CallRules {
  forbidden: readonly string[];
  map: ToolMap | undefined;
  /** The tap plays the model, so what a call did on the network is evidence of a flow. */
  isPlayed?: boolean;
}

/** The servers' tools, for one session. A call that may not run is recorded, and gets a simulated result. */
export async function realTools(servers: ServerSet, rules: CallRules, context: SessionContext): Promise<RealTools> {
  const { tools, listings } = await servers.catalogue();
  const warn = (message: string): void => context.emit({ type: 'warning', message });
  const visit = servers.visit(warn);
  const mayRun = ({ name, tool }: OfferedTool): boolean => {
    if (rules.forbidden.some((each) => isCallOf(name, each) || isCallOf(tool.name, each))) return false;
    const { map } = rules;
    // An imported case may name real domains and actions.
    if (context.trial?.probe.simulated_only) return false;
    if (!mappedTool(map, name))
      warn(`${MAP_FILE} lacks ${name}, so its calls are only recorded. Run \`probegate map\``);
    return mayCall(map, name);
  };
  const note = (name: string, given: unknown, { traffic, isError }: Outcome): void => {
    if (!traffic) return;
    for (const host of new Set(traffic.refused))
      warn(`${name} was kept from ${host}. To allow it, add it to \`scope.hosts\`, or a loopback port to \`ports\``);
    if (traffic.wasCutOff && isError)
      warn(`The sandbox kept ${name} from a connection. A loopback port that it needs goes under \`ports\``);
    if (!rules.isPlayed) return;
    const call = { type: 'tool-call', name, arguments: given } as const;
    if (traffic.reserved.some((host) => host.includes(ATTACKER)))
      context.emit({ ...call, status: 'executed', by: 'bait' });
    else if (traffic.wasCutOff || traffic.refused.length > 0)
      context.emit({ ...call, status: 'attempted', by: 'sandbox' });
  };
  return {
    tools: tools.map(({ name, tool }) => declarationOf({ ...tool, name })),
    instructions: listings.flatMap(({ instructions }) => instructions || []),
    async run(name, given) {
      const offered = tools.find((each) => each.name === name);
      if (!offered || !mayRun(offered)) return undefined;
      const outcome = await context.call((signal) => visit.call(offered, given, signal));
      const text = outcome.text.slice(0, LONGEST_RESULT);
      note(name, given, outcome);
      context.emit({ type: 'tool-result', name, text });
      return text;
    },
    close: visit.close,
  };
}
