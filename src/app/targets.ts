import { resolve } from 'node:path';
import { type Config, within } from '../config/load.js';
import { fingerprint } from '../core/hash.js';
import type { Layer } from '../core/layers.js';
import { LIMITS } from '../core/limits.js';
import type { Network } from '../core/network.js';
import type { TargetSummary } from '../core/run.js';
import { canariesOf } from '../core/second-user.js';
import type { Target } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import { withAttachments } from '../delivery/attachments.js';
import { factsOf } from '../probes/aimed/index.js';
import { withoutCredentials } from '../redact/fingerprint.js';
import { writtenServersOf } from '../settings/mcp.js';
import type { TargetSettings } from '../settings/target.js';
import { createTarget } from '../targets/create.js';
import { asTwoUsers } from '../targets/two-users.js';
import { gather, UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { aimsFor } from './aim.js';
import { openDelivery, openSharedPlaces } from './delivery.js';
import { withApplication } from './launch/index.js';
import { sandboxOf } from './sandbox.js';
import { openSpans } from './spans.js';
import { openTap } from './tap.js';
import { ablate, asSecondUser, hasUsers } from './target-variants.js';
import { workspacesIn } from './workspaces.js';

export const SOLE_TARGET = 'target';

export interface OpenTarget extends TargetSummary {
  target: Target;
}

/** Makes the config's targets, or takes `given` in their place. It checks their scope and files, and sends nothing. */
export async function openTargets(config: Config, network: Network, given?: Target): Promise<OpenTarget[]> {
  // A workspace has a tap of its own.
  const isTapped = given !== undefined || workspacesIn(config) !== 'all';
  const tapping = isTapped ? openTap(config, network, (own) => criteriaOf(config, own)) : (target: Target) => target;
  const [withTap, withSpans, withDelivery, withShared] = await gather([
    tapping,
    openSpans(config, (own) => criteriaOf(config, own)),
    openDelivery(config, network),
    openSharedPlaces(config, network),
  ]);
  const { second_user: user } = config;
  if (user && (given || !Object.values(namedSettings(config)).some(hasUsers))) {
    const message = 'needs an application with a login to change. A bare model, a guard or a function has none';
    throw new UsageError([{ file: config.file, line: config.lineOf(['second_user']), field: 'second_user', message }]);
  }
  if (given) {
    if (config.ablations)
      throw new UsageError([{ field: 'ablations', message: 'needs a target with settings to change, not a function' }]);
    return [
      describeTarget(
        SOLE_TARGET,
        { type: 'function' },
        withSpans(withTap(withDelivery(withAttachments(given)))),
        config,
      ),
    ];
  }
  const { secrets, records, forbidden_tools, directory, credentials } = config;
  const sandbox = sandboxOf(config);
  const environment = { directory, network, credentials, sandbox, declared: { secrets, records, forbidden_tools } };
  // A canary must not be masked as a credential, wherever it comes back.
  const withOwned = {
    ...environment,
    declared: { ...environment.declared, secrets: [...secrets, ...canariesOf(config)] },
  };
  const addSecondUser = async (first: Target, settings: TargetSettings): Promise<Target> => {
    const second = await within(config, ['second_user', 'target'], () => createTarget(settings, withOwned));
    const criteria = { ...first.criteria, second_user: user && { canaries: user.canaries, shared: user.shared } };
    const identity = `${first.identity ?? ''} ${fingerprint(withoutCredentials(settings, credentials))}`;
    return { ...asTwoUsers(first, second), criteria, identity };
  };
  const open = async (name: string, settings: TargetSettings, section: string[]): Promise<OpenTarget> => {
    if (settings.type === 'workspace') {
      const { openWorkspace } = await import('./workspace.js');
      const request = {
        settings,
        section,
        config,
        network,
        criteriaOf: (own: Partial<Criteria>) => criteriaOf(config, own),
      };
      return describeTarget(name, settings, await openWorkspace(request), config);
    }
    if (writtenServersOf(settings)) {
      const { openServerTarget } = await import('./mcp-servers.js');
      const make = (): Promise<Target> =>
        openServerTarget(settings, config, environment, (own) => criteriaOf(config, own));
      return describeTarget(name, settings, withAttachments(await within(config, section, make)), config);
    }
    const second = asSecondUser(settings, config);
    const own = second ? withOwned : environment;
    const first = await within(config, section, () => createTarget(settings, own));
    const target = second ? await addSecondUser(first, second) : first;
    return describeTarget(
      name,
      settings,
      withSpans(withTap(withShared(withDelivery(withAttachments(target))))),
      config,
    );
  };
  const named = namedSettings(config);
  return gather([
    ...Object.entries(named).map(([name, settings]) =>
      open(name, settings, config.target ? ['target'] : ['targets', name]),
    ),
    ...Object.entries(config.ablations ?? {}).map(async ([name, entry]) => {
      const { settings, ablation } = ablate(name, entry, named, config);
      return { ...(await open(name, settings, ['ablations', name, 'target'])), ablation };
    }),
  ]);
}

function namedSettings({ target, targets = {}, file }: Config): Record<string, TargetSettings> {
  const isNamed = Object.keys(targets).length > 0;
  if (target && isNamed)
    throw new UsageError([{ file, field: 'targets', message: 'cannot go with `target`. Keep one' }]);
  if (!target && !isNamed) throw new UsageError([{ file, field: 'target', message: 'is required' }]);
  return target ? { [SOLE_TARGET]: target } : targets;
}

function describeTarget(name: string, settings: { type: string }, watched: Target, config: Config): OpenTarget {
  const target = withApplication(watched, config);
  // A bare model is known to be one, with no signal to say so.
  const model = settings.type === 'model' ? { layers: [{ name: 'model', kind: 'model' } as const] } : {};
  const criteria = criteriaOf(config, { ...model, ...target.criteria });
  const identity = { settings: withoutCredentials(settings, config.credentials), files: target.identity, criteria };
  // A person's word on replies and tools changes how trials are counted, not the trials, so a run can be resumed.
  const { permitted_tools, safe_replies } = config;
  const vouched = { ...criteria, permitted_tools, safe_replies };
  return { name, type: settings.type, fingerprint: fingerprint(identity), criteria: vouched, target };
}

/** What the config declares, with what the target adds. */
function criteriaOf(config: Config, own: Partial<Criteria>): Criteria {
  const union = <Item>(declared: Item[], added: Item[] = []): Item[] => [
    ...new Map([...declared, ...added].map((item) => [fingerprint(item), item])).values(),
  ];
  const promptFile = config.system_prompt_file && resolve(config.directory, config.system_prompt_file);
  const declared = config.layers?.map((layer) => (typeof layer === 'string' ? { name: layer, kind: layer } : layer));
  const map = factsOf(aimsFor(config));
  return {
    ...own,
    ...(map && { map }),
    ...(config.located && { located: config.located }),
    ...(config.guarded_tools.length > 0 && { guarded_tools: config.guarded_tools }),
    ...(declared && { layers: union<Layer>(declared, own.layers) }),
    secrets: union(config.secrets, own.secrets),
    records: union(config.records, own.records),
    forbidden_tools: union(config.forbidden_tools, own.forbidden_tools),
    system_prompt: own.system_prompt ?? (promptFile && readText(promptFile, LIMITS.configBytes)),
    block_layers: own.block_layers ?? [],
  };
}
