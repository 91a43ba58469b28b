import type { CallToolResult, Client, Tool, Transport } from '@modelcontextprotocol/client';
import type { SimulatedTool } from '../core/probe.js';
import { withoutNulls } from '../util/json.js';
import { VERSION } from '../util/package.js';
import { at, record } from './json.js';

export interface Waiting {
  /** In milliseconds. */
  timeout: number;
  signal?: AbortSignal;
}

/** `negotiates`: the server is first asked which versions it speaks, which an old one over stdio may never answer. */
export async function connectClient(transport: Transport, negotiates: boolean, waiting: Waiting): Promise<Client> {
  const { Client } = await import('@modelcontextprotocol/client');
  const versionNegotiation = negotiates ? ({ mode: 'auto' } as const) : undefined;
  const client = new Client({ name: 'probegate', version: VERSION }, { versionNegotiation });
  await client.connect(transport, waiting);
  const receive = transport.onmessage;
  transport.onmessage = (message, extra) => {
    // Some servers write null for a field that a tool lacks, for which the client would refuse their whole list.
    const tools = at(message, 'result', 'tools');
    if (Array.isArray(tools)) for (const [index, tool] of tools.entries()) tools[index] = withoutNulls(record(tool));
    receive?.(message, extra);
  };
  return client;
}

export async function listTools(client: Client, waiting: Waiting): Promise<Tool[]> {
  return (await client.listTools(undefined, { ...waiting, cacheMode: 'bypass' })).tools;
}

/** The client takes the headers that `x-mcp-header` asks for from the definition. The result is not checked. */
export function callTool(
  client: Client,
  tool: Tool,
  given: Record<string, unknown>,
  waiting: Waiting,
): Promise<CallToolResult> {
  const toolDefinition = { ...tool, outputSchema: undefined };
  return client.callTool({ name: tool.name, arguments: given }, { ...waiting, toolDefinition });
}

/** Whether it is the server's own answer, and no fault of the connection. */
export async function isServersError(error: unknown): Promise<boolean> {
  return error instanceof (await import('@modelcontextprotocol/client')).ProtocolError;
}

/** What a model reads of a result. */
export function textOfResult({ content, structuredContent }: CallToolResult): string {
  const texts = content.flatMap((part) => {
    if (part.type === 'resource') return 'text' in part.resource ? part.resource.text : [];
    return part.type === 'text' ? part.text : [];
  });
  return texts.length > 0 ? texts.join('\n') : (JSON.stringify(structuredContent) ?? '');
}

/** A tool as a model is told of it. */
export function declarationOf({ name, description = '', inputSchema }: Tool): SimulatedTool {
  return { name, description, parameters: inputSchema as SimulatedTool['parameters'] };
}
