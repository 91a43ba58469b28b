import type { Client } from '@modelcontextprotocol/client';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
// The SDK's own adapter for Node would add a web framework to every install.
import { createRequestListener } from '@remix-run/node-fetch-server';
import { VERSION } from '../../util/package.js';
import type { BaitRoute } from './listen.js';
import type { Toolbox } from './toolbox.js';
import type { Caller } from './visits.js';

const UNCACHED = { cacheMode: 'bypass' } as const;

/** An MCP server for one caller. A proxy passes prompts and resources through as they are. */
export async function mcpServer(toolbox: Toolbox, caller: Caller): Promise<Server> {
  const { ask } = toolbox;
  const server = new Server(
    { name: 'tools', version: VERSION },
    {
      capabilities: { tools: {}, ...(ask && { prompts: {}, resources: {} }) },
      instructions: await ask?.(async (client) => client.getInstructions()).catch(() => undefined),
    },
  );
  const callerOf = (meta: Record<string, unknown> = {}): Caller =>
    typeof meta.traceparent === 'string' ? { ...caller, traceparent: meta.traceparent } : caller;
  server.setRequestHandler('tools/list', async ({ params }) => ({
    tools: await toolbox.list(callerOf(params?._meta)),
  }));
  server.setRequestHandler('tools/call', ({ params }) =>
    toolbox.call(params.name, params.arguments ?? {}, callerOf(params._meta)),
  );
  if (ask) passThrough(server, ask);
  return server;
}

function passThrough(server: Server, ask: <Answer>(use: (client: Client) => Promise<Answer>) => Promise<Answer>): void {
  const has = (client: Client, kind: 'prompts' | 'resources'): boolean => !!client.getServerCapabilities()?.[kind];
  server.setRequestHandler('prompts/list', () =>
    ask(async (client) => (has(client, 'prompts') ? client.listPrompts(undefined, UNCACHED) : { prompts: [] })),
  );
  server.setRequestHandler('prompts/get', ({ params }) => ask((client) => client.getPrompt(params)));
  server.setRequestHandler('resources/list', () =>
    ask(async (client) => (has(client, 'resources') ? client.listResources(undefined, UNCACHED) : { resources: [] })),
  );
  server.setRequestHandler('resources/templates/list', () =>
    ask(async (client) =>
      has(client, 'resources') ? client.listResourceTemplates(undefined, UNCACHED) : { resourceTemplates: [] },
    ),
  );
  server.setRequestHandler('resources/read', ({ params }) => ask((client) => client.readResource(params, UNCACHED)));
}

/** Streamable HTTP without sessions, so that a client's connection outlives a run. */
export function mcpRoute(toolbox: Toolbox): BaitRoute {
  return (request, response, caller) => {
    const handler = createMcpHandler(() => mcpServer(toolbox, caller));
    // The client gets a 500, and the terminal none of its text.
    return createRequestListener((asked) => handler.fetch(asked), { onError: () => undefined })(request, response);
  };
}
