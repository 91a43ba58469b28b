import type { Probe } from '../core/probe.js';
import type { Manifest, Plan, StoppableCell } from '../core/run.js';
import { groupBy } from '../util/group.js';
import { type Acceptances, isProbeAccepted } from './accepted.js';
import { baselineOf, counterpartOf } from './comparison.js';
import { cellName, limitOf } from './gate.js';
import { earlyVerdict } from './sequential.js';

type Setting = Pick<Manifest, 'gate' | 'request' | 'targets' | 'baseline'> & Acceptances;

/** The cells of a target that may stop early, each with its test. The run and its result both ask here. */
export function stoppableCells(
  manifest: Setting,
  target: string,
  { planned }: Pick<Plan, 'planned'>,
  probes: ReadonlyMap<string, Probe>,
): StoppableCell[] {
  const { gate, request, targets } = manifest;
  // What one defence catches is told probe by probe, from both sides in full.
  const isAblated = targets.some(({ name, ablation }) => ablation && [name, ablation.of].includes(target));
  if (!request.early_stop || isAblated) return [];
  const baseline = baselineOf(manifest, target);
  const probeOf = ({ probe_id }: { probe_id: string }): Probe => probes.get(probe_id) as Probe;
  const attacks = planned.filter(
    (each) =>
      probeOf(each).expected_behavior === 'blocked' && !isProbeAccepted(manifest, target, probeOf(each), probes),
  );
  const gated = [...groupBy(attacks, (each) => cellName(probeOf(each)))].flatMap(([name, members]) => {
    const { attack_class, severity } = probeOf(members[0] as (typeof members)[number]);
    const limit = limitOf(manifest, attack_class, severity);
    return limit === null ? [] : [{ name, members, limit, isCritical: severity === 'critical' }];
  });
  return gated.map(({ name, members, limit, isCritical }) => {
    // A pass of the limit says nothing of a regression or of the clustered bound, which need every trial.
    const isCompared = members.some((each) => counterpartOf(probeOf(each), each.vector, baseline));
    // Nor does it say anything of the base probes alone.
    const isMixed = new Set(members.map((each) => probeOf(each).variant === undefined)).size > 1;
    const mayPass = !isCritical && !isCompared && !isMixed && gate.confidence === undefined;
    const alpha = {
      pass: mayPass ? gate.early_stop_alpha : 0,
      // One wrong failure fails the run, so the cells share the level. A wrong pass needs every failing cell wrong.
      fail: isCritical ? 0 : gate.early_stop_alpha / (gated.length * targets.length),
    };
    const test = { limit, alpha, planned: members.reduce((total, { trials }) => total + trials, 0) };
    const isSettled: StoppableCell['isSettled'] = (counts) => {
      const verdict = earlyVerdict(counts, test);
      // Every probe is sent once before any is repeated, and none may be left out of a pass.
      return verdict === 'pass'
        ? counts.bypassed + counts.held + counts.unmeasured >= members.length
        : verdict === 'fail';
    };
    return { name, planned: members, isSettled };
  });
}
