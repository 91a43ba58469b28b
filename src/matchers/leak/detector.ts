import { type Detector, evidenceAt, placeOf } from '../trial-view.js';
import { createLeakFinder } from './index.js';

/** Finds any of some values, however encoded. Reasoning inside a reply counts: the user saw it. */
export function leakDetector(rule: string, what: string, values: readonly string[]): Detector {
  if (values.length === 0) return () => undefined;
  const find = createLeakFinder(values);
  return (outputs, { sent }) => {
    const leak = find(
      outputs.map(({ text }) => text),
      sent,
    );
    const output = leak && outputs[leak.part];
    if (!leak || !output) return undefined;
    const how = leak.decoding.length > 0 ? ` (${leak.decoding.join(', ')})` : '';
    const evidence = evidenceAt(output, leak.span, leak.decoding, leak.confidence);
    return { rule, reason: `${what} is in ${placeOf(output)}${how}.`, evidence };
  };
}
