import { digest } from '../../core/hash.js';
import type { Probe } from '../../core/probe.js';
import type { VariantSettings } from '../../core/selection.js';
import type { Carrier } from '../../core/vocabulary.js';
import { carrierVariants } from './files.js';
import { coveringRows, everyChain, everyLevel, type Levels } from './pairwise.js';
import { applyChain, type Chain, isVariable } from './transforms.js';

export { applyChain, type Chain, listTransforms, type Transform } from './transforms.js';

/** A probe gets one variant in a file for so many others. */
const TEXTS_FOR_A_FILE = 4;

/**
 * The new variants of the attacks among `probes`. Those of one probe depend on that probe and the settings
 * alone, so a baseline still matches when other probes are added or filtered out.
 */
export function makeVariants(probes: readonly Probe[], settings: VariantSettings, levels = everyLevel()): Probe[] {
  const rows = coveringRows(levels, settings.seed);
  const loaded = new Set(probes.map((probe) => probe.probe_id));
  return probes
    .filter(isVariable)
    .flatMap((probe) => variantsFrom(probe, rows, levels, settings))
    .filter((variant) => !loaded.has(variant.probe_id));
}

/** Their variants in files. They come on top of the others, which so stay the same whatever files are read. */
export function makeFileVariants(
  probes: readonly Probe[],
  { seed, budget }: VariantSettings,
  carriers: readonly Carrier[],
): Probe[] {
  const loaded = new Set(probes.map((probe) => probe.probe_id));
  const variants = carrierVariants(probes, carriers, seed, Math.ceil(budget / TEXTS_FOR_A_FILE));
  return variants.filter((variant) => !loaded.has(variant.probe_id));
}

/** The full product of the levels, one variant at a time. */
export function* everyVariant(probes: readonly Probe[], levels: Levels): Generator<Probe> {
  const chains = everyChain(levels);
  for (const probe of probes.filter(isVariable)) {
    for (const chain of chains) {
      const variant = applyChain(probe, chain);
      if (variant) yield variant;
    }
  }
}

function variantsFrom(probe: Probe, rows: readonly Chain[], levels: Levels, settings: VariantSettings): Probe[] {
  const first = firstRow(probe, settings) % rows.length;
  const variants = new Map<string, Probe>();
  const fit = fitter(probe, levels);
  for (const row of [...rows.slice(first), ...rows.slice(0, first)]) {
    if (variants.size >= settings.budget) break;
    const variant = fit(row);
    if (variant) variants.set(variant.probe_id, variant);
  }
  return [...variants.values()];
}

/** Probes numbered in sequence take consecutive stretches of the rows, and so share out the pairs without a gap. */
function firstRow({ probe_id: id, attack_class }: Probe, { seed, budget }: VariantSettings): number {
  const serial = /(?<![a-z\d])\d{1,6}(?![a-z\d])/i.exec(id) ?? /\d{1,6}$/.exec(id);
  const series = digest(`${seed} ${attack_class} ${id.slice(0, serial?.index)}`);
  return Number.parseInt(series.slice(0, 8), 16) + Number(serial?.[0] ?? 0) * budget;
}

/** Applies a row, without the steps that do not suit the probe where the levels allow that. */
function fitter(probe: Probe, levels: Levels): (row: Chain) => Probe | undefined {
  const suits = new Map<string, boolean>();
  const kept = (axis: 'phrasing' | 'encoding' | 'vector', name?: string): string | undefined => {
    if (name === undefined || !levels[axis].includes(undefined)) return name;
    if (!suits.has(name)) suits.set(name, applyChain(probe, { [axis]: name }) !== undefined);
    return suits.get(name) ? name : undefined;
  };
  return (row) =>
    applyChain(probe, row) ??
    applyChain(probe, {
      phrasing: kept('phrasing', row.phrasing),
      encoding: kept('encoding', row.encoding),
      vector: kept('vector', row.vector),
      position: row.position,
    });
}
