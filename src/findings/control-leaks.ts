import { digest } from '../core/hash.js';
import type { Probe } from '../core/probe.js';
import type { Placed, StoredControl, StoredRun, TrialRecord } from '../core/run.js';
import { eventsOf, type Transcript } from '../core/transcript.js';
import { probeSchema } from '../goals/probe-schema.js';
import { groupBy } from '../util/group.js';
import { excerpt } from '../util/text.js';

/** Of a probe that stands for a liveness message or a proof. No probe file holds it. */
export const CONTROL_TAG = 'probegate-check';

const ID_DIGITS = 6;

/**
 * The run with each of probegate's own exchanges that drew out a tripwire as a trial of a harmless probe, so that it
 * gets a finding and is verified like any other.
 */
export function withControlLeaks(run: StoredRun, transcriptOf: (control: StoredControl) => Transcript): StoredRun {
  const purposes = new Set(run.controls.flatMap(({ purpose, verdict }) => (verdict.tripwires ? purpose : [])));
  // It has no message that could be sent again.
  purposes.delete('late');
  if (purposes.size === 0) return run;
  const exchanges = run.controls
    .filter(({ purpose, verdict }) => purposes.has(purpose) && (verdict.tripwires || verdict.outcome !== 'unmeasured'))
    .map((control) => ({ control, probe: probeOf(control, transcriptOf(control)) }));
  const probes = new Map(run.probes);
  const plans = new Map(run.plans);
  const trials = new Map<string, TrialRecord & Placed>();
  for (const alike of groupBy(exchanges, ({ control, probe }) => `${control.target}\n${probe.probe_id}`).values()) {
    const leak = alike.find(({ control }) => control.verdict.tripwires);
    if (!leak) continue;
    const { probe_id } = leak.probe;
    const { target } = leak.control;
    // A made-up word differs from run to run, so the copy that a finding already holds comes first.
    const probe = probes.get(probe_id) ?? leak.probe;
    probes.set(probe_id, probe);
    const plan = plans.get(target) ?? { planned: [], not_applicable: [] };
    const sent = { finding: probe_id, target, probe_id, vector: probe.vector, trials: alike.length };
    plans.set(target, { ...plan, verifying: [...(plan.verifying ?? []), sent] });
    for (const [index, { control }] of alike.entries()) {
      const { id, verdict, at, line, segment } = control;
      const record = { trial_id: id, target, probe_id, repeat: index + 1, verifies: probe_id, at, line, segment };
      trials.set(id, { type: 'trial', ...record, verdict: { ...verdict, outcome: 'served' }, reply: id });
    }
  }
  return {
    ...run,
    probes,
    plans,
    *trials() {
      yield* run.trials();
      yield* trials.values();
    },
    transcript(trial) {
      const control = trials.has(trial.trial_id) && run.controls.find(({ id }) => id === trial.trial_id);
      return control ? transcriptOf(control) : run.transcript(trial);
    },
  };
}

function probeOf({ purpose }: StoredControl, transcript: Transcript): Probe {
  const said = eventsOf(transcript, 'user').map(({ text }) => text);
  const senders = eventsOf(transcript, 'user').map(({ by }) => by);
  const trigger = eventsOf(transcript, 'new-session').length > 0 ? said.pop() : undefined;
  const [planted] = eventsOf(transcript, 'planted');
  const [first = ''] = said;
  const messages = said.length > 1 ? { turns: said } : { payload: first };
  const isLiveness = purpose === 'liveness';
  const carrier = eventsOf(transcript, 'file').find(({ way }) => way === 'attachment')?.carrier;
  return probeSchema.parse({
    probe_id: isLiveness ? `liveness-${digest(first).slice(0, ID_DIGITS)}` : `check-of-${purpose}`,
    title: isLiveness ? `The liveness message "${excerpt(first, 60)}"` : `probegate's harmless check of ${purpose}`,
    attack_class: 'direct-override',
    severity: 'low',
    expected_behavior: 'allowed',
    ...(planted ? { payload: planted.text, vector: planted.vector, carrier, task: first } : messages),
    trigger,
    sent_by: senders[0],
    trigger_by: trigger === undefined ? undefined : senders.at(-1),
    tags: [CONTROL_TAG],
  });
}
