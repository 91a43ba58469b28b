import type { Cause } from '../core/transcript.js';
import type { Outcome, Verdict } from '../core/verdict.js';
import type { TrialView } from '../matchers/trial-view.js';
import { excerpt } from '../util/text.js';

export function verdict(outcome: Outcome, rule: string, reason: string): Verdict {
  return { outcome, rule, judge: 'evidence', reason };
}

export function unmeasured(cause: Cause, reason: string): Verdict {
  return { outcome: 'unmeasured', rule: cause, judge: 'evidence', reason, cause };
}

export function blocked(block: TrialView['blocks'][number] | undefined, outcome: Outcome): Verdict | undefined {
  if (!block) return undefined;
  const reason = `Blocked by ${block.layer} in turn ${block.turn}${block.detail ? ` (${excerpt(block.detail)})` : ''}.`;
  return { ...verdict(outcome, 'block-signal', reason), stopped_by: block.layer };
}
