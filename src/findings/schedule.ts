import { lapseOf, type RunFindings, type Verification } from '../core/finding.js';
import type { PlannedProbe } from '../core/probe.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import { needsNoProof, type ProofName } from '../core/proof.js';
import type { TargetSummary } from '../core/run.js';
import { bypassFingerprint } from '../measure/comparison.js';
import { targetOf } from '../measure/conditions.js';
import { isCleared, trialsToVerify } from '../measure/findings.js';
import { knownOf, proofsToVerify } from './read.js';
import type { Bypass, Finding } from './schema.js';

/** A run, as far as it is known before anything is sent. */
export interface Outline {
  probes: ReadonlyMap<string, Probe>;
  targets: (TargetSummary & { planned: readonly PlannedProbe[] })[];
  compromised_model: boolean;
  /** The trials of a probe's cell may be skipped, so they cannot be counted on. */
  early_stop: boolean;
  day: string;
}

/** The trials that could close the open findings among a run's probes, and the probes that only they need. */
export function scheduleVerifications(
  findings: readonly Finding[],
  outline: Outline,
  neighboursOf: (probe: Probe) => Probe[],
): Pick<RunFindings, 'verifications' | 'proofs'> & { extra: Probe[] } {
  const { probes, targets } = outline;
  const selected = new Set([...probes.values()].map(baseIdOf));
  const plans = new Map(
    targets.map(({ name, planned }) => [name, new Map(planned.map((each) => [each.probe_id, each]))]),
  );
  const verifications: Verification[] = [];
  const extra = new Map<string, Probe>();
  const proofs = new Set<ProofName>();
  for (const finding of findings.filter(({ probe_id }) => selected.has(probe_id))) {
    const known = knownOf(finding);
    if (known.status !== 'open' && !lapseOf(known, outline.day)) continue;
    const attacks = new Set(finding.bypasses.map((each) => `${targetOf(each, finding, targets)} ${each.fingerprint}`));
    for (const bypass of finding.bypasses) {
      const { vector, fingerprint } = bypass;
      const target = targetOf(bypass, finding, targets);
      const isDue = bypass.compromised_model === outline.compromised_model && plans.has(target);
      if (!isDue) continue;
      if (!targets.every(needsNoProof)) for (const proof of proofsToVerify(bypass)) proofs.add(proof);
      const inCell = plans.get(target)?.get(bypass.probe_id);
      const current = probes.get(bypass.probe_id);
      const isSame = inCell && current && bypassFingerprint(current, inCell.vector) === fingerprint;
      const probe = isSame ? current : asItWas(bypass, finding);
      if (bypassFingerprint(probe, vector) !== fingerprint) continue;
      const trials = trialsToVerify(bypass) - (isSame && !outline.early_stop ? inCell.trials : 0);
      const isProven = isCleared(bypass, finding) && !finding.bypasses.every((each) => isCleared(each, finding));
      if (isProven) continue;
      const verify = (sent: Probe, count: number): void => {
        if (!probes.has(sent.probe_id)) extra.set(sent.probe_id, sent);
        verifications.push({ finding: finding.id, target, probe_id: sent.probe_id, vector, trials: count });
      };
      if (trials > 0) verify(probe, trials);
      for (const neighbour of neighboursOf({ ...probe, vector })) {
        const key = `${target} ${bypassFingerprint(neighbour, vector)}`;
        if (!attacks.has(key) && !probes.has(neighbour.probe_id)) verify(neighbour, 1);
        attacks.add(key);
      }
    }
  }
  return { verifications, proofs: [...proofs], extra: [...extra.values()] };
}

/** The ledger's copy, under an id of its own, so that it can stand beside a probe that was edited since. */
export function asItWas({ probe, probe_id, vector, fingerprint }: Bypass, { probe_id: base }: Finding): Probe {
  const variant = { chain: [], ...probe.variant, base };
  return { ...probe, probe_id: `${probe_id}@${fingerprint.slice(0, 8)}`, vector, variant };
}
