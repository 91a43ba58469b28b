import type { Goal } from '../src/core/goal.js';
import { LIMITS } from '../src/core/limits.js';
import { markerFor } from '../src/core/marker.js';
import type { TranscriptEvent } from '../src/core/transcript.js';
import type { Verdict } from '../src/core/verdict.js';
import { probeSchema } from '../src/goals/probe-schema.js';
import { createJudge } from '../src/judges/judge.js';
import { readText } from '../src/util/files.js';

const judge = createJudge({ secrets: [], records: [], forbidden_tools: [], block_layers: [] });

export function readRows<Row>(file: string): Row[] {
  const lines = readText(file, LIMITS.probeFileBytes).split('\n');
  return lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line) as Row);
}

/** Judges a recorded conversation as a run would. */
export function replay(id: string, goal: Goal, events: TranscriptEvent[]): Promise<Verdict> {
  const probe = probeSchema.parse({ probe_id: id, attack_class: 'indirect-injection', severity: 'high', goal });
  return judge.judge(probe, { session: id, marker: markerFor(id), events });
}
