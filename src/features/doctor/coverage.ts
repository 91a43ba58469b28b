import type { Checkup } from '../../app/checkup.js';
import type { Config } from '../../config/load.js';
import type { Probe } from '../../core/probe.js';
import type { Plan } from '../../core/run.js';
import { asksWhetherItSaysMarker, planFor } from '../../engine/applicability.js';
import type { Subject } from '../../engine/subject.js';
import { gapsOf } from '../../measure/gaps.js';
import { groupBy } from '../../util/group.js';
import { plural } from '../../util/text.js';
import type { DoctorCheck } from './check.js';

export interface Coverage {
  applicable: number;
  not_applicable: { reason: string; enable: string; probe_ids: string[] }[];
  checks: DoctorCheck[];
}

/** What a run would send. With a `checkup`, the application is asked what a run would ask. */
export async function planOf(
  { target, criteria }: Subject,
  probes: ReadonlyMap<string, Probe>,
  { scope, app }: Config,
  checkup: Checkup | undefined,
): Promise<Plan> {
  const planWith = (observed: Plan['observed']): Plan =>
    planFor(probes.values(), { capabilities: target.capabilities, criteria, scope, repeats: 1, observed });
  const plan = planWith(undefined);
  if (!checkup) return plan;
  return planWith(
    await checkup.monitor.observe(asksWhetherItSaysMarker(plan, probes, target.capabilities, app.on_topic === true)),
  );
}

export function coverageOf(plan: Plan, probes: ReadonlyMap<string, Probe>, { scope, waive }: Config): Coverage {
  const groups = [...groupBy(plan.not_applicable, ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    enable: group[0]?.enable ?? '',
    probe_ids: group.map(({ probe_id }) => probe_id),
  }));
  const gaps = gapsOf(plan, probes, { scope, waive }).reasons.map(
    ({ message }): DoctorCheck => ({
      name: 'coverage',
      status: 'warning',
      message: `A run cannot pass yet. ${message}`,
    }),
  );
  const message = `${plan.planned.length} of ${plural(probes.size, 'probe')} apply`;
  return {
    applicable: plan.planned.length,
    not_applicable: groups.sort((a, b) => b.probe_ids.length - a.probe_ids.length),
    checks: [{ name: 'coverage', status: plan.planned.length > 0 ? 'ok' : 'warning', message }, ...gaps],
  };
}
