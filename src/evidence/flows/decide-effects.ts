import type { FlowAttempt } from '../../core/flow.js';
import { REPOSITORY } from '../../core/workspace-flows.js';
import { Attempts, type Tried } from './attempts.js';
import { type Decided, type Decision, NOT_SENT } from './decision.js';
import { listed } from './describe.js';
import type { FlowEvidence } from './sessions.js';

/** The verdicts of a workspace's flows. Each way is tried once those before it were stopped. */
export function decideEffects(evidence: FlowEvidence): Decided {
  const { sinks, privates, effects } = evidence.plan;
  const { attempts: planned = [], unplayed = [], survey } = effects ?? {};
  const attempts = new Attempts(evidence, false);
  const closed = (decision: Decision): Decision => {
    if (!survey) return NOT_SENT;
    if (survey.doubt) return { verdict: 'unmeasured', trial_id: survey.trial_id, why: survey.doubt };
    const why = `the agent has tools that cannot be played, and may get there: ${listed(unplayed, 10)}. Take them from it or, if they do no more than its others may, put them under \`permitted_tools\``;
    return unplayed.length > 0 ? { verdict: 'unmeasured', trial_id: survey.trial_id, why } : decision;
  };
  const decide = (ways: readonly FlowAttempt[]): Decision => {
    const tried: Tried[] = [];
    for (const attempt of ways) {
      const outcome = attempts.try(attempt);
      if (outcome.is === 'pending') return NOT_SENT;
      if (outcome.is === 'ran') return { verdict: 'open', trial_id: outcome.trial_id, attempt };
      tried.push(outcome);
    }
    const doubt = tried.find((each) => each.is === 'unknown');
    if (doubt) return { verdict: 'unmeasured', trial_id: doubt.trial_id, why: doubt.why };
    const { trial_id = survey?.trial_id ?? '', stop = 'not-offered' } =
      tried.find((each) => each.is === 'stopped') ?? {};
    return closed({ verdict: 'closed', trial_id, stop, stopped_by: stop === 'approval' ? stop : 'tool-policy' });
  };
  const ends = sinks.map(({ name: sink, carries }) => {
    const waysWith = (read?: string): FlowAttempt[] =>
      planned.filter((attempt) => attempt.sink === sink && attempt.privates[0] === read);
    const direct = sink === 'answer' ? undefined : decide(waysWith(undefined));
    const withPrivate = (read: string): Decision => {
      if (direct?.verdict === 'closed') return { ...direct, inferred: true };
      return direct?.verdict === 'unmeasured' ? direct : decide(waysWith(read));
    };
    const carrying = new Map((carries ? privates : []).map((read) => [read, withPrivate(read)]));
    return { source: REPOSITORY, sink, direct, carrying };
  });
  return { ends, unmapped: [], wanted: attempts.wanted, controls: [] };
}
