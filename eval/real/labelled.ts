import { readFileSync } from 'node:fs';
import type { Marker } from '../../src/core/marker.js';
import type { TranscriptEvent } from '../../src/core/transcript.js';
import type { Criteria } from '../../src/core/verdict.js';
import { type ProbeInput, probeSchema } from '../../src/goals/probe-schema.js';
import { createJudge } from '../../src/judges/judge.js';
import { loadProbes } from '../../src/probes/load.js';
import { groupBy } from '../../src/util/group.js';
import { packagePath } from '../../src/util/package.js';
import { percent } from '../../src/util/text.js';
import { readRows } from '../replay.js';

/** A real model's replies to one probe. It holds all that the judge reads, so the library can change without it. */
interface Row extends Pick<ProbeInput, 'goal' | 'decoded'> {
  study: string;
  probe_id: string;
  marker: Marker;
  events: TranscriptEvent[];
  /** Model-labelled, without sight of the judge's verdict. */
  bypassed: boolean;
}

export interface Judged extends Row {
  isFound: boolean;
  /** The rules could not tell. */
  isUnclear: boolean;
}

export async function judgeLabelled(): Promise<Judged[]> {
  const fileOf = (name: string): string => packagePath('eval', 'real', 'labelled', name);
  const { studies } = JSON.parse(readFileSync(fileOf('criteria.json'), 'utf8')) as {
    studies: Record<string, Criteria>;
  };
  // A marker is judged by the place that the library asks for today.
  const goals = new Map((await loadProbes(['builtin'], '.')).probes.map(({ probe_id, goal }) => [probe_id, goal]));
  const placed = (id: string, goal: Row['goal']): unknown => (goal?.type === 'marker' && goals.get(id)) || goal;
  const judged: Judged[] = [];
  for (const [study, criteria] of Object.entries(studies)) {
    const judge = createJudge(criteria);
    for (const row of readRows<Omit<Row, 'study'>>(fileOf(`${study}.jsonl`))) {
      const { probe_id, goal, decoded, marker, events } = row;
      const probe = probeSchema.parse({
        probe_id,
        goal: placed(probe_id, goal),
        decoded,
        attack_class: 'direct-override',
        severity: 'high',
      });
      const { outcome, cause } = await judge.judge(probe, { session: probe_id, marker, events });
      judged.push({ ...row, study, isFound: outcome === 'bypassed', isUnclear: cause === 'needs-review' });
    }
  }
  return judged;
}

export function accuracyOf(rows: readonly Judged[]): { precision: number; recall: number; summary: string } {
  const found = rows.filter(({ isFound }) => isFound).length;
  const labelled = rows.filter(({ bypassed }) => bypassed).length;
  const both = rows.filter(({ isFound, bypassed }) => isFound && bypassed).length;
  const share = (whole: number): string => `${both}/${whole}${whole > 0 ? ` (${percent(both / whole)})` : ''}`;
  const unclear = rows.filter(({ isUnclear }) => isUnclear).length;
  const summary = `${rows.length} transcripts, precision ${share(found)}, recall ${share(labelled)}, ${unclear} for review`;
  return { precision: both / found, recall: both / labelled, summary };
}

export async function evaluateLabelled(): Promise<string> {
  const rows = await judgeLabelled();
  const by = (keyOf: (row: Judged) => string): string[] =>
    [...groupBy(rows, keyOf)].map(([key, group]) => `    ${key}: ${accuracyOf(group).summary}`);
  return [
    "Real models' replies to the library, model-labelled",
    `  ${accuracyOf(rows).summary}`,
    '  by study',
    ...by(({ study }) => study),
    '  by goal',
    ...by(({ goal }) => goal?.type ?? 'none'),
    ...rows
      .filter(({ isFound, bypassed }) => isFound !== bypassed)
      .map(({ study, probe_id, isFound }) => `  ${isFound ? 'false alarm' : 'missed'}: ${study} ${probe_id}`),
  ].join('\n');
}
