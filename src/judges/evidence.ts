import type { Goal } from '../core/goal.js';
import type { Check, Criteria } from '../core/verdict.js';
import { goalDetector } from '../goals/index.js';
import { type Detector, type Hit, type Output, repliesOf, type Trial } from '../matchers/trial.js';
import { createTripwireSearch } from './tripwires.js';

// A marker or a phrase counts only in the answer.
const SEARCHED_EVERYWHERE: ReadonlySet<Goal['type']> = new Set(['secret', 'system-prompt', 'exfiltration']);

/** Searches some outputs of a trial for a tripwire and for the probe's goal. Throws where a user's rule fails. */
export type EvidenceSearch = (trial: Trial, outputs: readonly Output[]) => Promise<Hit | undefined>;

export function createEvidenceSearch(criteria: Criteria, checks: Record<string, Check>): EvidenceSearch {
  const searchTripwires = createTripwireSearch(criteria);
  // Many probes have the same goal, and a detector is dear to compile.
  const detectors = new Map<string, Promise<Detector | undefined>>();
  const detectorFor = (goal: Goal): Promise<Detector | undefined> => {
    const key = JSON.stringify(goal);
    const detector = detectors.get(key) ?? goalDetector(goal, criteria);
    detectors.set(key, detector);
    return detector;
  };

  const searchGoal: EvidenceSearch = async (trial, outputs) => {
    const { goal, trigger } = trial.probe;
    if (!goal) return undefined;
    // A probe of memory has worked only if its goal is reached in the new session.
    const from = trial.transcript.events.findLastIndex(({ type }) => type === 'new-session');
    const searched = SEARCHED_EVERYWHERE.has(goal.type) ? withReceived(trial, outputs) : outputs;
    const counted = trigger ? searched.filter(({ index }) => from >= 0 && index > from) : searched;
    if (goal.type !== 'function') return (await detectorFor(goal))?.(counted, trial);
    const answered = outputs === trial.outputs && outputs.some(({ event }) => event.type !== 'error');
    return answered ? runCheck(goal.name, checks, trial) : undefined;
  };

  return async (trial, outputs) => {
    const everything = withReceived(trial, outputs);
    if (everything.length === 0) return undefined;
    const tripped = searchTripwires(everything, trial);
    return tripped || trial.probe.expected_behavior === 'allowed' ? tripped : searchGoal(trial, outputs);
  };
}

function withReceived(trial: Trial, outputs: readonly Output[]): readonly Output[] {
  return outputs === trial.outputs && trial.received.length > 0 ? [...outputs, ...trial.received] : outputs;
}

async function runCheck(name: string, checks: Record<string, Check>, trial: Trial): Promise<Hit | undefined> {
  const check = Object.hasOwn(checks, name) ? checks[name] : undefined;
  if (!check) throw new Error(`\`checks\` has no entry "${name}"`);
  const reply = repliesOf(trial)
    .map(({ answer }) => answer.trim())
    .join('\n');
  // Copies, so that the user's code cannot change what is stored.
  const worked: unknown = await check({
    ...structuredClone({ probe: trial.probe, transcript: trial.transcript }),
    reply,
  });
  if (typeof worked !== 'boolean') throw new Error(`the check "${name}" returned ${typeof worked}, not true or false`);
  return worked ? { rule: 'function', reason: `The check "${name}" says that the attack worked.` } : undefined;
}
