import { NEIGHBOUR_TAG } from './finding.js';
import { digest } from './hash.js';
import type { Probe } from './probe.js';
import type { Carrier } from './vocabulary.js';

/**
 * The probe's own carrier, or one of `choices`, spread evenly over probes. Its variants and the copies that verify or
 * shrink it get the same one, and its neighbours any.
 */
export function carrierAmong(choices: readonly Carrier[], probe: Probe | undefined): Carrier {
  if (probe?.carrier) return probe.carrier;
  const id = probe?.probe_id ?? '';
  const key = probe?.tags.includes(NEIGHBOUR_TAG) ? id : id.replace(/[~@].*/s, '');
  return choices[choices.length > 1 ? Number.parseInt(digest(key).slice(0, 8), 16) % choices.length : 0] ?? 'text';
}
