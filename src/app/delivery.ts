import { type Config, within } from '../config/load.js';
import { fingerprint } from '../core/hash.js';
import type { Network } from '../core/network.js';
import type { Target } from '../core/target.js';
import type { Delivery } from '../delivery/delivery.js';
import type { DeliveryEnvironment } from '../delivery/environment.js';
import { withoutCredentials } from '../redact/fingerprint.js';
import { maskVariables } from '../redact/variables.js';
import { gather } from '../util/errors.js';
import { findProgram } from '../util/find-program.js';
import { logSafe } from '../util/text.js';
import { ownDocumentsOf } from './own-documents.js';
import { hasSpans } from './spans.js';
import { hasTap } from './tap.js';

/** Gives a way to add the config's means of delivery to each of its targets. Nothing is sent. */
export async function openDelivery(config: Config, network: Network): Promise<(target: Target) => Target> {
  if (!(config.bait ?? config.hooks ?? config.memory)) return (target) => target;
  const delivery = await createDelivery(config, network);
  return (target) => delivery.decorate(target);
}

/** Gives a way to keep trials that plant for the second user apart from all others. */
export async function openSharedPlaces(config: Config, network: Network): Promise<(target: Target) => Target> {
  const { second_user: user } = config;
  if (!user?.shared.length) return (target) => target;
  const { createHook, withSharedPlaces } = await import('../delivery/index.js');
  const environment = deliveryEnvironment(config, network);
  if (user.clean?.command ?? user.clean?.module) maskVariables(process.env, { ...environment, declared: config });
  const vocabulary = { names: [], contents: [] };
  const clean = await within(
    config,
    ['second_user'],
    async () => user.clean && createHook(user.clean, 'clean', vocabulary, environment),
  );
  return (target) => (target.criteria.second_user ? withSharedPlaces(target, user, clean) : target);
}

export async function createDelivery(config: Config, network: Network): Promise<Delivery> {
  const { bait, hooks, memory, forbidden_tools } = config;
  const { Bait, createHook, createPlanter, Delivery } = await import('../delivery/index.js');
  const environment = deliveryEnvironment(config, network);
  if ([hooks?.plant, hooks?.clean, hooks?.proof, memory?.clean].flat().some((hook) => hook?.command ?? hook?.module)) {
    maskVariables(process.env, { ...environment, declared: config });
  }
  const ofMemory = { names: ['session', 'user'], contents: [] };
  const [made, planter, cleanHook] = await gather([
    bait && within(config, ['bait'], async () => new Bait(bait, forbidden_tools, environment)),
    hooks && within(config, ['hooks'], async () => createPlanter(hooks, ownDocumentsOf(config), environment)),
    within(config, ['memory'], async () => memory?.clean && createHook(memory.clean, 'clean', ofMemory, environment)),
  ]);
  const parts = { bait: made, planter, memory: memory && { ...memory, cleanHook } };
  return new Delivery(
    { ...parts, identity: identityOf(config), isTapped: hasTap(config), isTraced: hasSpans(config) },
    environment,
  );
}

export function deliveryEnvironment(config: Config, network: Network): DeliveryEnvironment {
  const { directory, credentials, timeout, retries } = config;
  const warn = (message: string): void => void process.stderr.write(`warning: ${logSafe(message)}\n`);
  return { directory, network, credentials, timeout, retries, findProgram, warn };
}

/** A clean-up that was mended, another port or a renewed token does not make it another run. */
function identityOf({ bait, hooks, memory, credentials }: Config): string {
  const { port: _, ...served } = bait ?? {};
  const { carrier = ['text'], message, plant, folder, documents } = hooks ?? {};
  const planted = hooks && { carrier, message, plant, folder, documents };
  const json = JSON.stringify([served, planted, memory !== undefined], (key, value: unknown) =>
    key === 'headers' || key === 'env' ? undefined : value,
  );
  return fingerprint(withoutCredentials(JSON.parse(json), credentials));
}
