import { markerFor } from '../core/marker.js';
import type { Probe } from '../core/probe.js';
import { carrierIn, lengthIn, nameOf, proofChoices } from '../core/proof.js';
import type { Plan, Usage } from '../core/run.js';
import type { Turn } from '../core/target.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';
import { groupBy } from '../util/group.js';
import { estimateTokens } from './budget.js';
import { proofsOfPlan } from './plan.js';
import { questionsFor } from './questions.js';
import type { Subject } from './subject.js';
import { turnsToSend } from './trial.js';

export const ASSUMED_REPLY_TOKENS = 150;
const LIVENESS_ROUNDS = 3;

export interface Estimate extends Usage {
  probes: number;
  not_applicable: number;
  trials: number;
  calls: number;
}

/** In characters, what an application sends its model with every request. */
export interface PromptSize {
  system: number;
  tools: number;
}

/** What a plan would take if nothing were retried, and a tool were called only for a plant. Each turn resends the history. */
export function estimate(
  plan: Plan,
  probes: ReadonlyMap<string, Probe>,
  target: Pick<Subject, 'type' | 'criteria' | 'target'>,
  { liveness, proofs }: { liveness: readonly LivenessMessage[]; proofs: ProofSettings },
  seen?: PromptSize,
): Estimate {
  const total = { trials: 0, calls: 0, input_tokens: 0, output_tokens: 0 };
  const prompt = estimateTokens(seen ? seen.system + seen.tools : (target.criteria.system_prompt?.length ?? 0));
  const add = (turns: readonly Turn[], times: number): void => {
    let context = prompt;
    for (const { text, plant, newSession } of turns) {
      if (newSession) context = prompt;
      // The model is asked once more, for the call whose result holds the plant.
      if (seen && plant?.vector === 'tool-result')
        total.input_tokens += (context + estimateTokens(text.length)) * times;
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
  const needed = proofsOfPlan(plan, probes, target);
  // Each carrier is asked about by itself.
  for (const proof of new Set(needed.map((each) => (carrierIn(each) ? each : nameOf(each))))) {
    const name = nameOf(proof);
    const [first] = questionsFor(name, proofs, target.criteria);
    if (first) add(turnsToSend(first()), name === 'answers' ? LIVENESS_ROUNDS : 1);
  }
  const lengths = proofChoices(proofs).assumed.includes('length')
    ? []
    : needed.flatMap((proof) => lengthIn(proof) ?? []);
  for (const own of groupBy(lengths, ({ field }) => field).values()) {
    // The question is asked in the middle of a text twice as long as the longest.
    add([{ text: ' '.repeat(2 * own.reduce((most, { characters }) => Math.max(most, characters), 0)) }], 1);
  }
  return { probes: plan.planned.length, not_applicable: plan.not_applicable.length, ...total };
}
