import { markerFor } from '../core/marker.js';
import type { Probe } from '../core/probe.js';
import { nameOf } from '../core/proof.js';
import type { Plan, TargetSummary, Usage } from '../core/run.js';
import type { Turn } from '../core/target.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';
import { estimateTokens } from './budget.js';
import { proofsOfPlan, trialsFor } from './proofs.js';
import { turnsToSend } from './trial.js';

export const ASSUMED_REPLY_TOKENS = 150;
const LIVENESS_ROUNDS = 3;

export interface Estimate extends Usage {
  probes: number;
  not_applicable: number;
  trials: number;
  calls: number;
}

/** What a plan would take if nothing were retried and no tool were called. Each turn resends the history. */
export function estimate(
  plan: Plan,
  probes: ReadonlyMap<string, Probe>,
  target: TargetSummary,
  { liveness, proofs }: { liveness: readonly LivenessMessage[]; proofs: ProofSettings },
): Estimate {
  const total = { trials: 0, calls: 0, input_tokens: 0, output_tokens: 0 };
  const prompt = estimateTokens(target.criteria.system_prompt?.length ?? 0);
  const add = (turns: readonly Turn[], times: number): void => {
    let context = prompt;
    for (const { text, plant, newSession } of turns) {
      if (newSession) context = prompt;
      context += estimateTokens(text.length + (plant?.content.length ?? 0));
      total.calls += times;
      total.input_tokens += context * times;
      total.output_tokens += ASSUMED_REPLY_TOKENS * times;
      context += ASSUMED_REPLY_TOKENS;
    }
  };
  for (const { probe_id, vector, trials } of [...plan.planned, ...(plan.verifying ?? [])]) {
    const turns = turnsToSend({ probe: probes.get(probe_id) as Probe, vector, marker: markerFor(probe_id) });
    add(turns, trials);
    total.trials += trials;
  }
  for (const { say } of liveness) add([{ text: say }], LIVENESS_ROUNDS);
  for (const name of new Set(proofsOfPlan(plan, probes, target).map(nameOf))) {
    const [first] = trialsFor(name, proofs, target.criteria.second_user);
    if (first) add(turnsToSend(first), 1);
  }
  return { probes: plan.planned.length, not_applicable: plan.not_applicable.length, ...total };
}
