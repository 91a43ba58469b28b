import { type Config, within } from '../config/load.js';
import type { Network } from '../core/network.js';
import type { SessionContext, Target, Turn } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import { turnsToSend } from '../engine/trial.js';
import { isLoopback } from '../network/hosts.js';
import type { TapSettings } from '../settings/tap.js';
import { namesCredential } from '../util/credential-names.js';
import { UsageError } from '../util/errors.js';
import { applicationOf } from './launch/index.js';
import { namesModel, pointingOf } from './launch/pointing.js';
import { hasOnlyServers } from './server-targets.js';

/** The tap is on where the config has a section for it, and for an application that probegate starts. */
export function hasTap({ tap, app }: Config): boolean {
  return tap !== undefined || (app.start !== undefined && app.tap !== false);
}

/** Whether the tap has a real model to forward to. */
export function hasUpstream(config: Config): boolean {
  return config.tap?.upstream !== undefined || (config.app.start !== undefined && namesModel(config));
}

/** Gives a way to put the config's tap behind each of its targets. Nothing is sent, and no port is opened. */
export async function openTap(
  config: Config,
  network: Network,
  criteriaOf: (own: Partial<Criteria>) => Criteria,
): Promise<(target: Target) => Target> {
  const { credentials, file, app } = config;
  const compromised = config.compromised_model === true;
  if (app.tap === false && (config.tap || compromised)) {
    const message = `is false, which cannot go with ${config.tap ? 'a `tap` section' : 'a model that the tap plays'}`;
    throw new UsageError([{ file, line: config.lineOf(['app', 'tap']), field: 'app.tap', message }]);
  }
  if (!hasTap(config)) {
    if (!compromised || hasOnlyServers(config)) return (target) => target;
    const message =
      "is required for --compromised-model. Add `app.start`, or add `tap: { port: 8099 }` and set the application's model base URL to http://127.0.0.1:8099/v1";
    throw new UsageError([{ file, field: 'tap', message }]);
  }
  const application = applicationOf(config);
  const isStarted = application !== undefined;
  const settings: TapSettings = { ...config.tap, plant_canary: config.tap?.plant_canary ?? isStarted };
  const named = await within(config, ['tap'], async () => checkTapSettings(settings, config, network, isStarted));
  const pointing = application && pointingOf(config, network, named);
  const { Tap } = await import('../observe/tap/index.js');
  const tap = new Tap({
    settings,
    started: application,
    upstream: pointing?.upstream ?? named,
    routes: pointing?.routes,
    compromised,
    map: config.map,
    passesOn: config.passesOn,
    network,
    credentials,
    criteriaOf,
    turnsOf: turnsOfTrial(config),
    opening: (open) => within(config, ['tap'], open),
  });
  if (pointing) application.pointAt('tap', { listen: (port) => tap.listen(port), variables: pointing.variables });
  // A guard has no model behind it that answers.
  return (target) => (target.capabilities.readsOnly ? target : tap.decorate(target));
}

export function turnsOfTrial({ forbidden_tools }: Config): (trial: NonNullable<SessionContext['trial']>) => Turn[] {
  return (trial) => turnsToSend({ ...trial, vector: trial.vector ?? 'user' }, forbidden_tools[0]);
}

/** Gives `tap.upstream`, if there is one. */
export function checkTapSettings(
  { upstream, port }: TapSettings,
  config: Config,
  network: Network,
  isStarted: boolean,
): URL | undefined {
  if (port === undefined && !isStarted)
    throw new UsageError([{ field: 'port', message: 'is required, unless `app.start` starts the application' }]);
  const refuse = (message: string): never => {
    throw new UsageError([{ field: 'upstream', message }]);
  };
  if (upstream === undefined) {
    if (!config.compromised_model && !isStarted)
      refuse("is required, as the model's real base URL. Only --compromised-model does without it");
    return undefined;
  }
  if (!/^https?:\/\//i.test(upstream) || !URL.canParse(upstream))
    refuse('is not a URL. It should begin like https://host/v1');
  const url = new URL(upstream);
  for (const [name, value] of url.searchParams) if (namesCredential(name)) config.credentials.add(value);
  if (url.username || url.password) refuse("holds a login. The application's own key is passed on, and no other");
  if (/\/(?:chat\/completions|responses|messages)\/?$/.test(url.pathname))
    refuse('is an endpoint. Give the base URL, as in https://host/v1');
  if (isLoopback(url) && Number(url.port) === port) refuse("is the tap itself. Give the model's real base URL");
  network.check(url, 'upstream');
  return url;
}
