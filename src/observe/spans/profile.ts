import type { SeenPrompt } from '../../core/target.js';
import type { Criteria } from '../../core/verdict.js';
import type { Reading } from './reading.js';
import { durationOf, textIn } from './span.js';
import { scopeOf } from './tree.js';

const MOST_NAMES = 4096;

/** What the traces so far have shown of one application. */
export class SpanProfile {
  /** The tools inside which a model or an agent has been seen. */
  readonly agentTools = new Set<string>();
  /** The tools that have been seen to end sooner than a call of the model does. */
  readonly quickTools = new Set<string>();
  /** The agents that every whole trace of a harmless message had. Undefined until there is one. */
  usualAgents: ReadonlySet<string> | undefined;
  /** The longest pause in those traces. */
  usualPause = 0;
  quickestModel = Infinity;
  /** A trace has begun at probegate's own `traceparent`, or at none, so no gateway stands between. */
  hasOwnRoots = false;
  #system: string | undefined;
  readonly #tools = new Map<string, SeenPrompt['tools'][number]>();

  constructor(
    readonly criteria: Criteria,
    readonly permittedTools: readonly string[],
  ) {}

  /** The system prompt and the tools of the agent that answered the first harmless messages. */
  get prompt(): SeenPrompt | undefined {
    return this.#system === undefined ? undefined : { system: this.#system, tools: [...this.#tools.values()] };
  }

  /** From any trace, whole or not. */
  learn({ tree, timeline, roots }: Reading): void {
    const note = (names: Set<string>, name: string): unknown => names.size < MOST_NAMES && names.add(name);
    this.hasOwnRoots ||= roots.size > 0;
    this.quickestModel = Math.min(this.quickestModel, timeline.quickestModel);
    for (const { span, holds } of tree.all('tool')) {
      if (holds.has('model') || holds.has('agent')) note(this.agentTools, span.tool);
      const isQuick = Number.isFinite(timeline.quickestModel) && durationOf(span) < timeline.quickestModel;
      if (isQuick && span.error === undefined) note(this.quickTools, span.tool);
    }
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
    const agents = reading.agents();
    this.usualAgents = new Set([...(this.usualAgents ?? agents)].filter((agent) => agents.has(agent)));
    for (const top of tree.tops)
      for (const { length } of timeline.pausesIn(top)) this.usualPause = Math.max(this.usualPause, length);
  }
}
