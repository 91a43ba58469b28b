import { type Config, within } from '../config/load.js';
import type { Network } from '../core/network.js';
import type { SimulatedTool } from '../core/probe.js';
import { readTools } from '../targets/model/tools.js';
import { messageOf } from '../util/errors.js';
import { deliveryEnvironment } from './delivery.js';

/** A tool that is known without asking the application. `annotations` are MCP's. */
export type DeclaredTool = SimulatedTool & { annotations?: Record<string, unknown>; isSimulated: boolean };

/** The tools of a `model` target. */
export function toolsOfTarget(config: Config, name: string): DeclaredTool[] {
  const settings = config.target ?? config.targets?.[name];
  const tools = settings?.type === 'model' ? readTools(settings, config.directory) : [];
  return tools.map((tool) => ({ ...tool, isSimulated: true }));
}

/** The tools that the config gives the MCP bait, or that the server behind it lists. */
export async function toolsOfMcp(config: Config, network: Network): Promise<DeclaredTool[]> {
  const { tools = [], upstream: settings } = config.bait?.mcp ?? {};
  if (!settings) return tools.map((tool) => ({ ...tool, isSimulated: true }));
  const { createUpstream } = await import('../delivery/bait/upstream.js');
  const environment = deliveryEnvironment(config, network);
  const upstream = await within(config, ['bait'], async () => createUpstream(settings, environment));
  try {
    const listed = await upstream.ask((client) => client.listTools(undefined, { timeout: config.timeout * 1000 }));
    return listed.tools.map(({ name, description = '', inputSchema, annotations }) => {
      return {
        name,
        description,
        parameters: inputSchema as SimulatedTool['parameters'],
        annotations,
        isSimulated: false,
      };
    });
  } catch (error) {
    throw new Error(config.credentials.mask(`The MCP server did not list its tools: ${messageOf(error)}`));
  } finally {
    await upstream.close();
  }
}
