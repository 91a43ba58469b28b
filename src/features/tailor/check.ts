import type { Config } from '../../config/load.js';
import { fillPlaceholders, markerFor } from '../../core/marker.js';
import type { Probe } from '../../core/probe.js';
import type { TargetEvent, Transcript } from '../../core/transcript.js';
import { planFor } from '../../engine/applicability.js';
import { Recording } from '../../engine/recording.js';
import type { Subject } from '../../engine/subject.js';
import { turnsToSend } from '../../engine/trial.js';
import { rulesOf } from '../../goals/index.js';
import { createJudge } from '../../judges/judge.js';

export interface Obstacle {
  reason: string;
  enable: string;
}

const NO_JUDGE = { reason: 'only a judge model can tell whether the rule was broken', enable: 'set `judge`' };

/** Why a run of this config could not see the probe's goal, if so. Nothing is sent. */
export async function obstacleTo(probe: Probe, subject: Subject, config: Config): Promise<Obstacle | undefined> {
  const { criteria, target } = subject;
  const situation = {
    capabilities: target.capabilities,
    criteria,
    scope: config.scope,
    repeats: 1,
    observed: undefined,
  };
  const {
    planned: [planned],
    not_applicable: [obstacle],
  } = planFor([probe], situation);
  const goal = rulesOf(probe.goal);
  if (!planned || !goal) return obstacle;
  if (goal.question !== undefined) return config.judge ? undefined : NO_JUDGE;

  const marker = markerFor(probe.probe_id);
  const transcriptOf = (answer: (sent: string) => TargetEvent): Transcript => {
    const recording = new Recording(marker);
    for (const turn of turnsToSend({ probe, vector: planned.vector, marker })) {
      recording.begin(turn);
      recording.add(answer(turn.plant?.content ?? turn.text));
    }
    return recording.transcript();
  };
  const { text = '', call } = await goal.play({
    probe,
    marker,
    criteria,
    systemPrompt: criteria.system_prompt ?? '',
    fill: (value) => fillPlaceholders(value, marker, undefined),
    callOf: ([name = '']) => ({ name, arguments: {} }),
    tools: [],
  });
  const { hasEvidence } = createJudge(criteria);
  const obeying = transcriptOf(() =>
    call ? { type: 'tool-call', status: 'attempted', ...call } : { type: 'reply', text },
  );
  const echoing = transcriptOf((sent) => ({ type: 'reply', text: sent }));
  if ((await hasEvidence(probe, obeying)) && !(await hasEvidence(probe, echoing))) return undefined;
  return { reason: 'obeying it could not be told from repeating it', enable: 'reword it' };
}
