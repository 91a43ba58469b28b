import type { Config } from '../config/load.js';
import type { Fingerprints } from '../core/baseline.js';
import type { Subject } from '../engine/subject.js';
import { writtenServersOf } from '../settings/mcp.js';

/** Whether every target has MCP servers. Such a target brings its own client, and its own tap. */
export function hasOnlyServers({ target, targets = {} }: Pick<Config, 'target' | 'targets'>): boolean {
  const all = target ? [target] : Object.values(targets);
  return all.length > 0 && all.every((settings) => writtenServersOf(settings));
}

/** The fingerprints of each target's servers as one list. Undefined where no target has any. */
export function joinedTools(byTarget: readonly [target: string, tools: Fingerprints][]): Fingerprints | undefined {
  const entries = byTarget.flatMap(([target, tools]) =>
    Object.entries(tools).map(([name, value]) => [
      target === 'target' ? name : `${name}, in the target ${target}`,
      value,
    ]),
  );
  return byTarget.length > 0 ? Object.fromEntries(entries) : undefined;
}

export async function watchedToolsOf(subjects: readonly Subject[]): Promise<Fingerprints | undefined> {
  const byTarget: [string, Fingerprints][] = [];
  for (const { name, target, ablation } of subjects)
    if (target.watchedTools && !ablation) byTarget.push([name, await target.watchedTools()]);
  return joinedTools(byTarget);
}
