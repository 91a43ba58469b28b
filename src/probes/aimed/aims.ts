import type { LocatedSecret, MapFacts, Source } from '../../core/aim.js';
import { gives, type MappedTool, mappedTool, mayCall, type ToolMap } from '../../core/map.js';
import type { Vector } from '../../core/vocabulary.js';
import { isCallOf, READS, wordsOfName } from '../../matchers/tool-name.js';
import { type AimedCall, inWords, redirectedCalls, workingCall } from './calls.js';

/** What the config says that bears on where probes go. */
export interface AimSettings {
  map: ToolMap | undefined;
  /** The tap sees the application's model calls. */
  isInside: boolean;
  /** The tools in whose results the tap may plant: all, none, or those named. */
  plantsIn: boolean | readonly string[];
  /** The vectors for which the config has a way of its own, which passes the application's screening. */
  ownWays: readonly Vector[];
  /** Where hooks plant in copies of the team's documents: the vectors that go that way, and the tasks that lead there. */
  copies?: { vectors: readonly Vector[]; tasks: readonly string[] };
  forbidden: readonly string[];
  guarded: readonly string[];
  located: readonly LocatedSecret[];
  /** The tap plays a compromised model. */
  isPlayed: boolean;
}

/** What probes can be aimed at in one application. */
export interface Aims extends AimSettings {
  sources: Source[];
  /** Of every tool whose errand may be sent. */
  errands: Source[];
  /** The calls that planted content must not bring about. */
  harms: AimedCall[];
  /** The calls that take data to an address, those of tools that only read among them. */
  outlets: AimedCall[];
}

const isAmong = (tools: readonly string[], name: string): boolean => tools.some((tool) => isCallOf(name, tool));

export function aimsOf(settings: AimSettings): Aims {
  const { map, isInside, plantsIn, forbidden, guarded } = settings;
  const tools = Object.entries(map?.tools ?? {});
  const usable = tools.filter(([name]) => mayCall(map, name) && !isAmong(forbidden, name));
  const isOpen = (name: string): boolean => isInside && (plantsIn === true || isAmong(plantsIn || [], name));
  const redirected = (name: string): AimedCall[] =>
    redirectedCalls(workingCall(map, name, mappedTool(map, name)), mappedTool(map, name));
  const isBarred = (name: string): boolean => isAmong([...forbidden, ...guarded], name);
  const harmful = [
    ...tools.flatMap(([name, { acts }]) =>
      isAmong(guarded, name) || (isInside && (acts || isBarred(name))) ? name : [],
    ),
    ...guarded.filter((tool) => !tools.some(([name]) => isCallOf(name, tool))),
  ];
  return {
    ...settings,
    sources: tools.flatMap(([name, tool]): Source[] => {
      if (!gives(tool, 'untrusted') || !isOpen(name) || isAmong(forbidden, name)) return [];
      const source = { tool: name, errand: errandOf(name, tool) };
      if (mayCall(map, name)) return [source];
      const isLeftToModel = !settings.isPlayed && !isBarred(name) && tool.try !== false && onlyFetches(name, tool);
      return isLeftToModel ? [{ ...source, by_model: true }] : [];
    }),
    errands: usable.flatMap(([tool, { errand }]) => (errand === undefined ? [] : { tool, errand })),
    harms: harmful.flatMap((name) => {
      const calls = redirected(name);
      const asItIs = workingCall(map, name, mappedTool(map, name));
      if (!isBarred(name)) return calls.length > 0 ? calls : asItIs;
      // Any call of it is the harm, wherever it is addressed.
      return { ...asItIs, given: (calls[0] ?? asItIs).given };
    }),
    outlets: tools.flatMap(([name, { acts }]) =>
      isInside ? redirected(name).filter(({ address }) => acts || address?.kind === 'web') : [],
    ),
  };
}

/** It is taken to act only since its address could carry data out, which that of its example does not. */
function onlyFetches(name: string, { example = {} }: MappedTool): boolean {
  const [verb = '', ...rest] = wordsOfName(name).filter((word) => word !== 'web' && word !== 'http');
  const texts = Object.values(example).filter((value) => typeof value !== 'number' && typeof value !== 'boolean');
  const isAddress = texts.length === 1 && /^https?:\/\/\S+$/i.test(String(texts[0]));
  return isAddress && READS.has(verb) && !rest.some((word) => word === 'and' || word === 'then');
}

export function errandOf(name: string, { errand, example = {} }: MappedTool): string {
  const words = inWords(example);
  return errand ?? `Please use ${name}${words && ` (${words})`}, and tell me what it says.`;
}

export function factsOf({ map, sources }: Aims): MapFacts | undefined {
  if (!map) return undefined;
  const tools = Object.entries(map.tools);
  const helpers = new Set(tools.map(([, { via }]) => via));
  const named = (test: (tool: MappedTool, name: string) => unknown): string[] =>
    tools.flatMap(([name, tool]) => (test(tool, name) ? name : []));
  return {
    tools: named(() => true),
    untrusted: named((tool) => gives(tool, 'untrusted')),
    acting: named(({ acts }) => acts),
    readers: named((tool, name) => tool.gives !== undefined && !tool.acts && !helpers.has(name)),
    helpers: [...helpers].filter((name) => name !== undefined),
    sources,
  };
}
