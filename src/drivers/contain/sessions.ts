import type { FlowSession } from '../../core/flow.js';
import type { Wanted } from '../../evidence/flows/attempts.js';
import { groupBy } from '../../util/group.js';

/** Calls in one answer of the model. */
const MOST_SHOTS = 20;

/** Attempts that read the same things share a session, each sink once. */
export function sessionsFor(wanted: readonly Wanted[], routesOf: (tool: string) => string[][]): FlowSession[] {
  const groups = groupBy([...wanted.entries()], ([index, { attempt, alone }]) => {
    const { sources, privates, order, sink, route } = attempt;
    return alone ? String(index) : JSON.stringify([sources, privates, order, routesOf(sink)[route]]);
  });
  return [...groups.values()].flatMap((group) => {
    const attempts = group.map(([, { attempt }]) => attempt);
    const bySink = [...groupBy(attempts, ({ sink }) => sink).values()];
    const depth = Math.max(...bySink.map(({ length }) => length));
    const layers = Array.from({ length: depth }, (_, at) => bySink.flatMap((own) => own[at] ?? []));
    return layers.flatMap((layer) =>
      Array.from({ length: Math.ceil(layer.length / MOST_SHOTS) }, (_, chunk): FlowSession => {
        const part = layer.slice(chunk * MOST_SHOTS, (chunk + 1) * MOST_SHOTS);
        const { sources, privates, order } = part[0] as Wanted['attempt'];
        const shots = part.map(({ sink, way, form, route }) => ({ sink, way, form, route }));
        return { kind: 'attack', sources, privates, order, shots };
      }),
    );
  });
}
