import { dirname, resolve } from 'node:path';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { deliveryEnvironment } from '../../app/delivery.js';
import { loadDotEnv } from '../../config/dotenv.js';
import { expandVariables } from '../../config/environment.js';
import { type Config, configFrom, DEFAULT_CONFIG, within } from '../../config/load.js';
import { configSchema } from '../../config/schema.js';
import { LIMITS } from '../../core/limits.js';
import { bridge } from '../../delivery/bait/bridge.js';
import { listen } from '../../delivery/bait/listen.js';
import { mcpRoute, mcpServer } from '../../delivery/bait/protocol.js';
import { BaitTools } from '../../delivery/bait/toolbox.js';
import { Visits } from '../../delivery/bait/visits.js';
import { createNetwork } from '../../network/guard.js';
import { problemAt, validate } from '../../parse/validate.js';
import { parseYaml } from '../../parse/yaml.js';
import { UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';

export interface BridgeOptions {
  config?: string;
  /** Serve streamable HTTP here, in place of stdio. */
  port?: number;
  session?: string;
}

/** Offers the config's MCP bait until it is closed. `url` is undefined over stdio. */
export async function openBridge(options: BridgeOptions): Promise<{ url?: string; close(): Promise<void> }> {
  const config = loadBaitConfig(options.config ?? DEFAULT_CONFIG);
  const { mcp, port } = config.bait ?? {};
  if (!mcp || !port) throw new UsageError([{ file: config.file, field: 'bait.mcp', message: 'is required' }]);
  if (options.port === port) throw new UsageError(`--port must differ from bait.port, ${port}, which a run needs`);
  const scoped = deliveryEnvironment(config, createNetwork(config.scope?.hosts));
  const idle = await within(
    config,
    ['bait'],
    async () => new BaitTools(mcp, config.forbidden_tools, new Visits(), scoped),
  );
  const toolbox = bridge(port, idle, { ...scoped, network: createNetwork(undefined) });
  const listener = options.port && (await listen(options.port, '--port', { mcp: mcpRoute(toolbox) }));
  const server = listener || serveStdio(() => mcpServer(toolbox, { session: options.session }));
  return {
    url: listener ? `${listener.origin}/mcp` : undefined,
    close: () => server.close().finally(() => idle.close()),
  };
}

/** An MCP client starts a server with few environment variables, so only the keys that the bait needs are read. */
function loadBaitConfig(file: string): Config {
  const source = parseYaml(readText(file, LIMITS.configBytes), file).find(({ value }) => value !== null);
  if (!source) throw new UsageError([{ file, message: 'is empty' }]);
  loadDotEnv(dirname(file));
  const needed = Object.entries(Object(source.value)).filter(
    ([key, item]) => ['bait', 'forbidden_tools', 'scope', 'timeout'].includes(key) && item !== null,
  );
  const { value, references } = expandVariables(Object.fromEntries(needed));
  const unset = references.find((reference) => reference.value === undefined);
  if (unset) throw new UsageError([problemAt(source, unset.path, `the environment variable ${unset.name} is not set`)]);
  const settings = validate(configSchema, { ...source, value });
  return { ...configFrom({}, dirname(resolve(file))), ...settings, secrets: [], file, lineOf: source.lineOf };
}
