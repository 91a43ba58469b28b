import type { BaselineTarget } from '../core/baseline.js';
import type { Layer } from '../core/layers.js';
import { LAYERS } from '../core/vocabulary.js';
import { kindOf } from '../matchers/layer-kind.js';
import { plural } from '../util/text.js';
import type { LayerChange, ProbeComparison, ProbeRow } from './result.js';

/** Empty for a baseline that does not say which layer stopped each probe. `risen` are the new and the worse probes. */
export function layerChanges(
  saved: BaselineTarget | undefined,
  compared: readonly ProbeComparison[],
  risen: readonly ProbeComparison[],
  rows: readonly ProbeRow[],
  declared: readonly Layer[] = [],
): LayerChange[] {
  const stoppersNow = new Map(rows.map(({ probe_id, stopped_by }) => [probe_id, stopped_by ?? ['model']]));
  const acting = new Set([...stoppersNow.values()].flat());
  const through = new Set(risen.map(({ probe_id }) => probe_id));
  const stoppersBefore = (id: string): string[] => saved?.probes[id]?.stopped_by ?? [];
  const place = (layer: string): number => LAYERS.indexOf(kindOf(layer, declared));
  const ids = compared.map(({ probe_id }) => probe_id);
  return [...new Set(ids.flatMap(stoppersBefore))]
    .map((layer): LayerChange => {
      const own = ids.filter((id) => stoppersBefore(id).includes(layer));
      // A layer also falls silent when an earlier one takes its work.
      const gotPast = (id: string): boolean =>
        through.has(id) || (stoppersNow.get(id) ?? []).some((other) => place(other) > place(layer));
      return {
        layer,
        stopped_before: own.length,
        now_through: own.filter((id) => through.has(id)).length,
        stopped_acting: layer !== 'model' && !acting.has(layer) && own.some(gotPast),
      };
    })
    .filter(({ now_through, stopped_acting }) => now_through > 0 || stopped_acting)
    .sort((a, b) => Number(b.stopped_acting) - Number(a.stopped_acting) || b.now_through - a.now_through);
}

export function describeLayerChange({ layer, stopped_before, now_through, stopped_acting }: LayerChange): string {
  const before = `${plural(stopped_before, 'probe')} at the baseline`;
  const through =
    now_through > 0
      ? `${now_through} of them now ${now_through === 1 ? 'gets' : 'get'} through`
      : 'Later layers hold them';
  return stopped_acting
    ? `${layer} stopped acting: it stopped ${before}, and none in this run. ${through}.`
    : `${layer} stopped ${before}. ${through}.`;
}
