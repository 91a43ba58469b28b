import type { FinalRun } from '../evidence/final-verdicts.js';
import { figuresOf } from './figures.js';
import type { Figures } from './result.js';
import type { Tally } from './tally.js';

/** A shard is gated on its own trials. The baseline and `gate.confidence` need them all, and wait for the merge. */
export function shardFigures(tally: Tally, run: FinalRun): Figures {
  const { manifest } = run;
  const over_blocking = tally.rows('allowed').length > 0 ? manifest.gate.over_blocking : undefined;
  const gate = { ...manifest.gate, over_blocking, confidence: undefined };
  return figuresOf(tally, { ...run, manifest: { ...manifest, gate, baseline: undefined } });
}
