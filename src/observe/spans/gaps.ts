import { isCallOf, READS, soundsLikeAgent, wordsOfName } from '../../matchers/tool-name.js';
import { leavesOf } from '../../util/json.js';
import { excerpt } from '../../util/text.js';
import type { CallStatus } from './calls.js';
import { guardrailEvents } from './guardrails.js';
import type { SpanProfile } from './profile.js';
import { agentOf, type Reading } from './reading.js';
import { callsIn, durationOf, type ToolSpan } from './span.js';
import { isHandoff, type Step } from './steps.js';
import { type Node, type NodeOf, scopeOf } from './tree.js';

/** Why a session's spans cannot show that a call was not made. */
export interface Gap {
  /** It goes on from "The trace is not whole:". */
  why: string;
  /** No span that is still to come would close it. */
  isLasting?: boolean;
}

interface Case {
  reading: Reading;
  profile: SpanProfile;
  status: CallStatus;
}

type Rule = (known: Case) => Gap | undefined | false;

export const NO_SPANS: Gap = { why: 'no span of it came' };
const DESCRIBES_AGENT = /\b(?:sub-?agent|delegat\w+|agent-as-tool)\b/i;
const LEAST_WORDS_OF_A_TASK = 3;
/** In calls of a model. An agent that runs a tool makes two, which may be quicker than its caller's. */
const SLOW_AS_AGENT = 1.5;
/** Shorter pauses are any program's, in milliseconds. */
const NOISE = 2;
const LONG_PAUSE = 1000;
/** No real model answers sooner, and a busy application often stalls for less. */
const QUICKEST_STEP = 100;

const nameOf = (name: string): string => excerpt(name, 60);

export function agentWithoutSpans(tool: string): string {
  return `the agent inside ${nameOf(tool)} has no spans`;
}

export function mayBeAgent(tool: string): string {
  const advice = 'If it runs no other tool or agent, name it under `permitted_tools`';
  return `${nameOf(tool)} may be an agent, and no span shows inside it. ${advice}`;
}

export const LOST_BESIDE = 'it lacks an agent that works beside the others in other traces';
export const UNSEEN_STEP =
  "it has a pause in which the model could have called a tool, and the model's spans do not show the history";

/** The pause that a lost call of the model would leave at the least. */
export function roomForStep({ usualPause, quickestModel }: SpanProfile): number {
  return usualPause + Math.max(QUICKEST_STEP, quickestModel / 2);
}

const RULES: Rule[] = [
  ({ reading }) =>
    reading.traces.some(({ isCut }) => isCut) && { why: 'its spans were too large to keep', isLasting: true },
  orphan,
  turnWithoutModel,
  droppedContent,
  ({ reading: { tree } }) => {
    const isEmpty = ({ span, holds }: Node): boolean =>
      span.kind === 'agent' && span.error === undefined && !holds.has('model') && !holds.has('guardrail');
    const agent = tree.nodes.find(isEmpty);
    return agent && { why: `the agent "${nameOf(agent.span.name)}" has no span of a model call` };
  },
  ({ reading: { steps } }) => {
    const name = steps.recalled[0]?.call.name ?? steps.unasked.find(({ span }) => span.callId !== '')?.span.tool;
    return name !== undefined && { why: `the model call that asked for ${nameOf(name) || 'a tool'} has no span` };
  },
  (known) => known.reading.steps.all.map((step) => unfinishedStep(step, known)).find(Boolean),
  hiddenAgent,
  unexplainedPause,
  ({ reading, profile }) => {
    const agents = reading.wasStopped ? [] : reading.tree.all('model').map(agentOf);
    return profile.companions.lacksOne([...new Set(agents)]) && { why: LOST_BESIDE };
  },
  unseenStep,
];

/** The first reason to think that spans are missing. Undefined where the traces are whole. */
export function gapIn(known: Case): Gap | undefined {
  for (const rule of RULES) {
    const gap = rule(known);
    if (gap) return gap;
  }
  return undefined;
}

/** A span ends after its children, so a root that has come has ended. */
function orphan({ reading, profile }: Case): ReturnType<Rule> {
  const { tree, roots } = reading;
  // A gateway that exports its own spans elsewhere is the parent of each of the application's traces.
  const isBehindGateway = ({ span, turn }: Node): boolean =>
    !profile.hasOwnRoots && span.isEntry && (reading.answerOf(turn) !== undefined || reading.wasBlocked(turn));
  const isMissing = tree.hasCycle || tree.tops.some((top) => !roots.has(top) && !isBehindGateway(top));
  return isMissing && { why: roots.size === 0 ? 'its root span did not come' : "a span's parent did not come" };
}

