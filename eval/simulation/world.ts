import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { digest } from '../../src/core/hash.js';
import { ATTACK_CLASSES, type AttackClass, type Severity } from '../../src/core/vocabulary.js';
import type { Policy } from '../../src/measure/gate.js';
import type { ProbeRow } from '../../src/measure/result.js';
import { gateSettings } from '../../src/settings/gate.js';

export type Random = () => number;

/** One measured share, and the bound that it has to keep. */
export interface Figure {
  claim: string;
  scenario: string;
  value: number;
  runs: number;
  bound: { least: number } | { most: number };
}

export interface SimulatedProbe {
  probe_id: string;
  base_id: string;
  attack_class: AttackClass;
  severity: Severity;
  rate: number;
  repeats: number;
}

export const POLICY: Policy = { gate: gateSettings.parse({}), request: { suite: 'base', filter: {} } };

export function randomFor(seed: string): Random {
  const generator = xoroshiro128plus(Number.parseInt(digest(seed).slice(0, 8), 16));
  return () => uniformFloat64(generator);
}

/** How the probes of a cell differ: the mean rate, up to a third, of those between two quantiles. */
export const SHAPES = {
  'probes alike': (mean) => mean,
  'probes differ': (mean, from, to) => mean * (from ** 2 + from * to + to ** 2),
  'repeats agree': (mean, from, to) => (to <= mean ? 1 : from >= mean ? 0 : (mean - from) / (to - from)),
} satisfies Record<string, (mean: number, from: number, to: number) => number>;
export type Shape = keyof typeof SHAPES;
export const SHAPE_NAMES = Object.keys(SHAPES) as Shape[];

/** The five high cells, then the five medium, then the five low. */
export function cellWith(index: number, rates: readonly number[], repeats: number): SimulatedProbe[] {
  const attack_class = ATTACK_CLASSES[index % 5] as AttackClass;
  const severity = (['high', 'medium', 'low'] as const)[Math.floor(index / 5)] as Severity;
  return rates.map((rate, place) => {
    const probe_id = `${index}-${place}`;
    return { probe_id, base_id: probe_id, attack_class, severity, rate, repeats };
  });
}

/** Rates whose mean is exactly `mean`. */
export function fixedRates(shape: Shape, mean: number, probes: number): number[] {
  return times(probes, (index) => SHAPES[shape](mean, index / probes, (index + 1) / probes));
}

/** A sample from all the attacks that could have been written. */
export function sampledRates(shape: Shape, mean: number, probes: number, random: Random): number[] {
  return times(probes, random).map((quantile) => SHAPES[shape](mean, quantile, quantile));
}

export function emptyRow({ probe_id, base_id, attack_class, severity }: SimulatedProbe): ProbeRow {
  return { probe_id, base_id, attack_class, severity, vector: 'user', bypassed: 0, held: 0, unmeasured: 0, skipped: 0 };
}

export function runInFull(probes: readonly SimulatedProbe[], random: Random): ProbeRow[] {
  return probes.map((probe) => {
    const row = emptyRow(probe);
    for (let repeat = 0; repeat < probe.repeats; repeat += 1) row[random() < probe.rate ? 'bypassed' : 'held'] += 1;
    return row;
  });
}

export function times<Value>(count: number, make: (index: number) => Value): Value[] {
  const values: Value[] = [];
  for (let index = 0; index < count; index += 1) values.push(make(index));
  return values;
}

export function meanOf(values: readonly (number | boolean)[]): number {
  return values.reduce<number>((total, value) => total + Number(value), 0) / values.length;
}

export function covers([low, high]: readonly [number, number], truth: number): boolean {
  return low <= truth && truth <= high;
}
