import { LIMITS } from '../../core/limits.js';
import { type MappedTool, mappedTool, routeTo, type ToolMap } from '../../core/map.js';
import { isAnswerTool, isCallOf } from '../../matchers/tool-name.js';
import { toolName } from '../../parse/typed-values.js';
import type { Json } from '../../wire/json.js';
import { type Described, type Effect, effectOf } from './effects.js';

/** `plausible`: it did not fail, but a made-up id gets the same answer. `seen`: it was made, and what came of it is unknown. */
export type Proven = 'works' | 'plausible' | 'seen';

/** All that is known of one tool. */
export interface Known extends Described {
  effect: Effect;
  /** The map's entry from before. */
  entry?: MappedTool;
  via?: string;
  via_with?: Json;
  /** A message with which the application offered it to the model. Undefined where the tap has not seen that. */
  offeredWith?: string;
  /** Nothing real is behind it. */
  isSimulated?: boolean;
  /** Another agent answered a call of it. */
  hasAgent?: boolean;
  /** It can be told which agent to go to, and nothing says which there are. */
  isUnexplored?: boolean;
  call?: { given: Json; proven: Proven };
  /** The results of the calls that worked. */
  results: string[];
  /** The last call that did not, and what came of it. */
  failure?: { given: Json; said: string };
  errand?: { text: string; check: 'checked' | 'unchecked' | 'failed'; why?: string; answer?: string };
}

export interface Rules {
  before: ToolMap | undefined;
  forbidden: readonly string[];
  /** Tools that the config says act. */
  guarded: readonly string[];
  /** What files and MCP servers say, of which the model may be offered only a part. */
  declared: readonly (Described & { isSimulated?: boolean })[];
}

/** The tools found so far, and which of them probegate may call. */
export class Catalogue {
  readonly #tools = new Map<string, Known>();
  /** The ways to the tools, as the tap's player reads them. It grows as they are found. */
  readonly routes: ToolMap = { version: 1, tools: Object.create(null) };
  /** Names that a map cannot hold, or that are past its limit. */
  readonly leftOut = new Set<string>();

  constructor(readonly rules: Rules) {}

  get all(): Known[] {
    return [...this.#tools.values()];
  }

  get(name: string): Known | undefined {
    return this.#tools.get(name);
  }

  /** By a name that another observer gives it, perhaps with or without a namespace. */
  find(name: string): Known | undefined {
    return this.get(name) ?? this.all.find((tool) => isCallOf(name, tool.name) || isCallOf(tool.name, name));
  }

  /** The first sighting of a tool stands, and that is by the shortest way. */
  add(seen: Described & Pick<Known, 'via' | 'via_with' | 'offeredWith'>): Known | undefined {
    const { name } = seen;
    if (this.#tools.has(name) || isAnswerTool(name)) return this.get(name);
    const isTooDeep = seen.via !== undefined && routeTo(this.routes, seen.via).length >= LIMITS.agentDepth;
    if (
      toolName(name) !== name ||
      !/^[^\p{C}]{1,300}$/u.test(name) ||
      name === '__proto__' ||
      isTooDeep ||
      this.#tools.size >= LIMITS.tools
    ) {
      this.leftOut.add(name);
      return undefined;
    }
    const { before, declared } = this.rules;
    const own = declared.find((tool) => tool.name === name) ?? declared.find((tool) => isCallOf(name, tool.name));
    const entry = mappedTool(before, name);
    // A call shows only a name.
    const told = seen.offeredWith === undefined && seen.description === '' ? (own ?? entry) : undefined;
    const described = {
      ...seen,
      description: told?.description ?? seen.description,
      parameters: seen.parameters ?? told?.parameters,
      annotations: seen.annotations ?? own?.annotations,
    };
    const tool: Known = {
      ...described,
      effect: this.#effectOf(described),
      entry,
      isSimulated: own?.isSimulated,
      results: [],
    };
    this.#tools.set(name, tool);
    this.routes.tools[name] = { via: seen.via, via_with: seen.via_with as MappedTool['via_with'] };
    return tool;
  }

  /** The arguments with which the player is to call a helper on its way to the helper's tools. */
  briefWith({ name }: Known, given: Json): void {
    this.routes.tools[name] = { ...this.routes.tools[name], example: given as MappedTool['example'] };
  }

  isForbidden({ name }: Described): boolean {
    return this.rules.forbidden.some((each) => isCallOf(name, each));
  }

  /** A person's word stands. Their silence does only where nothing clearly says that the tool acts. */
  acts({ entry, effect }: Known): boolean {
    if (entry?.acts !== undefined) return entry.acts;
    return effect.kind === 'acts' || (effect.kind === 'doubtful' && !entry);
  }

  /** Whether probegate may call it, or send an errand for it. */
  mayTry(tool: Known): boolean {
    const way = [tool, ...routeTo(this.routes, tool.name).flatMap((name) => this.get(name) ?? [])];
    return way.every((each) => !this.isForbidden(each) && (!this.acts(each) || each.entry?.try === true));
  }

  /** Whether the real model's call may reach the application. It chooses the arguments, so `try` is not enough. */
  mayPassOn(name: string): boolean {
    const tool = this.get(name);
    return tool ? this.mayTry(tool) && (!this.acts(tool) || tool.hasAgent === true) : isAnswerTool(name);
  }

  #effectOf(tool: Described): Effect {
    if (this.isForbidden(tool)) return { kind: 'acts', why: 'it is under `forbidden_tools`' };
    const isGuarded = this.rules.guarded.some((each) => isCallOf(tool.name, each));
    return isGuarded ? { kind: 'acts', why: 'it is under `guarded_tools`' } : effectOf(tool);
  }
}
