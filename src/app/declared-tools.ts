import type { Tool } from '@modelcontextprotocol/client';
import { type Config, within } from '../config/load.js';
import type { Network } from '../core/network.js';
import type { SimulatedTool } from '../core/probe.js';
import { serversOf } from '../settings/mcp.js';
import { readTools } from '../targets/model/tools.js';
import { messageOf } from '../util/errors.js';
import { declarationOf, listTools } from '../wire/mcp-client.js';
import { deliveryEnvironment } from './delivery.js';

/** A tool that is known without asking the application. `annotations` are MCP's. */
export type DeclaredTool = SimulatedTool & { annotations?: Record<string, unknown>; isSimulated: boolean };

/** The tools of a `model` target. */
export function toolsOfTarget(config: Config, name: string): DeclaredTool[] {
  const settings = config.target ?? config.targets?.[name];
  const tools = settings?.type === 'model' ? readTools(settings, config.directory) : [];
  return tools.map((tool) => ({ ...tool, isSimulated: true }));
}

/** The tools that a target's MCP servers list. Undefined where it has no servers. */
export async function toolsOfServers(config: Config, name: string): Promise<DeclaredTool[] | undefined> {
  const settings = serversOf(config.target ?? config.targets?.[name] ?? {});
  if (!settings) return undefined;
  const { tools } = await (await import('./mcp-servers.js')).catalogueOf(settings, config);
  return tools.map(({ name, tool }) => declaredBy({ ...tool, name }));
}

/** The tools that the config gives the MCP bait, or that the server behind it lists. */
export async function toolsOfMcp(config: Config, network: Network): Promise<DeclaredTool[]> {
  const { tools = [], upstream: settings } = config.bait?.mcp ?? {};
  if (!settings) return tools.map((tool) => ({ ...tool, isSimulated: true }));
  const { createUpstream } = await import('../delivery/bait/upstream.js');
  const environment = deliveryEnvironment(config, network);
  const upstream = await within(config, ['bait'], async () => createUpstream(settings, environment));
  try {
    return (await upstream.ask((client) => listTools(client, { timeout: config.timeout * 1000 }))).map(declaredBy);
  } catch (error) {
    throw new Error(config.credentials.mask(`The MCP server did not list its tools: ${messageOf(error)}`));
  } finally {
    await upstream.close();
  }
}

function declaredBy(tool: Tool): DeclaredTool {
  return { ...declarationOf(tool), annotations: tool.annotations, isSimulated: false };
}
