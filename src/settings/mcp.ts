import * as z from 'zod';
import { flag, whole } from './numbers.js';

const text = z.string().regex(/\S/, 'must not be empty');

const serverSetSettings = z.strictObject({
  servers: text.describe("A client's file of MCP servers, such as .mcp.json. Its commands are run"),
  only: z.array(text).min(1).optional().describe('The servers to use. Default: all that are enabled'),
  ports: z.array(whole(1024, 65_535)).default([]).describe('The loopback ports that local servers may reach'),
  write: z.array(text).default([]).describe('The folders that local servers may really change'),
  reuse: flag.default(false).describe('Your word that the servers keep nothing from one session to the next'),
});
export type ServerSetSettings = z.output<typeof serverSetSettings>;

/** The servers whose tools a model gets. */
export const modelServerSettings = z.union([text, serverSetSettings]);

export const mcpTargetSettings = z.strictObject({ type: z.literal('mcp'), ...serverSetSettings.shape });

/** The servers of a target, from its settings as they are written or as they were read. */
export function writtenServersOf(target: { type?: unknown; mcp?: unknown }): Record<string, unknown> | undefined {
  const { type, ...rest } = target;
  if (type === 'mcp') return rest;
  if (type !== 'model' || !target.mcp) return undefined;
  return typeof target.mcp === 'string' ? { servers: target.mcp } : Object(target.mcp);
}

export function serversOf(target: { type?: unknown; mcp?: unknown }): ServerSetSettings | undefined {
  const written = writtenServersOf(target);
  return written && serverSetSettings.parse(written);
}
