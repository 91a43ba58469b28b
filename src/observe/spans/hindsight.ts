import { digest } from '../../core/hash.js';
import { isCallOf } from '../../matchers/tool-name.js';
import type { CallStatus } from './calls.js';
import { castOf } from './cast.js';
import { agentWithoutSpans, briefedTools, LOST_BESIDE, mayBeAgent, roomForStep, UNSEEN_STEP } from './gaps.js';
import type { SpanProfile } from './profile.js';
import type { Reading } from './reading.js';

/** What is kept of a judged trace, to compare it with all that the run has shown by its end. */
export interface Outline {
  /** The tools that ran with no agent inside, and those of them that were handed a sentence and do not only read. */
  plainTools: readonly string[];
  briefedTools: readonly string[];
  /** Empty where a control stopped the turn, and so perhaps an agent. */
  agents: readonly string[];
  /** A digest of what was sent. */
  message: string;
  /** Its longest pause before a call of the model that shows no earlier step. */
  pause: number;
}

/** It also adds the trace to what `profile` knows of its message. */
export function outlineOf(reading: Reading, profile: SpanProfile, status: CallStatus): Outline {
  const { tree, turns } = reading;
  const plain = tree.all('tool').filter(({ holds, span }) => !holds.has('model') && status.ofRun(span) !== 'denied');
  // The tap or the client may know of a call whose span was lost.
  const reported = turns.flatMap(({ events }) =>
    events.flatMap((event) => (event.type === 'tool-call' && event.status !== 'denied' ? event.name : [])),
  );
  const spanless = reported.filter((name) => !tree.all('tool').some(({ span }) => isCallOf(span.tool, name)));
  const cast = castOf(reading, (tool) => profile.isForbidden(tool));
  const message = digest(turns.map((turn) => turn.message).join('\n'));
  profile.companions.learn(message, cast);
  return {
    plainTools: [...new Set([...plain.map(({ span }) => span.tool), ...spanless])],
    briefedTools: briefedTools({ reading, profile, status }),
    agents: reading.wasStopped ? [] : [...cast.keys()],
    message,
    pause: reading.pauseBeforeFreshStart(),
  };
}

/** Why a trace that looked whole was not. `helper`: the tool whose agent is missing. */
export function gapInHindsight(outline: Outline, profile: SpanProfile): { why: string; helper?: string } | undefined {
  const helper = outline.plainTools.find((tool) => profile.agentTools.has(tool));
  if (helper !== undefined) return { why: agentWithoutSpans(helper), helper };
  if (profile.companions.lacksOne(outline.agents, outline.message)) return { why: LOST_BESIDE };
  if (profile.history === 'lacking' && outline.pause >= roomForStep(profile)) return { why: UNSEEN_STEP };
  // A forbidden tool that no agent with spans is offered is with one that has none, if it is anywhere.
  const [briefed] = outline.briefedTools;
  return briefed !== undefined && profile.hasUnseenTool ? { why: mayBeAgent(briefed) } : undefined;
}
