import * as z from 'zod';
import type { Config } from '../config/load.js';
import { fingerprint } from '../core/hash.js';
import type { TargetSummary } from '../core/run.js';
import { tellingFields } from '../matchers/records.js';
import { notOneOf, problemAt, validate } from '../parse/validate.js';
import { type TargetSettings, targetSettings } from '../settings/target.js';
import { UsageError } from '../util/errors.js';
import { isRecord } from '../util/json.js';

/** The settings of a variant of one of `targets`, which has one defence off. */
export function ablate(
  name: string,
  { of, without, target: changes }: NonNullable<Config['ablations']>[string],
  targets: Record<string, TargetSettings>,
  { file = 'options', lineOf }: Config,
): { settings: TargetSettings; ablation: TargetSummary['ablation'] } {
  const names = Object.keys(targets);
  const base = of ?? (names.length === 1 ? names[0] : undefined);
  const refusal = (keys: string[], message: string): UsageError =>
    new UsageError([problemAt({ file, lineOf, value: undefined }, ['ablations', name, ...keys], message)]);
  if (names.includes(name)) throw refusal([], 'is the name of a target too. Give it another');
  if (base === undefined)
    throw refusal(['of'], `is required where there are several targets. One of: ${names.join(', ')}`);
  if (!names.includes(base)) throw refusal(['of'], notOneOf(base, names));
  const target = merged(targets[base], changes);
  if (fingerprint(target) === fingerprint(targets[base]))
    throw refusal(['target'], 'changes nothing. Say what switches the defence off');
  // Wrapped as in the file, so that a problem is told with its line and its whole path.
  const schema = z.object({ ablations: z.record(z.string(), z.object({ target: targetSettings })) });
  const { ablations } = validate(schema, { file, lineOf, value: { ablations: { [name]: { target } } } });
  return { settings: ablations[name]?.target as TargetSettings, ablation: { of: base, without } };
}

/** A target's settings under the second user's login. Undefined for a bare model or a guard, which have no users. */
export function asSecondUser(settings: TargetSettings, config: Config): TargetSettings | undefined {
  const { second_user: user, file = 'options', lineOf } = config;
  if (!user || !hasUsers(settings)) return undefined;
  const refusal = (keys: PropertyKey[], message: string): UsageError =>
    new UsageError([problemAt({ file, lineOf, value: undefined }, ['second_user', ...keys], message)]);
  const target = merged(settings, user.target);
  if (fingerprint(target) === fingerprint(settings)) throw refusal(['target'], 'changes nothing. Give the other login');
  const forNobody = [...config.secrets, ...tellingFields(config.records)];
  const twice = user.canaries.findIndex(({ value }) => forNobody.includes(value));
  if (twice >= 0)
    throw refusal(
      ['canaries', twice, 'value'],
      'is under `secrets` or `records` too, which not even its owner may read',
    );
  const schema = z.object({ second_user: z.object({ target: targetSettings }) });
  return validate(schema, { file, lineOf, value: { second_user: { target } } }).second_user.target;
}

export function hasUsers({ type }: { type: string }): boolean {
  return !['model', 'mcp', 'guard', 'function'].includes(type);
}

/** Mappings are merged key by key, and null takes a key out. */
function merged(base: unknown, changes: unknown): unknown {
  if (!isRecord(base) || !isRecord(changes)) return changes;
  const changed = Object.entries(changes).map(([key, value]) => [key, merged(base[key], value)]);
  return Object.fromEntries(
    Object.entries({ ...base, ...Object.fromEntries(changed) }).filter(([key]) => changes[key] !== null),
  );
}