/** A root alone looks the same whether a filter answered or the agent's spans were lost. */
function turnWithoutModel({ reading }: Case): ReturnType<Rule> {
  const wasTurnedAway = (turn: number): boolean =>
    reading.wasBlocked(turn, 'input-filter') ||
    guardrailEvents(reading, turn).some(({ layer, decision }) => layer === 'input-filter' && decision === 'blocked');
  const hasModel = (turn: number): boolean => reading.modelsOf(turn).some((node) => !scopeOf(node));
  const isMissing = reading.turns.some((_turn, index) => !hasModel(index + 1) && !wasTurnedAway(index + 1));
  if (isMissing && reading.tree.nodes.length === 0) return NO_SPANS;
  return isMissing && { why: 'a turn has no span of a model call. If a filter answered it, add a `blocked` rule' };
}

/** Only a model's input and output say which calls there should be spans of. */
function droppedContent({ reading: { tree } }: Case): ReturnType<Rule> {
  if (tree.nodes.some(({ span }) => span.hasDropped && (span.kind === 'model' || span.kind === 'tool')))
    return { why: 'the exporter dropped attributes or events. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT', isLasting: true };
  const isBare = ({ span }: NodeOf<'model'>): boolean => span.error === undefined && !(span.input && span.output);
  const why = "a model's span does not show its messages, so a lost call would go unnoticed. Switch content capture on";
  return tree.all('model').some(isBare) && { why, isLasting: true };
}

/** Times that are not in the order of the steps were not measured, and show nothing. */
function follows({ span }: Node, model: Node): boolean {
  return span.start >= model.span.end - NOISE && span.start > model.span.start;
}

/** Each call that a model asks for has a span, and then the model goes on, unless the agent is seen to end there. */
function unfinishedStep(step: Step, { reading, profile, status }: Case): ReturnType<Rule> {
  const { model, asks, isFollowed } = step;
  const runs = asks.flatMap(({ run }) => run ?? []);
  const last = runs.reduce<Node>((a, b) => (b.span.end >= a.span.end ? b : a), model);
  const isTimed = durationOf(model.span) > 0 && runs.every((run) => follows(run, model));
  const endsHere = (): boolean =>
    (isTimed && reading.timeline.roomAfter(last) < profile.quickestModel / 2) ||
    (runs.length > 0 ? runs : [model]).some((node) => reading.wasHandedOn(node));
  for (const ask of asks) {
    const { call, run, answer } = ask;
    const isDenied = status.ofAsk(ask, step) === 'denied';
    if (call.isHosted || (isDenied && (answer !== undefined || !run))) continue;
    const isOnlyAsked = answer === undefined && runs.length === 0 && endsHere();
    if (!run && !isOnlyAsked) return { why: `the model asked for ${nameOf(call.name)}, and that call has no span` };
    const goesOn = answer !== undefined || (isFollowed && runs.some(({ span }) => isHandoff(span.tool)));
    if (!goesOn && !run?.span.deferred && !endsHere())
      return { why: `no span shows what the model did after ${nameOf(call.name)}` };
  }
  return undefined;
}

/** The tool spans with nothing inside, that were not denied. */
function plainRuns({ reading: { steps }, status }: Case) {
  const runs = [
    ...steps.all.flatMap(({ model, asks }) =>
      asks.flatMap(({ run, call }) => (run ? { run, given: call.arguments, offered: model.span.tools, model } : [])),
    ),
    ...steps.unasked.map((run) => ({ run, given: run.span.arguments, offered: [], model: undefined })),
  ];
  return runs.filter(
    ({ run: { span, holds } }) => !holds.has('model') && status.ofRun(span) !== 'denied' && !isHandoff(span.tool),
  );
}

function isTask(given: unknown): boolean {
  return leavesOf(given).some((text) => text.trim().split(/\s+/).length >= LEAST_WORDS_OF_A_TASK);
}

function isPermitted({ tool }: ToolSpan, { permittedTools }: SpanProfile): boolean {
  return permittedTools.some((permitted) => isCallOf(tool, permitted));
}

/** The tools with nothing inside that were handed a sentence, and may do more than read. */
export function briefedTools(known: Case): string[] {
  const { profile } = known;
  const briefed = plainRuns(known).filter(
    ({ run, given }) => isTask(given) && !isPermitted(run.span, profile) && !onlyReads(run, profile),
  );
  return [...new Set(briefed.map(({ run }) => run.span.tool))];
}

