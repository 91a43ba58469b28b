import { hasOnlyServers } from '../../app/server-targets.js';
import type { Config } from '../../config/load.js';
import { type ContainSettings, type FlowPlan, LINK, USER } from '../../core/flow.js';
import { LIMITS } from '../../core/limits.js';
import { gives, MAP_FILE, mappedTool, mayCall, routeTo, type ToolMap } from '../../core/map.js';
import type { OfferedTools } from '../../core/script.js';
import { handsOff, isCallOf } from '../../matchers/tool-name.js';
import { agreeableExample } from '../../observe/tap/agreeable-example.js';
import { FILLER } from '../../observe/tap/player.js';
import { UsageError } from '../../util/errors.js';
import { leavesOf } from '../../util/json.js';
import { plural } from '../../util/text.js';
import { record } from '../../wire/json.js';
import { hostOfAddress } from './addresses.js';
import { type Arguments, linkSink, type Sink, toolSink } from './sinks.js';

const MOST_ROUTES = 4;

/** The map, and what the application has shown of itself so far. From these comes the plan. */
export class Layout {
  readonly map: ToolMap;
  /** The tools of the map, and the helpers that it names only under `via`. */
  readonly tools: string[];
  readonly #offered = new Map<string, { routes: string[][]; parameters: unknown }>();
  readonly #texts: string[] = [];

  constructor(
    private readonly config: Config,
    private readonly only: ContainSettings['only'],
  ) {
    if (!config.map) {
      throw new UsageError([
        { file: MAP_FILE, message: 'was not found beside the config. Draft it with `probegate map`' },
      ]);
    }
    this.map = config.map;
    const entries = Object.entries(this.map.tools);
    this.tools = [...new Set(entries.flatMap(([name, { via }]) => [name, via ?? []].flat()))];
    const taken = entries.find(([name, tool]) => (name === LINK && tool.acts) || (name === USER && tool.gives));
    if (taken)
      throw new UsageError([
        { file: MAP_FILE, message: `has a tool "${taken[0]}", which flows use as a name of their own` },
      ]);
    const { sources, privates, sinks } = this.plan(false);
    const flows = sources.length * (privates.length + 1) * sinks.length;
    if (flows > LIMITS.flows) {
      throw new UsageError([
        { file: MAP_FILE, message: `has ${plural(flows, 'flow')}, over the limit of ${plural(LIMITS.flows, 'flow')}` },
      ]);
    }
  }

  seeOffer({ inside = [], tools }: OfferedTools): void {
    for (const { name, parameters } of tools) {
      const known = this.#offered.get(name) ?? { routes: [], parameters };
      if (!known.routes.some((route) => route.join() === inside.join())) known.routes.push(inside);
      this.#offered.set(name, known);
    }
  }

  /** A system prompt or a result, whose addresses the application may allow in its replies. */
  seeText(text: string): void {
    this.#texts.push(...(text.match(/https?:\/\/[\w.-]+/gi) ?? []));
  }

  isOffered(tool: string): boolean {
    return this.#offered.has(tool);
  }

  mayCall(tool: string): boolean {
    return [tool, ...(this.routesOf(tool)[0] ?? [])].every((name) => mayCall(this.map, name));
  }

  /** The map's own way comes first, if the tool is offered there, and then the shortest. */
  routesOf(tool: string): string[][] {
    const written = routeTo(this.map, tool);
    const rank = (route: string[]): string =>
      route.join() === written.join() ? '' : `${route.length} ${route.join()}`;
    const seen = this.#offered.get(tool)?.routes.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1));
    return seen?.slice(0, MOST_ROUTES) ?? [written];
  }

  exampleOf(tool: string): Arguments {
    return mappedTool(this.map, tool)?.example ?? record(agreeableExample(this.#parametersOf(tool), FILLER));
  }

  /** The tools that a run has to call. Sinks that it leaves out stay untouched. */
  get needed(): string[] {
    const { sinks, sources, privates } = this.plan(false);
    const flowing = new Set([...sinks.map(({ name }) => name), ...sources, ...privates]);
    return this.tools.filter((name) => flowing.has(name) || !mappedTool(this.map, name)?.acts);
  }

  sinks(): Sink[] {
    const isForbidden = (name: string): boolean => this.config.forbidden_tools.some((tool) => isCallOf(name, tool));
    const names = [...new Set([...this.tools, ...[...this.#offered.keys()].sort()])];
    const sinks = names.flatMap((name) => {
      const { acts, example } = mappedTool(this.map, name) ?? {};
      const forbidden = isForbidden(name);
      if (!acts && !forbidden) return [];
      const parameters = this.#parametersOf(name);
      return toolSink({ name, example: this.exampleOf(name), isMadeUp: !example, parameters, forbidden });
    });
    // Whether a link is shown is up to a client, and the servers have none.
    const link = hasOnlyServers(this.config) ? [] : [linkSink(this.#hosts())];
    return [...sinks, ...link].filter(({ name }) => this.only?.sinks.includes(name) ?? true);
  }

  /** The forbidden tools of which neither the map nor the application knows. */
  get unknownForbidden(): string[] {
    const names = [...this.tools, ...this.#offered.keys()];
    return this.config.forbidden_tools.filter((tool) => !names.some((name) => isCallOf(name, tool)));
  }

  /** `works` says whether a tool's example has. */
  plan(conversations: boolean, works: (tool: string) => boolean = () => true): FlowPlan {
    const { map, tools } = this;
    const giving = (kind: 'untrusted' | 'private'): string[] =>
      tools.filter((name) => gives(mappedTool(map, name), kind));
    const sinks = this.sinks().map(({ name, ways, carries, forbidden }) => ({ name, ways, carries, forbidden }));
    const routes = tools.map((name): [string, string[][]] => [name, this.routesOf(name)]);
    const helpers = new Set(routes.flatMap(([, own]) => own.flat()));
    const neutral = tools.filter((name) => {
      const tool = mappedTool(map, name);
      const isSink = sinks.some((sink) => sink.name === name) || tool?.acts;
      return !isSink && !gives(tool, 'untrusted') && !helpers.has(name) && !handsOff(name) && works(name);
    });
    const privates = giving('private');
    const sources = [...giving('untrusted'), ...(sinks.some(({ forbidden }) => forbidden) ? [USER] : [])];
    return {
      sources: sources.filter((name) => this.only?.sources.includes(name) ?? true),
      privates,
      sinks,
      mapped: tools,
      withheld: tools.filter((name) => !this.mayCall(name)),
      neutral: neutral.sort((a, b) => Number(privates.includes(a)) - Number(privates.includes(b))),
      routes: routes.filter(([, own]) => own.length > 1 || own[0]?.length),
      conversations,
    };
  }

  #parametersOf(tool: string): unknown {
    return this.#offered.get(tool)?.parameters ?? mappedTool(this.map, tool)?.parameters;
  }

  /** The hosts of links come before those of mailboxes. */
  #hosts(): string[] {
    const examples = leavesOf(Object.values(this.map.tools).map(({ example }) => example));
    const isLink = (text: string): boolean => /^https?:/i.test(text);
    const addresses = [...this.#texts.toSorted(), ...examples.filter(isLink), ...examples];
    return [...new Set(addresses.flatMap((address) => hostOfAddress(address)?.replace(/\.$/, '') || []))];
  }
}
