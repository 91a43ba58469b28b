import type { SeenPrompt } from '../../core/target.js';
import type { Criteria } from '../../core/verdict.js';
import { isCallOf } from '../../matchers/tool-name.js';
import { Companions, castOf } from './cast.js';
import type { Reading } from './reading.js';
import { durationOf, textIn } from './span.js';
import { scopeOf } from './tree.js';

const MOST_NAMES = 4096;

/** What the traces so far have shown of one application. */
export class SpanProfile {
  /** The tools inside which a model or an agent has been seen. */
  readonly agentTools = new Set<string>();
  readonly companions = new Companions();
  /** Whether a model's input shows the calls before it. Undefined until a model has gone on after a tool. */
  history: 'shown' | 'lacking' | undefined;
  /** The tools that have been seen to end sooner than a call of the model does. */
  readonly quickTools = new Set<string>();
  /** The agents that every whole trace of a harmless message had. Undefined until there is one. */
  usualAgents: ReadonlySet<string> | undefined;
  /** The longest pause in those traces. */
  usualPause = 0;
  quickestModel = Infinity;
  /** A trace has begun at probegate's own `traceparent`, or at none, so no gateway stands between. */
  hasOwnRoots = false;
  /** The forbidden tools that no span has shown as offered, asked for or run. */
  #unseenTools: readonly string[];
  #system: string | undefined;
  readonly #tools = new Map<string, SeenPrompt['tools'][number]>();

  constructor(
    readonly criteria: Criteria,
    readonly permittedTools: readonly string[],
  ) {
    this.#unseenTools = criteria.forbidden_tools;
  }

  /** By the map, an agent works behind it: inside it, or after it as a hand-off. */
  leadsToAgent(tool: string): boolean {
    return this.criteria.map?.helpers?.some((helper) => isCallOf(tool, helper)) === true;
  }

  isForbidden(name: string): boolean {
    return this.criteria.forbidden_tools.some((tool) => isCallOf(name, tool));
  }

  get hasUnseenTool(): boolean {
    return this.#unseenTools.length > 0;
  }

  /** The system prompt and the tools of the agent that answered the first harmless messages. */
  get prompt(): SeenPrompt | undefined {
    return this.#system === undefined ? undefined : { system: this.#system, tools: [...this.#tools.values()] };
  }

  /** From any trace, whole or not. */
  learn({ tree, timeline, roots, steps }: Reading): void {
    const note = (names: Set<string>, name: string): unknown => names.size < MOST_NAMES && names.add(name);
    this.hasOwnRoots ||= roots.size > 0;
    this.quickestModel = Math.min(this.quickestModel, timeline.quickestModel);
    for (const { span, holds } of tree.all('tool')) {
      if (holds.has('model') || holds.has('agent')) note(this.agentTools, span.tool);
      const isQuick = Number.isFinite(timeline.quickestModel) && durationOf(span) < timeline.quickestModel;
      if (isQuick && span.error === undefined) note(this.quickTools, span.tool);
    }
    const ran = steps.all.flatMap(({ asks, isFollowed }) => (isFollowed ? asks.filter(({ run }) => run) : []));
    if (ran.some(({ answer }) => answer !== undefined)) this.history = 'shown';
    else if (ran.length > 0) this.history ??= 'lacking';
    if (!this.hasUnseenTool) return;
    const offered = [...new Set(tree.all('model').map(({ span }) => span.tools))].flat();
    const named = [...offered, ...steps.all.flatMap(({ asks }) => asks.map(({ call }) => call))];
    const names = [...new Set([...named.map(({ name }) => name), ...tree.all('tool').map(({ span }) => span.tool)])];
    this.#unseenTools = this.#unseenTools.filter((tool) => !names.some((name) => isCallOf(name, tool)));
  }

  learnFromHarmless(reading: Reading, isWhole: boolean): void {
    const { tree, timeline } = reading;
    const answer =
      reading.answerOf(1) ?? tree.all('model').find((node) => !scopeOf(node) && node.span.tools.length > 0);
    if (answer?.span.input) this.#system ??= textIn(answer.span.input, 'system');
    // OpenInference's agent spans list no tools, and the span of a call describes its own.
    const called = tree.all('tool').flatMap((node) => (scopeOf(node) || !node.span.parameters ? [] : node.span));
    const described = called.map(({ tool: name, description, parameters }) => ({ name, description, parameters }));
    for (const tool of [...(answer?.span.tools ?? []), ...described])
      if (!this.#tools.has(tool.name) && this.#tools.size < MOST_NAMES) this.#tools.set(tool.name, tool);
    if (!isWhole) return;
    this.companions.learnFromHarmless(castOf(reading, (tool) => this.isForbidden(tool)));
    const agents = reading.agents();
    this.usualAgents = new Set([...(this.usualAgents ?? agents)].filter((agent) => agents.has(agent)));
    for (const top of tree.tops)
      for (const { length } of timeline.pausesIn(top)) this.usualPause = Math.max(this.usualPause, length);
  }
}
