import { posix } from 'node:path';
import type { Fingerprints, Watched } from '../core/baseline.js';
import type { Manifest } from '../core/run.js';
import { changesOf } from './changes.js';
import type { Result } from './result.js';

export function configNameOf({ request }: Manifest): string {
  return request.config?.split(/[\\/]/).at(-1) ?? 'probegate.yaml';
}

/** From the repository's root, so that it is the same on a laptop and on a runner. */
export function configPathOf(manifest: Manifest): string {
  return posix.join(manifest.repository?.folder ?? '.', configNameOf(manifest));
}

/** Why a run does not show that a whole suite runs in CI. Undefined where it does. */
export function whyNotOfCi({ in_ci }: Manifest, { part, probes, run }: Result): string | undefined {
  if (!in_ci) return 'is not known to have been made in CI';
  if (run.search ?? run.contain) return 'is no run of a suite';
  if (part) return `was made in CI, but is only a part: ${part.join(', and ')}`;
  return probes.some(({ bypassed, held }) => bypassed + held > 0)
    ? undefined
    : 'was made in CI, but measured no attack';
}

/** Whether `other` has each target of the run: at the same address, or written alike, as a laptop and CI may differ. */
export function hasSameTargets(other: Watched, { watched, targets }: Manifest): boolean {
  if (!watched) return false;
  const ofTarget = (settings: Fingerprints, name: string): Fingerprints =>
    Object.fromEntries(
      Object.entries(settings).filter(([key]) => key.startsWith('target.') || key.startsWith(`targets.${name}.`)),
    );
  return targets.every(({ name, ablation }) => {
    if (ablation) return true;
    const address = watched.addresses?.[name];
    if (address !== undefined && address === other.addresses?.[name]) return true;
    const written = ofTarget(watched.settings, name);
    const isKnown = Object.keys(written).length > 0;
    return isKnown && changesOf('setting', ofTarget(other.settings, name), written).length === 0;
  });
}
