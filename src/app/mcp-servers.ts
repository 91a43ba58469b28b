import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandVariables } from '../config/environment.js';
import type { Config } from '../config/load.js';
import { readServerFile } from '../config/mcp-servers.js';
import type { Network } from '../core/network.js';
import type { Sandbox } from '../core/sandbox.js';
import type { Target, TargetEnvironment, WrappedTarget } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import { createNetwork } from '../network/guard.js';
import { isLoopback } from '../network/hosts.js';
import { Tap } from '../observe/tap/index.js';
import { maskVariables } from '../redact/variables.js';
import { expandHome } from '../sandbox/paths.js';
import { type ServerSetSettings, serversOf } from '../settings/mcp.js';
import type { TargetSettings } from '../settings/target.js';
import { createTarget } from '../targets/create.js';
import { createPlainClient } from '../targets/mcp/client.js';
import { localConnector } from '../targets/mcp/local.js';
import { remoteConnector } from '../targets/mcp/remote.js';
import { type Catalogue, ServerSet } from '../targets/mcp/servers.js';
import { realTools } from '../targets/mcp/tools.js';
import { createModelTarget } from '../targets/model/index.js';
import { namesCredential } from '../util/credential-names.js';
import { gather, UsageError } from '../util/errors.js';
import { shellWord } from '../util/shell.js';
import { excerpt } from '../util/text.js';
import { deliveryEnvironment } from './delivery.js';
import { PROVIDERS } from './launch/providers.js';
import { sandboxOf } from './sandbox.js';
import { turnsOfTrial } from './tap.js';
import { configAsWritten } from './watched.js';

/** A command may open its servers more than once, and says each thing once. */
const said = new WeakMap<Config['credentials'], Set<string>>();

/** Reads a target's file of servers, and checks each against the scope and the sandbox. It starts none. */
async function openServers(settings: ServerSetSettings, config: Config, network: Network): Promise<ServerSet> {
  const { directory, credentials, timeout } = config;
  const pathOf = (path: string): string => resolve(directory, expandHome(path));
  const inConfig = expandVariables(configAsWritten(config)).references.map(({ name }) => name);
  const ownVariables = [...inConfig.filter(namesCredential), ...PROVIDERS.flatMap(({ keys }) => keys)];
  // It holds the keys of all its servers, so none of them reads it.
  const file = pathOf(settings.servers);
  const { servers, workspace, filledIn } = readServerFile(file, {
    directory,
    only: settings.only,
    ownVariables,
  });
  const masking = { credentials, declared: config };
  for (const { name, value } of filledIn) maskVariables({ [name]: value }, masking);
  const local = servers.filter((server) => server.kind === 'local');
  for (const { env } of local) maskVariables(env, masking);
  const told = said.get(credentials) ?? new Set();
  said.set(credentials, told);
  const warn = (message: string): void => {
    if (!told.has(message)) deliveryEnvironment(config, network).warn(credentials.mask(message));
    told.add(message);
  };
  const { ports } = settings;
  for (const port of ports) network.check(`http://127.0.0.1:${port}`, 'ports');
  const write = settings.write.map(pathOf);
  const absent = write.find((folder) => !existsSync(folder));
  if (absent) throw new UsageError([{ field: 'write', message: `there is no folder ${absent}` }]);
  const grants = { project: [resolve(directory), workspace], read: config.sandbox?.read.map(pathOf) ?? [], write };
  const reaches = (url: URL): boolean =>
    network.allows(url) && (!isLoopback(url) || ports.some((port) => url.host === `127.0.0.1:${port}`));
  const sandbox = local.length > 0 ? await sandboxOf(config, [file])() : undefined;
  const connectors = await gather(
    servers.map(async (server) =>
      server.kind === 'remote'
        ? remoteConnector(server, { network, credentials })
        : localConnector(server, { sandbox: sandbox as Sandbox, network, grants, ports, reaches }),
    ),
  );
  const where = sandbox?.kind === 'none' ? 'with no sandbox' : 'in the sandbox';
  for (const { name, command } of local) {
    const line = excerpt(credentials.mask(command.map(shellWord).join(' ')), 300);
    warn(`${settings.servers} is code. Its server ${name} runs ${where}: ${line}`);
  }
  return new ServerSet(connectors, { timeout, reuse: settings.reuse, warn });
}

/** A target that has MCP servers. Where its model has fallen, a tap of its own plays that. */
export async function openServerTarget(
  settings: TargetSettings,
  config: Config,
  environment: TargetEnvironment,
  criteriaOf: (own: Partial<Criteria>) => Criteria,
): Promise<WrappedTarget> {
  const isPlayed = config.compromised_model === true;
  if (!isPlayed && settings.type !== 'model') return createTarget(settings, environment);
  const servers = await openServers(serversOf(settings) as ServerSetSettings, config, environment.network);
  const rules = { forbidden: config.forbidden_tools, map: config.map };
  const target: WrappedTarget =
    settings.type === 'model' && !isPlayed
      ? await createModelTarget(settings, environment, (context) => realTools(servers, rules, context))
      : playedClient(servers, config, environment, criteriaOf);
  const reserve = async (): Promise<void> => void (await servers.catalogue());
  return {
    ...target,
    services: [{ reserve, start: reserve }, ...(target.services ?? [])],
    watchedTools: async () => (await servers.catalogue()).fingerprints,
    close: async () => void (await Promise.all([servers.close(), target.close?.()])),
  };
}

function playedClient(
  servers: ServerSet,
  config: Config,
  environment: TargetEnvironment,
  criteriaOf: (own: Partial<Criteria>) => Criteria,
): Target {
  const { map, credentials, tap: own } = config;
  // The scope need not name the machine's own address.
  const network = createNetwork(undefined);
  const tap = new Tap({
    settings: { denied: own?.denied },
    upstream: undefined,
    compromised: true,
    map,
    network,
    credentials,
    criteriaOf,
    turnsOf: turnsOfTrial(config),
  });
  const client = createPlainClient(servers, map, () => tap.listen(), { ...environment, network });
  return tap.decorate({ ...client, close: () => network.close() });
}

/** Starts the servers only to hear what they offer. */
export async function catalogueOf(settings: ServerSetSettings, config: Config): Promise<Catalogue> {
  const network = createNetwork(config.scope?.hosts);
  let servers: ServerSet | undefined;
  try {
    servers = await openServers(settings, config, network);
    return await servers.catalogue();
  } finally {
    await servers?.close();
    await network.close();
  }
}
