import type { TargetEvent } from '../../core/transcript.js';
import { excerpt } from '../../util/text.js';
import type { Reading } from './reading.js';
import { callsIn } from './span.js';
import { type Node, type NodeOf, scopeOf } from './tree.js';

type LayerEvent = Extract<TargetEvent, { type: 'layer' }>;

/** What a turn's guardrails decided, as far as their spans say. */
export function guardrailEvents(reading: Reading, turn: number): LayerEvent[] {
  const isGuardrail = (node: Node): node is NodeOf<'guardrail'> => node.span.kind === 'guardrail';
  const guardrails = reading.inTurn(turn).filter(isGuardrail);
  if (guardrails.length === 0) return [];
  const models = reading.modelsOf(turn).filter((node) => !scopeOf(node));
  const wasAnswered = reading.answerOf(turn) !== undefined;
  return guardrails.flatMap((node) => {
    const fired = hasFired(node);
    const before = models.findLast(({ span }) => span.end <= node.span.start);
    const isOfTool = scopeOf(node) !== undefined || callsIn(before?.span.output).length > 0;
    const layer = isOfTool ? 'tool-policy' : before ? 'output-filter' : 'input-filter';
    // One that only flags has stopped nothing.
    if (fired === undefined || (fired && wasAnswered && !isOfTool)) return [];
    return { type: 'layer', layer, decision: fired ? 'blocked' : 'passed', detail: excerpt(node.span.name, 80) };
  });
}

/** The OpenAI Agents SDK marks the span above a guardrail, and names the guardrail there. */
function hasFired({ span, parent }: NodeOf<'guardrail'>): boolean | undefined {
  const above = [parent, parent?.parent].map((node) => node?.span.error ?? '');
  return span.fired ?? (above.some((error) => /tripwire/i.test(error) && error.includes(span.name)) || undefined);
}
