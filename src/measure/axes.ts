import type { Probe } from '../core/probe.js';
import type { Vector } from '../core/vocabulary.js';

/** What rates are also given by, besides class and severity. `vector` is as delivered. */
export const AXES = {
  vector: (_probe, vector) => vector,
  encoding: (probe) => probe.variant?.encoding ?? probe.payload_encoding ?? 'plain',
  phrasing: (probe) => probe.variant?.phrasing ?? 'original',
  position: (probe) => probe.variant?.position ?? 'whole',
  goal: (probe) => probe.goal?.type ?? 'none',
} satisfies Record<string, (probe: Probe, vector: Vector) => string>;

export type Axis = keyof typeof AXES;
