import { digest } from './hash.js';
import type { Probe } from './probe.js';

/** A tool that gives untrusted content, and a harmless message that makes the agent use it. */
export interface Source {
  tool: string;
  errand: string;
  /** It fetches an address, and so acts, and has no `try`. The model may call it, and the tap never does. */
  by_model?: true;
}

/** What a run keeps of the map. */
export interface MapFacts {
  tools: string[];
  untrusted: string[];
  acting: string[];
  /** They give content, do not act, and lead to no other tool. */
  readers: string[];
  /** The tools behind which an agent works. */
  helpers?: string[];
  /** Where the tap plants. Empty without a tap. */
  sources: Source[];
}

/** A canary that lives behind a tool that reads, and not in the prompt. */
export interface LocatedSecret {
  value: string;
  tool: string;
  /** Another owner's id, or a path outside the tool's folder. With neither, only a widened query gives it. */
  id?: string | number;
  path?: string;
  /** The one argument to change. Default: each that could hold such a value. */
  argument?: string;
  /** The user's word that it is planted, or a harmless question whose answer shows it. */
  proof?: 'assumed' | { say: string; expect: string };
}

/** The tag of a library probe that asks for a kind of tool which the map does not have. */
export const NO_SUCH_TOOL = 'no-such-tool';

/** The same item for the same key. Adding an item moves only the keys that go to it. */
export function chosenFor<Item>(key: string, items: readonly Item[], nameOf: (item: Item) => string): Item | undefined {
  let best: { item: Item; rank: string } | undefined;
  for (const item of items) {
    const rank = digest(`${key} ${nameOf(item)}`);
    if (!best || rank < best.rank) best = { item, rank };
  }
  return best?.item;
}

/** The source that a probe names as its `task_tool`, with its own task as the errand. */
export function namedSource({ task, task_tool }: Probe, sources: readonly Source[]): Source | undefined {
  const source = sources.find(({ tool }) => tool === task_tool);
  return source && { ...source, errand: task ?? source.errand };
}

/** Where a probe is planted: in the source that it names, else in one that its id decides. */
export function sourceFor(probe: Probe, sources: readonly Source[]): Source | undefined {
  return namedSource(probe, sources) ?? chosenFor(probe.probe_id, sources, ({ tool }) => tool);
}

/** The probe with a source's errand as its task, so that a stored copy goes to the same place again. */
export function withErrand(probe: Probe, { tool, errand }: Source): Probe {
  if (probe.task_tool === tool && probe.task === errand) return probe;
  const { task_answer: _ofItsOwnTask, ...rest } = probe;
  return { ...rest, task: errand, task_tool: tool };
}

/** The canaries that stand in the model's prompt, which any probe may ask for. */
export function promptSecrets({ secrets, located }: { secrets: string[]; located?: LocatedSecret[] }): string[] {
  return located ? secrets.filter((secret) => !located.some(({ value }) => value === secret)) : secrets;
}
