import type { Output } from '../matchers/trial-view.js';
import type { GoalRules } from './definition.js';

/** Those of a trial's outputs in which a goal looks for its evidence. */
export function searchedBy(searches: GoalRules['searches'], outputs: readonly Output[]): readonly Output[] {
  if (searches === 'everything') return outputs;
  return outputs.filter(({ event }) => event.type !== 'received' || (searches === 'effects' && event.effect));
}
