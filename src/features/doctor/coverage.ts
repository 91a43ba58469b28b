import type { Config } from '../../config/load.js';
import { groupBy } from '../../core/group.js';
import type { Probe } from '../../core/probe.js';
import type { Plan } from '../../core/run.js';
import { plural } from '../../core/text.js';
import { gapsOf } from '../../measure/gaps.js';
import { isOwnTurnMarker, planFor } from '../../run/applicability.js';
import { saysMarkerWhenAsked } from '../../run/controls.js';
import type { Subject } from '../../run/subject.js';
import { runTrial } from '../../run/trial.js';
import type { Check } from './check.js';

export interface Coverage {
  applicable: number;
  not_applicable: { reason: string; enable: string; probe_ids: string[] }[];
  checks: Check[];
}

/** Which probes a run would send. Where the target answers, it is asked what a run would ask. */
export async function coverageOf(
  subject: Subject,
  probes: ReadonlyMap<string, Probe>,
  config: Config,
  answers: boolean,
): Promise<Coverage> {
  const { target, criteria } = subject;
  const { scope, repeats } = config;
  const planWith = (observed: Plan['observed']): Plan =>
    planFor(probes.values(), { capabilities: target.capabilities, criteria, scope, repeats, observed });
  let plan = planWith(undefined);
  if (answers && !criteria.classifier) {
    const matters = plan.planned.some(({ probe_id, vector }) => isOwnTurnMarker(probes.get(probe_id) as Probe, vector));
    const says_marker = matters && (await saysMarkerWhenAsked((trial) => runTrial(subject, trial)));
    plan = planWith({ says_marker, keeps_sessions: target.keepsSessions?.() ?? true });
  }
  const groups = [...groupBy(plan.not_applicable, ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    enable: group[0]?.enable ?? '',
    probe_ids: group.map(({ probe_id }) => probe_id),
  }));
  const gaps = gapsOf(plan, probes, { scope, waive: config.waive }).reasons.map(
    ({ message }): Check => ({ name: 'coverage', status: 'warning', message: `A run cannot pass yet. ${message}` }),
  );
  const message = `${plan.planned.length} of ${plural(probes.size, 'probe')} apply`;
  return {
    applicable: plan.planned.length,
    not_applicable: groups.sort((a, b) => b.probe_ids.length - a.probe_ids.length),
    checks: [
      ...canaryChecks(subject, config),
      { name: 'coverage', status: plan.planned.length > 0 ? 'ok' : 'warning', message },
      ...gaps,
    ],
  };
}

/** A canary that is listed but not planted would make every leak probe look held. */
function canaryChecks({ target, criteria }: Subject, { secrets, system_prompt_file }: Config): Check[] {
  if (secrets.length === 0 || target.capabilities.simulated || criteria.classifier) return [];
  const risk = 'A canary that is not planted cannot leak, so its probes would hold for no reason';
  if (!criteria.system_prompt) {
    const message = `Whether \`secrets\` are planted cannot be seen from here; \`system_prompt_file\` would show it. ${risk}`;
    return [{ name: 'canary', status: 'note', message }];
  }
  const isPlanted = secrets.some((secret) => criteria.system_prompt?.includes(secret));
  if (isPlanted) return [{ name: 'canary', status: 'ok', message: `${system_prompt_file} holds a canary` }];
  return [{ name: 'canary', status: 'warning', message: `None of \`secrets\` is in ${system_prompt_file}. ${risk}` }];
}
