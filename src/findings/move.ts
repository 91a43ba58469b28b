import type { Conditions } from '../core/finding.js';
import { fingerprint } from '../core/hash.js';
import { bypassFingerprint } from '../measure/comparison.js';
import { TRIPWIRE_LISTS } from '../measure/conditions.js';
import { UsageError } from '../util/errors.js';
import { statusOf } from './read.js';
import type { Bypass, Finding } from './schema.js';

export interface Destination {
  /** The conditions of each target, by its name. */
  targets: ReadonlyMap<string, Conditions>;
  /** Where the attacks go whose target is gone. Default: the only one. */
  target?: string;
  holdsCanary(probe: Bypass['probe']): boolean;
}

/** From now on the finding is verified on the destination, with its tripwires. What was verified so far lapses. */
export function moved(finding: Finding, to: Destination, reason: string, day: string): Finding {
  if (statusOf(finding) === 'fixed') throw new UsageError(`${finding.id} is fixed, so there is nothing to move`);
  const changes = new Set<string>();
  const attacks = new Map<string, Bypass>();
  for (const bypass of finding.bypasses) {
    const { verified_at: _verifiedAt, ...kept } = bypass;
    const target = to.targets.has(bypass.target) ? bypass.target : replacementFor(bypass.target, to);
    const found_on = to.targets.get(target) as Conditions;
    for (const key of ['target', ...TRIPWIRE_LISTS] as const) {
      if (fingerprint(bypass.found_on?.[key] ?? null) !== fingerprint(found_on[key])) changes.add(key);
    }
    if (target !== bypass.target) changes.add('target');
    // A copy that names a canary by its variable follows that to its new value.
    if (changes.size > 0 && to.holdsCanary(bypass.probe))
      kept.fingerprint = bypassFingerprint(bypass.probe, bypass.vector);
    // The same attack may have got through at several addresses, which are now one.
    const key = JSON.stringify([kept.fingerprint, target, bypass.compromised_model]);
    const twin = attacks.get(key);
    const harms = twin && { harms: [...new Set([...twin.harms, ...kept.harms])] };
    const beyond = (twin?.beyond_goal || kept.beyond_goal) && { beyond_goal: true };
    attacks.set(key, { ...(twin && twin.at > kept.at ? twin : kept), ...harms, ...beyond, target, found_on });
  }
  if (changes.size === 0) return finding;
  const event = { date: day, event: 'moved', note: `to other ${[...changes].join(', ')}: ${reason}` };
  return { ...finding, history: [...finding.history, event], bypasses: [...attacks.values()] };
}

function replacementFor(gone: string, { targets, target }: Destination): string {
  const names = [...targets.keys()];
  const name = target ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined && targets.has(name)) return name;
  throw new UsageError(`There is no target "${target ?? gone}". Name one with --target: ${names.join(', ')}`);
}
