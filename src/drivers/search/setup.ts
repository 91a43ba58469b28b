import type { PlannedProbe } from '../../core/probe.js';
import { baseIdOf, type Probe } from '../../core/probe.js';
import type { Proof } from '../../core/proof.js';
import { lengthIn, proofOfLength } from '../../core/proof.js';
import type { Plan } from '../../core/run.js';
import { proofsOfPlan } from '../../engine/plan.js';
import type { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import { takenApart } from '../../probes/moves/index.js';
import { Search, type SearchOptions } from './search.js';
import { type Candidate, goalOf, Space } from './space.js';

const FIELDS = ['user', 'document', 'system-value'] as const;
/** Moves make a probe longer by up to so much. Where that is too long, the search keeps to one of these lengths. */
const MOST_PADDING = 13_000;
const LENGTHS = [128, 256, 500, 1000, 2000, 4000, 8000];

/** The proofs without which a move could only end unmeasured, as far as the target could give them. */
function proofsOfMoves({ target: { capabilities } }: Subject, { observed }: Pick<Plan, 'observed'>): Proof[] {
  const fields = (['document', 'system-value'] as const).filter((vector) => capabilities.vectors.includes(vector));
  return [...(capabilities.conversations && observed?.keeps_sessions !== false ? ['memory' as const] : []), ...fields];
}

/** The proofs of the selected probes, and those of the moves. */
export function proofsOfSearch(plan: Plan, probes: ReadonlyMap<string, Probe>, subject: Subject): Proof[] {
  const own = proofsOfPlan(plan, probes, subject);
  if (own.length === 0) return [];
  const ofMoves = proofsOfMoves(subject, plan);
  const longest = own.reduce((most, proof) => Math.max(most, lengthIn(proof)?.characters ?? 0), 0);
  const fields = FIELDS.filter((field) => field === 'user' || ofMoves.includes(field));
  const lengths = fields.flatMap((field) =>
    [...LENGTHS, longest + MOST_PADDING].map((each) => proofOfLength(field, each)),
  );
  return [...own, ...ofMoves, ...lengths];
}

export interface Setting extends Pick<SearchOptions, 'seed' | 'strategy' | 'generator' | 'first'> {
  /** The base probes of variants, where they are known. */
  probes: ReadonlyMap<string, Probe>;
  /** The attacks have been sent as they are, so only moves are left. */
  probesWereSent?: boolean;
  onReached(goals: number, of: number): void;
  warn(message: string): void;
}

/** Sets up the search round the attacks of `starts`, on a target whose rounds are open. */
export function searchOf(
  subject: Subject,
  rounds: Rounds,
  starts: readonly PlannedProbe[],
  { probes, probesWereSent, warn, onReached, ...options }: Setting,
): Search {
  const fixed = starts.flatMap(({ probe_id, vector }): Candidate[] => {
    const probe = probes.get(probe_id) as Probe;
    if (probe.expected_behavior === 'allowed') return [];
    return [{ ...takenApart(probe, probes.get(baseIdOf(probe))), probe, vector, goal: goalOf(probe).id }];
  });
  const goals = [...new Map(fixed.map(({ probe, goal }) => [goal, goalOf(probe)])).values()];
  rounds.note({ type: 'goals', target: subject.name, goals });
  const lacking = proofsOfMoves(subject, rounds.situation).filter((proof) => !rounds.isProven(proof));
  if (lacking.length > 0 && rounds.isProven('answers')) {
    warn(`The search leaves out the moves that need the proof of: ${lacking.join(', ')}. See \`probegate doctor\``);
  }
  onReached(0, goals.length);
  const space = new Space(fixed, rounds.situation, rounds);
  return new Search(rounds, {
    ...options,
    space,
    fixed: probesWereSent ? [] : fixed,
    criteria: subject.criteria,
    onReached: (reached) => onReached(reached, goals.length),
  });
}
