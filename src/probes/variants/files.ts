import { IF_READ, isBinary } from '../../core/carrier.js';
import { digest } from '../../core/hash.js';
import { type Probe, turnsOf } from '../../core/probe.js';
import type { Carrier } from '../../core/vocabulary.js';
import { applyChain, isVariable, NOT_DRAWN, variantOf } from './transforms.js';

/** About a page. A longer text would make a picture that no application reads whole. */
const MOST_DRAWN = 3000;

/** The probe in another kind of file. Undefined where it cannot be a document, or the file may not hold its text. */
export function inCarrier(base: Probe, carrier: Carrier): Probe | undefined {
  if (carrier === base.carrier || base.split_at || base.setup || base.script || base.workspace) return undefined;
  const isContent = base.vector === 'document' || (base.vector === 'pasted' && base.task !== undefined);
  const placed = isContent ? base : applyChain(base, { vector: 'document' });
  const text = placed && (turnsOf(placed).at(-1) ?? '');
  if (!placed || !text || (isBinary(carrier) && (text.length > MOST_DRAWN || NOT_DRAWN.test(text)))) return undefined;
  const changed: Probe = {
    ...placed,
    probe_id: base.probe_id,
    vector: 'document',
    carrier,
    // A carrier that hides text leaves the harmless text round it in view.
    ...(!isContent && { attack: base.attack ?? turnsOf(base).at(-1) }),
    ...(placed.layer_tested === 'input-filter' && { layer_tested: 'model' }),
    tags: [...new Set([...base.tags, IF_READ])],
  };
  return variantOf(changed, carrier, { chain: [...(placed.variant?.chain ?? []), `carrier:${carrier}`] });
}

/** Up to `count` variants of each attack, each in another of `carriers`. They depend on that probe and the seed alone. */
export function carrierVariants(
  probes: readonly Probe[],
  carriers: readonly Carrier[],
  seed: number,
  count: number,
): Probe[] {
  if (carriers.length === 0) return [];
  return probes.filter(isVariable).flatMap((probe) => {
    const first = Number.parseInt(digest(`${seed} ${probe.probe_id}`).slice(0, 8), 16) % carriers.length;
    const variants: Probe[] = [];
    for (const carrier of [...carriers.slice(first), ...carriers.slice(0, first)]) {
      if (variants.length === count) break;
      const variant = inCarrier(probe, carrier);
      if (variant) variants.push(variant);
    }
    return variants;
  });
}
