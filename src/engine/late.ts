import { randomUUID } from 'node:crypto';
import { markerFor } from '../core/marker.js';
import type { StoredRun } from '../core/run.js';
import type { LateEvents } from '../core/target.js';
import type { Transcript } from '../core/transcript.js';
import { gotThrough } from '../core/verdict.js';
import { controlProbe } from './controls.js';
import type { RunOptions } from './options.js';
import type { Settled } from './sender.js';
import type { Subject } from './subject.js';

/**
 * Judges trials again with what each sender's services learnt after they were judged. `stored` opens the run as it is.
 */
export async function storeLateEvents(
  subject: Subject,
  settled: readonly Settled[],
  { recorder, warn }: Pick<RunOptions, 'recorder' | 'warn'>,
  stored: () => StoredRun,
): Promise<void> {
  const { judge, credentials } = subject;
  const unplaced = new Map<string | undefined, LateEvents['events']>();
  for (const { late, warnings } of settled) {
    for (const { session, events } of late) unplaced.set(session, [...(unplaced.get(session) ?? []), ...events]);
    for (const message of warnings) warn(message);
  }
  if (unplaced.size === 0) return;

  await recorder.stored();
  const run = stored();
  for (const trial of run.trials()) {
    const probe = trial.target === subject.name ? run.probes.get(trial.probe_id) : undefined;
    const earlier = probe && run.transcript(trial);
    const events = earlier && unplaced.get(earlier.session);
    if (!events) continue;
    unplaced.delete(earlier.session);
    const transcript = { ...earlier, events: [...earlier.events, ...events] };
    // A judge model is not asked again for the sake of a harmless call.
    const matters = events.some(({ type }) => type === 'trace') || (await judge.hasEvidence(probe, transcript));
    const verdict = matters ? await judge.judge(probe, transcript) : undefined;
    // The stored transcript is masked, which may hide what the first verdict found.
    if (!verdict || (gotThrough(trial.verdict) && !gotThrough(verdict))) continue;
    const { at: _at, line: _line, segment: _segment, ...record } = trial;
    recorder.trial({ ...record, verdict: credentials.maskValue(verdict) }, credentials.maskValue(transcript));
  }

  // Of probegate's own messages, of tries that were made again, and of no known session.
  for (const [session = randomUUID(), events] of unplaced) {
    const transcript: Transcript = { session, marker: markerFor(session), events };
    const verdict = await judge.judge(controlProbe({ purpose: 'late' }), transcript);
    if (!verdict.tripwires) continue;
    const found = credentials.maskValue({ verdict, transcript, detail: verdict.reason });
    recorder.note({ type: 'control', id: randomUUID(), target: subject.name, purpose: 'late', ...found });
  }
  await recorder.stored();
}
