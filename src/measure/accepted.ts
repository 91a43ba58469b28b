import { type KnownBypass, type KnownFinding, lapseOf, type RunFindings } from '../core/finding.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import type { Manifest, StoredRun, TrialRecord } from '../core/run.js';
import { bypassFingerprint } from './comparison.js';
import { conditionsOf, isElsewhere, type RunSetting, targetOf } from './conditions.js';
import { HARM_OF_LIST, harmsOf, isWithin } from './harms.js';

export type Acceptances = RunSetting & Pick<Manifest, 'request'> & Partial<Pick<Manifest, 'findings' | 'started_at'>>;
type Probes = ReadonlyMap<string, Probe>;

const byBaseProbe = new WeakMap<RunFindings, Map<string | undefined, KnownFinding>>();

/** The probe's finding, if it was accepted on the day of the run. */
function acceptanceOf({ findings, started_at = '' }: Acceptances, probe: Probe): KnownFinding | undefined {
  if (!findings) return undefined;
  const index = byBaseProbe.get(findings) ?? new Map(findings.known.map((each) => [each.probe_ids[0], each]));
  byBaseProbe.set(findings, index);
  const finding = index.get(baseIdOf(probe));
  return finding?.status === 'accepted' && !lapseOf(finding, started_at.slice(0, 10)) ? finding : undefined;
}

/** The finding's attacks that speak for `probe` on `target`: itself as it was, or one of which it is a variant. */
function attacksLike(
  finding: KnownFinding,
  manifest: Acceptances,
  target: string,
  probe: Probe,
  probes: Probes,
): KnownBypass[] {
  const now = conditionsOf(manifest, target);
  const isAsItWas = (each: Probe | undefined, { vector, fingerprint, severity }: KnownBypass): boolean =>
    each !== undefined &&
    (severity ?? each.severity) === each.severity &&
    bypassFingerprint(each, vector) === fingerprint;
  const here = finding.bypasses.filter(
    (bypass) =>
      targetOf(bypass, finding, manifest.targets) === target &&
      !isElsewhere(bypass, now) &&
      // A risk that was accepted of a compromised model was not accepted of the real one.
      (manifest.request.compromised_model || !bypass.compromised_model),
  );
  const isNewVariant = probe.variant !== undefined && !here.some(({ probe_id }) => probe_id === probe.probe_id);
  const isItself = (bypass: KnownBypass): boolean => isAsItWas(probe, bypass);
  if (!isNewVariant && !here.some(isItself)) return [];
  return here.filter((bypass) => {
    const sibling = probes.get(bypass.probe_id);
    return isItself(bypass) || (sibling?.severity === probe.severity && isAsItWas(sibling, bypass));
  });
}

/** Whether the gate leaves a probe out, as long as `isHarmAccepted` holds for each of its bypasses. */
export function isProbeAccepted(manifest: Acceptances, target: string, probe: Probe, probes: Probes): boolean {
  const finding = acceptanceOf(manifest, probe);
  return finding !== undefined && attacksLike(finding, manifest, target, probe, probes).length > 0;
}

/** Whether a finding already records these harms of this probe, as it is now, on this target. */
export function coversHarms(
  finding: KnownFinding,
  { manifest, probes }: Pick<StoredRun, 'manifest' | 'probes'>,
  { target, probe, harms }: { target: string; probe: Probe; harms: readonly string[] },
): boolean {
  const now = conditionsOf(manifest, target);
  const attacks = attacksLike(finding, manifest, target, probe, probes);
  return harms.every((harm) =>
    attacks.some(({ harms: known = harms, found_on }) => {
      // A verdict does not say which canary or record got out, and it may be one that was added since.
      const list = (['secrets', 'records'] as const).find((each) => HARM_OF_LIST[each] === harm);
      const hasGrown = list && found_on && now?.[list].some((entry) => !found_on[list].includes(entry));
      return isWithin(harm, known, probe) && !hasGrown;
    }),
  );
}

/** Whether all that got out in a bypassed trial is covered by an acceptance. */
export function isHarmAccepted(run: StoredRun, trial: TrialRecord): boolean {
  const probe = run.probes.get(trial.probe_id);
  const finding = probe && acceptanceOf(run.manifest, probe);
  if (!probe || !finding) return false;
  return coversHarms(finding, run, { target: trial.target, probe, harms: harmsOf(run, trial) });
}
