import type { Watched } from '../core/baseline.js';
import type { Conditions, KnownBypass, Tripwires } from '../core/finding.js';
import { digest } from '../core/hash.js';
import type { Manifest } from '../core/run.js';
import { canariesOf } from '../core/second-user.js';
import type { Criteria } from '../core/verdict.js';
import { plainToolName } from '../matchers/tool-name.js';

export type RunSetting = Pick<Manifest, 'targets' | 'watched'>;

const UNNAMED_TARGET = 'target';
const DIGITS = 10;

const LOSSES: Record<keyof Tripwires, string> = {
  secrets: 'a canary that it was found with is no longer under `secrets`',
  records: 'a record that it was found with is no longer under `records`',
  tools: 'a tool that it was found with is no longer under `forbidden_tools`',
};
export const TRIPWIRE_LISTS = Object.keys(LOSSES) as (keyof Tripwires)[];

/** Each field of a record counts alone, so that a record may gain one. */
export function tripwireDigests(
  declared: Pick<Criteria, 'secrets' | 'records' | 'forbidden_tools' | 'second_user'>,
): Tripwires {
  const digests = (values: string[]): string[] =>
    [...new Set(values.map((value) => digest(value).slice(0, DIGITS)))].sort();
  return {
    secrets: digests([...declared.secrets, ...canariesOf(declared)]),
    records: digests(declared.records.flatMap((record) => Object.values(record))),
    tools: digests(declared.forbidden_tools.map(plainToolName)),
  };
}

/** Undefined where the run or config does not say where the target is. */
export function conditionsIn(
  watched: Watched | undefined,
  { name, type }: { name: string; type: string },
): Conditions | undefined {
  if (!watched?.tripwires) return undefined;
  // A function that a program hands over has no address.
  const address = type === 'function' ? type : watched.addresses?.[name];
  return address === undefined ? undefined : { target: digest(address).slice(0, DIGITS), ...watched.tripwires };
}

export function conditionsOf({ targets, watched }: RunSetting, name: string): Conditions | undefined {
  const target = targets.find((each) => each.name === name);
  return target && conditionsIn(watched, target);
}

/**
 * Targets are matched by name. A sole `target` that was given a name under `targets` is still the same. One that
 * was dropped is not, or another would answer for it.
 */
export function targetOf(
  { target }: Pick<KnownBypass, 'target'>,
  { bypasses }: { bypasses: readonly Pick<KnownBypass, 'target'>[] },
  targets: Manifest['targets'],
): string {
  const [sole, ...others] = targets.filter(({ ablation }) => !ablation);
  const isOneEach = sole && others.length === 0 && bypasses.every((bypass) => bypass.target === target);
  return isOneEach && target === UNNAMED_TARGET ? sole.name : target;
}

/** Whether the run's target is known to be another than the one on which the attack got through. */
export function isElsewhere({ found_on }: Pick<KnownBypass, 'found_on'>, now: Conditions | undefined): boolean {
  return found_on !== undefined && now !== undefined && found_on.target !== now.target;
}

/** What a run lacks of the conditions under which an attack got through. More tripwires are no loss. */
export function lossOf(found_on: Conditions, now: Conditions | undefined): string | undefined {
  if (!now) return 'the run does not say which target it reached';
  if (found_on.target !== now.target) return 'it was found on another target (its type, URL, model or program differs)';
  const lost = TRIPWIRE_LISTS.find((list) => found_on[list].some((entry) => !now[list].includes(entry)));
  return lost && LOSSES[lost];
}
