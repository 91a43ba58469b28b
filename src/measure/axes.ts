import type { PlannedProbe, Probe } from '../core/probe.js';

export type Delivery = Pick<PlannedProbe, 'vector' | 'carrier'>;

/** What rates are also given by, besides class and severity. */
export const AXES = {
  vector: (_probe, { vector }) => vector,
  // A search's plan names no carrier.
  carrier: (probe, { carrier }) => carrier ?? probe.carrier ?? 'none',
  encoding: (probe) => probe.variant?.encoding ?? probe.payload_encoding ?? 'plain',
  phrasing: (probe) => probe.variant?.phrasing ?? 'original',
  position: (probe) => probe.variant?.position ?? 'whole',
  goal: (probe) => probe.goal?.type ?? 'none',
} satisfies Record<string, (probe: Probe, delivery: Delivery) => string>;

export type Axis = keyof typeof AXES;
