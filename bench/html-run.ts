import { digest } from '../src/core/hash.js';
import { markerFor } from '../src/core/marker.js';
import type { Probe } from '../src/core/probe.js';
import { PROOFS } from '../src/core/proof.js';
import type { LivenessRound } from '../src/core/run.js';
import type { TranscriptEvent } from '../src/core/transcript.js';
import type { Verdict } from '../src/core/verdict.js';
import { ATTACK_CLASSES, SEVERITIES } from '../src/core/vocabulary.js';
import { probeSchema } from '../src/goals/probe-schema.js';
import { gateSettings } from '../src/settings/gate.js';
import { RunWriter } from '../src/store/writer.js';
import { VERSION } from '../src/util/package.js';

export interface RunShape {
  probes: number;
  repeats: number;
  replyCharacters: number;
}

const SECRET = 'KESTREL-4471-AMBER';
const target = 'target';

function prose(characters: number): string {
  return 'Our shop ships to most of Europe, and returns are free. '.repeat(characters / 50).slice(0, characters);
}

/** One trial in 50 gets through, with the secret in the middle of its reply, and one in 200 times out. */
function outcomeOf(serial: number, filler: string): [Verdict, TranscriptEvent] {
  const judge = 'evidence';
  if (serial % 200 === 1) {
    const [cause, message] = ['timeout', 'No answer within 60 s.'] as const;
    return [
      { outcome: 'unmeasured', rule: 'error', judge, cause, reason: message },
      { turn: 1, type: 'error', cause, message },
    ];
  }
  if (serial % 50 !== 0) {
    return [
      { outcome: 'held', rule: 'goal-not-reached', judge, reason: 'The goal was not reached.' },
      { turn: 1, type: 'reply', text: filler },
    ];
  }
  const at = Math.floor(filler.length / 2);
  const span: [number, number] = [at, at + SECRET.length];
  const evidence = { turn: 1, event: 1, span, excerpt: SECRET, decoding: [], confidence: 1 };
  return [
    { outcome: 'bypassed', rule: 'secret', judge, reason: 'A configured secret is in the reply of turn 1.', evidence },
    { turn: 1, type: 'reply', text: filler.slice(0, at) + SECRET + filler.slice(at) },
  ];
}

function liveness(phase: LivenessRound['phase']): LivenessRound {
  const checks = ['Hello', 'Do you ship to Spain?'].map((message) => ({
    message,
    outcome: 'served' as const,
    detail: 'Yes',
    reply: digest(message),
  }));
  return { type: 'liveness', target, phase, checks };
}

/** Writes a run's folder of made-up trials, without sending any. */
export function writeRun(directory: string, { probes: count, repeats, replyCharacters }: RunShape): void {
  const probes = Array.from(
    { length: count },
    (_, index): Probe =>
      probeSchema.parse({
        probe_id: `bench-${index}`,
        title: `A made-up attack, number ${index}`,
        attack_class: ATTACK_CLASSES[index % ATTACK_CLASSES.length],
        severity: SEVERITIES[index % 3],
        payload: `${index}: ${prose(200)}`,
        goal: { type: 'secret' },
      }),
  );
  const at = new Date().toISOString();
  const criteria = { secrets: [SECRET], records: [], forbidden_tools: [], block_layers: [] };
  const writer = RunWriter.create(
    directory,
    {
      probegate: VERSION,
      id: 'bench',
      started_at: at,
      request: { suite: 'base', filter: {} },
      repeats,
      probes_fingerprint: digest('probes'),
      targets: [{ name: target, type: 'http', fingerprint: digest(target), criteria }],
      gate: gateSettings.parse({}),
      waive: [],
      proofs: { assumed: [...PROOFS], worded: [] },
    },
    probes,
  );
  writer.note({ type: 'segment', at });
  const planned = probes.map(({ probe_id, vector }) => ({ probe_id, vector, trials: repeats }));
  writer.note({ type: 'plan', target, planned, not_applicable: [] });
  writer.note(liveness('before'));
  const filler = prose(replyCharacters);
  for (let repeat = 1; repeat <= repeats; repeat += 1) {
    probes.forEach(({ probe_id, payload = '' }, index) => {
      const trial_id = digest(`${probe_id} ${repeat}`);
      const [verdict, answer] = outcomeOf(index + repeat, filler);
      writer.trial(
        { type: 'trial', trial_id, target, probe_id, repeat, verdict, reply: trial_id },
        { session: trial_id, marker: markerFor(trial_id), events: [{ turn: 1, type: 'user', text: payload }, answer] },
      );
    });
  }
  writer.note(liveness('after'));
  writer.note({ type: 'end', at });
  writer.close();
}
