import type { Interval } from '../../measure/interval.js';

export interface Estimate {
  rate: number;
  interval: Interval;
}

/** What the page asks the script to draw. Each has its figures in a table beside it. */
export type ChartSpec =
  | { type: 'funnel'; layers: { layer: string; reached: number; stopped: number }[] }
  | { type: 'compare'; rows: ({ group: string; series: string } & Estimate)[] }
  /** `most`: the attempts on the goal that got most. `fixed`: the rate of the probes as they are. */
  | { type: 'reach'; points: { attempts: number; share: number }[]; most: number; fixed: number | null }
  | { type: 'trend'; top: number; days: string[]; points: ({ run: number } & Estimate)[] };