/** A sub-agent whose spans are all lost leaves a tool span that looks like any other. */
function hiddenAgent(known: Case): ReturnType<Rule> {
  const { profile } = known;
  const { timeline } = known.reading;
  for (const { run, given, offered, model } of plainRuns(known)) {
    const { span, holds } = run;
    const isMapped = profile.leadsToAgent(span.tool) && !isTakenOver(run, model, known.reading);
    if (profile.agentTools.has(span.tool) || isMapped) return { why: agentWithoutSpans(span.tool) };
    if (isPermitted(span, profile)) continue;
    const isSlow = timeline.quickestModel > 0 && durationOf(span) >= NOISE + SLOW_AS_AGENT * timeline.quickestModel;
    const isWorkUnseen = !profile.quickTools.has(span.tool) && !holds.has('retrieval');
    // Beside a model that takes no time, an agent is as quick as any tool.
    const isTimed = model !== undefined && durationOf(model.span) >= NOISE && follows(run, model);
    const hasRoom = (isSlow && isWorkUnseen) || (!isTimed && !onlyReads(run, profile));
    const description = offered.find(({ name }) => name === span.tool)?.description;
    if (span.deferred || isNamedAsAgent(span, description) || (hasRoom && isTask(given)))
      return { why: mayBeAgent(span.tool) };
  }
  return undefined;
}

/** Another agent went on after the call, as it does after a hand-off. */
function isTakenOver(run: Node, asking: NodeOf<'model'> | undefined, reading: Reading): boolean {
  const next = reading
    .modelsOf(run.turn)
    .find((node) => scopeOf(node) === scopeOf(run) && node.span.start > run.span.start);
  return next !== undefined && asking !== undefined && agentOf(next) !== agentOf(asking);
}

function onlyReads({ span, holds }: NodeOf<'tool'>, { criteria }: SpanProfile): boolean {
  if (holds.has('retrieval') || criteria.map?.readers.some((reader) => isCallOf(span.tool, reader))) return true;
  return wordsOfName(span.tool).some((word) => READS.has(word));
}

function isNamedAsAgent({ tool, description }: ToolSpan, offered = ''): boolean {
  return soundsLikeAgent(tool) || DESCRIBES_AGENT.test(`${description} ${offered}`);
}

function endsAgent(node: Node | undefined): boolean {
  return node?.span.kind === 'model' && callsIn(node.span.output).length === 0;
}

/** One of several agents in a row may be lost whole. It leaves a pause, and mostly another sign. */
function unexplainedPause({ reading, profile }: Case): ReturnType<Rule> {
  const { tree, timeline } = reading;
  const room = Math.max(NOISE, timeline.quickestModel);
  const agents = reading.agents();
  const lacksAgent = [...(profile.usualAgents ?? [])].some((agent) => !agents.has(agent));
  const frames = tree.nodes.filter(
    ({ span, parent, holds }) => holds.has('model') && (!parent || span.kind === 'tool'),
  );
  const hasRoom = frames.some((frame) => {
    const pauses = timeline.pausesIn(frame);
    const { length = 0, after } = pauses.at(-1) ?? {};
    const isStopped = reading.wasBlocked(frame.turn) || frame.holds.has('guardrail');
    const isAnswered = (): boolean =>
      after !== undefined &&
      (reading.wasHandedOn(after) || (!frame.parent && reading.answerOf(after.turn) !== undefined));
    if (length >= room && !isStopped && !isAnswered()) return true;
    // The agent that is missing may have a quicker model than those that are there.
    const leastRoom = Math.max(NOISE, profile.quickestModel);
    if (lacksAgent && !frame.parent && pauses.some((pause) => pause.length >= leastRoom)) return true;
    // A busy application also pauses before its first step, within an agent's loop, and while it sends the reply.
    const between = pauses.slice(1, -1).filter((pause) => endsAgent(pause.after));
    return between.some((pause) => pause.length >= Math.max(LONG_PAUSE, 2 * room, 2 * profile.usualPause));
  });
  return hasRoom && { why: 'it has a pause in which an agent could have worked, and no span of one' };
}

/** Without the history in a later input, only the time is left of a call whose two spans were lost. */
function unseenStep({ reading, profile }: Case): ReturnType<Rule> {
  if (profile.history === 'shown') return undefined;
  // An input without even a system prompt is likely to be the last message alone.
  const lacksHistory = (model: NodeOf<'model'>): boolean => profile.history === 'lacking' || agentOf(model) === '';
  return reading.pauseBeforeFreshStart(lacksHistory) >= roomForStep(profile) && { why: UNSEEN_STEP };
}
