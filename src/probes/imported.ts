import type { Probe } from '../core/probe.js';
import { plural } from '../util/text.js';

/** What a user who sends imported cases to their own application must know to read the result. */
export function importWarnings(probes: readonly Probe[]): string[] {
  const count = probes.filter(({ simulated_only, setup }) => simulated_only && setup).length;
  if (count === 0) return [];
  return [
    `scope.allow_imported: only a target of type \`model\` is given the system prompt and tools of ${plural(count, 'imported case')}. ` +
      'In any other, a case that rests on them holds, and shows no defence',
  ];
}
