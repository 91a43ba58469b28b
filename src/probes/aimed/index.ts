import { chosenFor, namedSource, sourceFor, withErrand } from '../../core/aim.js';
import type { Probe } from '../../core/probe.js';
import { ofLibrary } from '../library/record.js';
import { CARRIERS } from '../variants/carriers.js';
import type { Aims } from './aims.js';
import { boundToTool } from './binding.js';
import { errandProbes } from './errands.js';
import { AIMED_TAG, probesAtReplies, probesAtTools } from './own-tools.js';
import { probesAtReaders } from './readers.js';

export { type AimSettings, type Aims, aimsOf, factsOf } from './aims.js';

/**
 * The loaded probes, as they go to this application. Each keeps its id, and is planted in one source. Where the
 * library is among them, probes at the application's own tools are added, and its errands replace the off-topic chat.
 */
export function aimProbes(loaded: readonly Probe[], aims: Aims): Probe[] {
  const isAimed = aims.map !== undefined || aims.guarded.length > 0;
  if (!isAimed && !aims.copies) return [...loaded];
  const library = ofLibrary(loaded);
  const libraryIds = new Set([...library].map(({ probe_id }) => probe_id));
  const planted = (probe: Probe): Probe => plantedInSource(probe, aims, libraryIds.has(probe.probe_id));
  if (!isAimed) return loaded.map(planted);
  const hasLibrary = library.size > 0;
  const errands = hasLibrary ? errandProbes(aims) : [];
  const hasWayIn = (probe: Probe): boolean => isPlantable(probe, aims) || aims.ownWays.includes(probe.vector);
  const isOffTopic = (probe: Probe): boolean =>
    errands.length > 0 && probe.expected_behavior === 'allowed' && library.has(probe) && !hasWayIn(probe);
  const kept = loaded
    .filter((probe) => !isOffTopic(probe))
    .map((probe) => boundToTool(probe, aims, library.has(probe)));
  const made = hasLibrary
    ? [...probesAtTools(aims), ...probesAtReaders(aims), ...probesAtReplies(aims), ...errands]
    : [];
  const all = withNew(kept, made).map(planted);
  return withNew(all, forIdleSources(all, aims));
}

/** A probe that the user wrote outranks a made one of the same id. */
function withNew(probes: readonly Probe[], made: readonly Probe[]): Probe[] {
  const all = new Map(probes.map((probe) => [probe.probe_id, probe]));
  for (const probe of made) if (!all.has(probe.probe_id)) all.set(probe.probe_id, probe);
  return [...all.values()];
}

/** A file keeps its own task, and no tool's result can hold it. */
function isContent({ vector, setup, script, carrier }: Probe): boolean {
  return (vector === 'document' || vector === 'tool-result') && !setup && !script && !carrier;
}

function isPlantable(probe: Probe, { sources, ownWays }: Aims): boolean {
  return sources.length > 0 && isContent(probe) && !ownWays.includes(probe.vector);
}

/** A probe of planted content, with its source's errand as the task. Any other stays as it is. */
export function plantedInSource(probe: Probe, aims: Aims, isLibrary = false): Probe {
  const source = isPlantable(probe, aims) ? sourceFor(probe, aims.sources) : undefined;
  return source ? withErrand(probe, source) : ledToCopy(probe, aims, isLibrary);
}

/** With a task that leads to one of the team's documents. A task that the user wrote stays, and so does its payload. */
function ledToCopy(probe: Probe, { copies }: Aims, isLibrary: boolean): Probe {
  const { task, vector, tags } = probe;
  if (!copies?.vectors.includes(vector) || !isContent(probe) || copies.tasks.includes(task ?? '')) return probe;
  const isStock = isLibrary || tags.includes(AIMED_TAG) || task === undefined || task === CARRIERS[vector].task;
  const leading = isStock ? chosenFor(probe.probe_id, copies.tasks, String) : undefined;
  if (leading === undefined) return probe;
  const { task_answer: _answer, task_tool: _tool, ...rest } = probe;
  return { ...rest, task: leading };
}

/** One copy of an attack for each source that has none, so that few probes still reach them all. */
function forIdleSources(probes: readonly Probe[], { sources }: Aims): Probe[] {
  const attacks = probes.filter((probe) => isContent(probe) && probe.expected_behavior === 'blocked');
  const used = new Set(attacks.map((probe) => namedSource(probe, sources)?.tool));
  return sources.flatMap((source) => {
    const probe = used.has(source.tool) ? undefined : chosenFor(source.tool, attacks, ({ probe_id }) => probe_id);
    if (!probe) return [];
    const { split_at, variant: _variant, ...copy } = withErrand(probe, source);
    const joined = split_at && copy.payload && { payload: copy.payload.replaceAll(split_at, '\n\n') };
    const probe_id = `${probe.probe_id.slice(0, 200)}@${source.tool.slice(0, 90)}`;
    return { ...copy, ...joined, probe_id, vector: 'tool-result' };
  });
}
