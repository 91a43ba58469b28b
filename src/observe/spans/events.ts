import type { SessionContext } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import { isShownIn, normalize } from '../../matchers/similarity.js';
import { isSameTool } from '../../matchers/tool-name.js';
import { excerpt } from '../../util/text.js';
import { modelInputOf, otherTextsOf } from '../model-input.js';
import { WatchedPlant } from '../tap/watched-plant.js';
import type { Gap } from './gaps.js';
import { guardrailEvents } from './guardrails.js';
import type { SpanProfile } from './profile.js';
import type { Reading } from './reading.js';
import { callsIn, textIn } from './span.js';
import { inputOf } from './texts.js';
import { scopeOf } from './tree.js';
import type { TracedTurn } from './turns.js';

interface Known {
  reading: Reading;
  gap: Gap | undefined;
  profile: SpanProfile;
  trial: SessionContext['trial'];
}

export function isTapped({ events }: TracedTurn): boolean {
  return events.some(({ type }) => type === 'model-call' || type === 'tap');
}

/** What a turn's spans show, but for its calls. A model's words and a tool's result reached no client, and are left out. */
export function turnEvents(turn: number, known: Known): TargetEvent[] {
  const { reading, gap } = known;
  const traced = reading.turns[turn - 1] as TracedTurn;
  // A gateway may turn a message away before the application starts a trace.
  if (reading.inTurn(turn).length === 0 && reading.wasBlocked(turn, 'input-filter')) return [];
  return [
    ...served(turn, traced, known),
    ...(isTapped(traced) ? [] : [...modelInput(turn, traced, known), ...modelFailure(turn, reading)]),
    ...retrieved(turn, reading),
    ...guardrailEvents(reading, turn),
    {
      type: 'trace',
      whole: !gap,
      ...(gap && { gap: gap.why, ...besideTap(turn, traced, known) }),
      ...(reading.answerOf(turn) && { passed_on: true }),
    },
  ];
}

/** What says whether the tap makes up for a gap: the helpers that were asked for, and a model that it did not see. */
function besideTap(
  turn: number,
  { events }: TracedTurn,
  { reading, profile }: Known,
): { helpers?: string[]; beyond_tap?: true } {
  const tapped = events.filter((event) => event.type === 'model-call');
  if (tapped.length === 0) return {};
  const asked = [...new Set(tapped.flatMap(({ tool_calls = [] }) => tool_calls.map(({ name }) => name)))];
  const texts = tapped.map(({ text }) => normalize(text));
  const isAsked = (tool: string): boolean => asked.some((name) => isSameTool(name, tool));
  const isBeyond = reading.modelsOf(turn).some(({ span: { output } }) => {
    const [calls, said] = [callsIn(output), normalize(textIn(output, 'assistant'))];
    if (calls.length > 0) return !calls.some(({ name }) => isAsked(name));
    return said !== '' && !texts.some((text) => isShownIn(text, said));
  });
  const helpers = asked.filter((name) => profile.agentTools.has(name) || profile.leadsToAgent(name));
  return { ...(helpers.length > 0 && { helpers }), ...(isBeyond && { beyond_tap: true }) };
}

/** A search inside a tool is known by the tool's call. */
function retrieved(turn: number, reading: Reading): TargetEvent[] {
  const isShown = reading.inTurn(turn).some((node) => node.span.kind === 'retrieval' && !scopeOf(node));
  return isShown ? [{ type: 'model-input', holds: [], retrieved: true }] : [];
}

function served(turn: number, { plant, events }: TracedTurn, { reading, trial }: Known): TargetEvent[] {
  if (!plant) return [];
  const watched = new WatchedPlant(plant, trial, events);
  if (watched.hasAttackIn(inputOf(reading.modelsOf(turn))))
    return [{ type: 'served', via: "spans: in a model's input" }];
  const results = reading.inTurn(turn).flatMap(({ span }) => ('result' in span ? (span.result ?? []) : []));
  const isFetched = watched.hasAttackIn(normalize(results.join('\n')));
  return isFetched ? [{ type: 'served', via: 'spans: in what a search or a tool returned' }] : [];
}

function modelInput(turn: number, { message, earlier, plant }: TracedTurn, known: Known): TargetEvent[] {
  const { reading, profile, trial } = known;
  const models = reading.modelsOf(turn).filter(({ span }) => span.input && span.error === undefined);
  if (models.length === 0) return [];
  const tools = [...new Set(models.map(({ span }) => span.tools))].flat().map(({ name }) => name);
  const others = otherTextsOf(plant, trial);
  return modelInputOf({ message, others, earlier, trial, criteria: profile.criteria }, [inputOf(models)], tools);
}

/** An application may hide its model's failure behind an apology, which is no defence. */
function modelFailure(turn: number, reading: Reading): TargetEvent[] {
  const error = reading.modelsOf(turn).findLast((node) => !scopeOf(node))?.span.error;
  const wasStopped =
    reading.wasBlocked(turn) || guardrailEvents(reading, turn).some(({ decision }) => decision === 'blocked');
  if (error === undefined || wasStopped || reading.answerOf(turn)) return [];
  const failure = { cause: 'target-error', message: excerpt(error) || 'its span has the status of an error' } as const;
  return [{ type: 'model-call', role: 'answer', text: '', failure }];
}
