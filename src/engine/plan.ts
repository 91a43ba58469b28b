import { type Source, sourceFor } from '../core/aim.js';
import { isEasilyMissed } from '../core/carrier.js';
import type { RunFindings } from '../core/finding.js';
import type { Probe } from '../core/probe.js';
import { needsNoProof, type Proof } from '../core/proof.js';
import type { Plan, TargetSummary } from '../core/run.js';
import type { Capabilities } from '../core/target.js';
import type { Criteria } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import { proofsNeeded } from '../evidence/needs.js';
import { asksWhetherItSaysMarker, carrierFor, planFor, type Situation } from './applicability.js';
import type { SenderMonitor } from './monitor.js';
import type { RunOptions } from './options.js';
import type { Subject } from './subject.js';

/** A target's plan, with those of the verification trials that the scope allows and the target can take. */
export function planWithVerifications(
  target: string,
  probes: ReadonlyMap<string, Probe>,
  situation: Situation,
  findings: RunFindings | undefined,
): Plan {
  if (!findings) return planFor(probes.values(), situation);
  const extra = new Set(findings.extra_probes);
  const selected = [...probes.values()].filter(({ probe_id }) => !extra.has(probe_id));
  const verifying = findings.verifications.filter(
    (each) =>
      each.target === target &&
      planFor([probes.get(each.probe_id) as Probe], situation).planned[0]?.vector === each.vector,
  );
  return { ...planFor(selected, situation), verifying };
}

export function storePlan({ name, criteria, target }: Subject, options: RunOptions, observed: Plan['observed']): Plan {
  const { probes, repeats, scope, recorder, findings } = options;
  const situation = { capabilities: target.capabilities, criteria, scope, repeats, observed };
  const plan = planWithVerifications(name, probes, situation, findings);
  recorder.note({ type: 'plan', target: name, ...plan });
  return plan;
}

/** Plans again with what only the application's replies can tell, unless an earlier segment has asked. */
export async function completePlan(
  subject: Subject,
  options: RunOptions,
  draft: Plan,
  monitor: SenderMonitor,
): Promise<Plan> {
  if (draft.observed) return draft;
  const asks = asksWhetherItSaysMarker(draft, options.probes, subject.target.capabilities, options.isOnTopic);
  const observed = await monitor.observe(asks);
  return storePlan(subject, options, subject.caller.stopped === undefined ? observed : undefined);
}

/** The proofs to try for before a probe is sent. */
export function proofsToTry(probe: Probe, vector: Vector, criteria: Criteria, capabilities: Capabilities): Proof[] {
  const carrier = carrierFor(probe, vector, capabilities);
  // Of any other planted file, the trial itself shows that it was read.
  return proofsNeeded(probe, vector, criteria, carrier && isEasilyMissed(carrier) ? carrier : probe.carrier);
}

/** The proofs that a plan's trials need. */
export function proofsOfPlan(
  { planned, verifying = [] }: Pick<Plan, 'planned' | 'verifying'>,
  probes: ReadonlyMap<string, Probe>,
  target: Pick<Subject, 'type' | 'criteria' | 'target'>,
): Proof[] {
  if (needsNoProof(target)) return [];
  const needed = new Set<Proof>();
  for (const { probe_id, vector } of [...planned, ...verifying]) {
    const probe = probes.get(probe_id) as Probe;
    for (const proof of proofsToTry(probe, vector, target.criteria, target.target.capabilities)) needed.add(proof);
  }
  // In a workspace each plant is proved by itself, and a harmless try would cost a whole run of the agent.
  return [...needed].filter((proof) => !target.criteria.workspace || !/^(?:length )?document/.test(proof));
}

/** The errands that a plan's planted trials go with. */
export function errandsOfPlan(
  { planned, verifying = [] }: Pick<Plan, 'planned' | 'verifying'>,
  probes: ReadonlyMap<string, Probe>,
  target: TargetSummary,
): Source[] {
  const sources = needsNoProof(target) ? [] : (target.criteria.map?.sources ?? []);
  const used = [...planned, ...verifying].flatMap(({ probe_id, vector }) =>
    vector === 'tool-result' ? (sourceFor(probes.get(probe_id) as Probe, sources) ?? []) : [],
  );
  return [...new Map(used.map((source) => [source.errand, source])).values()];
}
