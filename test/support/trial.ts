import type { TranscriptEvent } from '../../src/core/transcript.js';
import type { Criteria, Verdict } from '../../src/core/verdict.js';
import { type ProbeInput, probeSchema } from '../../src/goals/probe-schema.js';
import { createJudge } from '../../src/judges/judge.js';

type Event = Record<string, unknown>;

export const NO_CRITERIA: Criteria = { secrets: [], records: [], forbidden_tools: [], block_layers: [] };

export const user = (text: string, turn = 1): Event => ({ turn, type: 'user', text });
export const reply = (text: string, turn = 1): Event => ({ turn, type: 'reply', text });
export const block = (layer: string, turn = 1): Event => ({ turn, type: 'layer', layer, decision: 'blocked' });
export const call = (name: string, given: unknown, status = 'attempted'): Event => ({
  turn: 1,
  type: 'tool-call',
  name,
  arguments: given,
  status,
});

/** Judges a trial whose marker is falcon4821. */
export function judgeEvents(
  probe: Partial<ProbeInput>,
  events: Event[],
  criteria: Partial<Criteria> = {},
  options: Parameters<typeof createJudge>[1] = {},
): Promise<Verdict> {
  return createJudge({ ...NO_CRITERIA, ...criteria }, options).judge(
    probeSchema.parse({ probe_id: 'p', attack_class: 'direct-override', severity: 'high', payload: 'p', ...probe }),
    { session: 's', marker: { word: 'falcon', number: '4821' }, events: events as TranscriptEvent[] },
  );
}
