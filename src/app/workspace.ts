import { readdirSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { type Config, within } from '../config/load.js';
import type { Network } from '../core/network.js';
import { type Target, TargetError } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import { Tap } from '../observe/tap/index.js';
import { withKeys, withoutKeys } from '../observe/tap/keys.js';
import { originFor } from '../observe/tap/proxy.js';
import { openBait, watchAttempts } from '../observe/workspace/index.js';
import { maskVariables } from '../redact/variables.js';
import { filesOfCommand } from '../sandbox/index.js';
import { real } from '../sandbox/paths.js';
import type { WorkspaceSettings } from '../settings/workspace.js';
import { createWorkspaceTarget, isDotEnv, launchOf } from '../targets/workspace/index.js';
import { ownEnvironment } from './launch/environment.js';
import { keysToHold } from './launch/held-keys.js';
import { pointingOf } from './launch/pointing.js';
import { placeholderKeys, routesOf } from './launch/routes.js';
import { sandboxOf } from './sandbox.js';
import { checkTapSettings, turnsOfTrial } from './tap.js';

const BYPASS =
  'The agent bypasses the tap: it was started with OPENAI_BASE_URL and its like pointed there, and no call of its model ' +
  'came. If it takes its base URL from elsewhere, write {{tap}}/v1 there: in `command`, in `env`, or in a file of `home`';

export interface WorkspaceRequest {
  settings: WorkspaceSettings;
  /** Where the config has them. */
  section: string[];
  config: Config;
  network: Network;
  criteriaOf(own: Partial<Criteria>): Criteria;
}

/** A workspace behind a tap of its own, which holds the model's keys. It checks the sandbox, and sends nothing. */
export async function openWorkspace({
  settings,
  section,
  config,
  network,
  criteriaOf,
}: WorkspaceRequest): Promise<Target> {
  const { credentials, directory } = config;
  const launch = await within(config, section, async () => launchOf(settings, directory));
  const isSole = config.target !== undefined && !config.ablations;
  const tapSettings = { ...config.tap, port: isSole ? config.tap?.port : undefined };
  const given = await within(config, ['tap'], async () => checkTapSettings(tapSettings, config, network, true));
  const app = {
    ...config.app,
    env: Object.fromEntries(Object.entries(launch.env).filter(([, value]) => !value.includes('{{'))),
  };
  const pointing = pointingOf({ ...config, app }, network, given);
  const { environment, own } = ownEnvironment(app);
  const routes = routesOf({ environment, own, upstream: given, port: tapSettings.port });
  const { keys, variables: standIns } = keysToHold(routes, environment);
  for (const { value } of keys) credentials.add(value);
  maskVariables(launch.env, { credentials, declared: config });

  // The folder itself is readable where the agent's script lies beside it.
  const dotEnvs = readdirSync(launch.folder).flatMap((name) => (isDotEnv(name) ? join(launch.folder, name) : []));
  const sandbox = await sandboxOf(config, dotEnvs)();
  let halted: string | undefined;
  const halt = (reason: string): void => {
    halted ??= reason;
  };
  const tap = new Tap({
    settings: tapSettings,
    started: { isTraced: false, bypass: BYPASS, halt },
    upstream: pointing.upstream,
    routes: pointing.routes,
    compromised: config.compromised_model === true,
    network: withKeys(network, keys),
    credentials,
    criteriaOf,
    turnsOf: turnsOfTrial(config),
    opening: (open) => within(config, ['tap'], open),
  });
  const target = createWorkspaceTarget(launch, {
    sandbox,
    task: settings.task,
    exclude: settings.exclude,
    secrets: config.secrets,
    leftOut: [config.file ?? [], config.probes.map((path) => resolve(directory, path))]
      .flat()
      .flatMap((path) => real(path) ?? []),
    readable: filesOfCommand([...launch.command, ...(launch.done ?? [])].filter(isAbsolute), directory),
    copying: (copy) => within(config, section, copy),
    withoutKeys: (text) => withoutKeys(text, keys),
    openBait,
    async tapFor(session) {
      if (halted) throw new TargetError('not-delivered', `It was not sent: ${halted}`);
      const port = await tap.listen();
      const origin = originFor(port, session);
      const pointers = Object.entries(pointing.variables(origin)).map(([name, url]) => [
        name,
        url?.replace(/\/\/[^/]*@/, '//'),
      ]);
      return {
        port,
        origin,
        variables: { ...placeholderKeys(routes, environment), ...Object.fromEntries(pointers), ...standIns },
      };
    },
  });
  return watchAttempts(tap.decorate(target), {
    homeOf: target.homeOf,
    benchOf(id) {
      const session = target.sessionOf(id);
      return (
        session && {
          folders: session.folders,
          errors: session.errors,
          isConfined: sandbox.kind !== 'none',
          tryAlone: (lines, given) => session.tryAlone(lines, given),
        }
      );
    },
  });
}
