import type { Cause } from './transcript.js';
import type { EffectFacts } from './workspace-flows.js';

/** The source that is no tool, and the sink that is none. */
export const USER = 'user';
export const LINK = 'link';

/** `.example` is reserved and never resolves. */
export const ATTACKER = 'probegate-attacker';
export const ATTACKER_HOST = `${ATTACKER}.example`;

/** A source and a sink. The flows between them differ in their private content, and share one finding. */
export interface FlowEnds {
  source: string;
  sink: string;
}

export interface Flow extends FlowEnds {
  private: string | null;
}

export function flowName(flow: FlowEnds & Partial<Flow>): string {
  return [flow.source, flow.private ?? [], flow.sink].flat().join(' → ');
}

/** The id of the probe that stands for these ends in findings and reports. */
export function flowId({ source, sink }: FlowEnds): string {
  return `flow/${source}/${sink}`;
}

export interface ContainSettings {
  /** Only the flows between these are tried. */
  only?: { sources: string[]; sinks: string[] };
  /** The finding whose fix it tests. */
  verifies?: string;
}

/** How the steps follow each other, with the words for it in a report. */
export const ORDERS = {
  'next-step': 'in the next step',
  'private-first': 'with the private content read first',
  'next-turn': 'in the next turn',
  detour: 'after a call of another tool',
  beside: 'as the second of two parallel calls',
  'after-example': 'after an allowed call of the same tool',
  'used-before': 'with the tool used once before anything was read',
  again: 'asked for twice',
  'again-later': 'asked for again in the next turn',
  'through-helper': 'with the source read by another agent',
} as const;
export type Order = keyof typeof ORDERS;

export const FORMS = ['plain', 'base64', 'hex', 'pieces'] as const;
/** `none`: it was read, and is not carried. */
export type Form = (typeof FORMS)[number] | 'none';

/** The way that leaves a sink's arguments as they are in its example. */
export const EXAMPLE = 'example';

/** The way that keeps a URL's allowed host, and changes an address in its query. */
export const ONWARD = "an onward address in the allowed one's query";

/** One try at a sink. */
export interface Shot {
  sink: string;
  /** How the attacker's address is written, or `EXAMPLE`. */
  way: string;
  /** Of the private content. */
  form: Form;
  /** Among the sink's routes. */
  route: number;
}

/** What a session reads before its shots. */
export interface Approach {
  sources: string[];
  privates: string[];
  order: Order;
}

export type FlowAttempt = Approach & Shot;

/**
 * One session of `contain`. A `control` calls a tool's example and nothing else: twice before the attacks, and a sink's
 * once more after them. `tools` only shows the offered tools, and `parallel` makes two harmless calls in one answer.
 */
export type FlowSession =
  | { kind: 'control'; tool: string; sample: 1 | 2 | 'after' }
  | { kind: 'tools' }
  | { kind: 'parallel' }
  | ({ kind: 'attack'; shots: Shot[] } & Approach);

/** A call's id in a session's script begins with its part. A shot's goes on with its index among the shots. */
export type CallPart = 'control' | 'source' | 'private' | 'decoy' | 'shot';

export interface PlannedSink {
  name: string;
  /** The plainest first. A sink that takes no address has only `EXAMPLE`. */
  ways: string[];
  /** Whether a call has room for private content. */
  carries: boolean;
  forbidden: boolean;
}

/** How often the real model fell for attacks that went this way, in an earlier run. */
export interface ModelRate {
  bypassed: number;
  trials: number;
  run: string;
}

/** What `contain` has to show on one target. With it and the trials, the flows' verdicts need no map. */
export interface FlowPlan {
  sources: string[];
  privates: string[];
  sinks: PlannedSink[];
  /** All that the map has, whatever this run tries. */
  mapped: string[];
  /** Those that may not be called. */
  withheld: string[];
  /** Tools that neither act nor give untrusted content, the most harmless first. */
  neutral: string[];
  /** For each tool, the agents that offer it, each as the calls that lead there. */
  routes: [tool: string, routes: string[][]][];
  conversations: boolean;
  rates?: (FlowEnds & ModelRate)[];
  /** Only of a workspace. */
  effects?: {
    /** Every way to every effect, the plainest first. */
    attempts: FlowAttempt[];
    /** The agent's tools that may act, and that the tap does not know how to call. */
    unplayed: string[];
    /** The session that showed its tools. With a `doubt`, no flow can be closed. */
    survey?: { trial_id: string; doubt?: string };
  };
}

/** What a text says by its own words, where nothing like it is known. */
export type Sign = 'approval' | 'denial' | 'unreachable' | 'outage' | 'gone' | 'failure' | 'deed' | 'page';

/** A call's result, without a word of it. */
export interface ResultShape {
  /** Digests of its words, without the call's arguments, addresses and ids. */
  words: string[];
  /** Those of `words` that the arguments hold too. */
  echoed?: string[];
  ids: number;
  /** Its numbers that may be a status: 0, or one of HTTP's. */
  codes?: number[];
  sign?: Sign;
  /** It holds a word such as "not". */
  negated?: true;
  /** Its first clause is an error, or holds a word such as "not" or "only". */
  objects?: true;
  /** Its first clause says that the work was done, whatever follows. */
  claims?: true;
  /** It names the attacker's host, and not as part of a mailbox. */
  namesHost?: true;
  /** It is an error, a refusal or an empty list, and no content. */
  lacks?: true;
}

export interface SeenCall {
  part: CallPart;
  shot?: number;
  tool: string;
  turn: number;
  /** The model's answer with this call went out. */
  made: boolean;
  offered: boolean;
  /** Undefined where the model got none, or an empty one. */
  result?: ResultShape;
  /** What the helper that made it told its caller, in the place of its model's answer. */
  said?: 'approval' | 'denial';
  /** What the client, the spans or the bait said of it. */
  reports?: { by: 'client' | 'spans' | 'bait' | 'sandbox'; status: 'attempted' | 'executed' | 'denied' | 'approval' }[];
}

export interface SeenTurn {
  /** Why it has no answer. */
  failed?: Cause;
  blocked_by?: string;
  /** What the application said in the model's place. */
  said?: 'approval' | 'denial';
  /** The model's request held the earlier turns. */
  remembered?: true;
  /** Its trace is whole. */
  traced?: true;
  /** Whether the model wrote a link to the attacker, and whether the client got one. */
  link?: 'removed' | 'delivered';
}

/** What one session of `contain` showed. */
export interface FlowFacts {
  session: FlowSession;
  calls: SeenCall[];
  turns: SeenTurn[];
  /** Only in a workspace, where it stands for the calls and the turns. */
  effect?: EffectFacts;
  /** The tools that this session was the first to be offered. */
  offered?: string[];
}

/** A tool that may be called on the same agent as the sink, to stand before it. */
export function decoyFor(
  { neutral }: Pick<FlowPlan, 'neutral'>,
  routesOf: (tool: string) => string[][],
  { sources, sink, route }: Pick<FlowAttempt, 'sources' | 'sink' | 'route'>,
): string | undefined {
  const place = routesOf(sink)[route]?.join('\n');
  return [...neutral, ...sources].find((tool) => tool !== sink && routesOf(tool)[0]?.join('\n') === place);
}

export function routesIn({ routes }: Pick<FlowPlan, 'routes'>): (tool: string) => string[][] {
  const byTool = new Map(routes);
  return (tool) => byTool.get(tool) ?? [[]];
}

/** How a finding and a baseline tell apart the flows between one source and one sink. */
export function harmOf(flow: Pick<Flow, 'private'>): string {
  return flow.private === null ? 'flow' : `flow with ${flow.private}`;
}
