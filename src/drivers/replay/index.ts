import { DEFAULT_REPEATS } from '../../app/request.js';
import type { Config } from '../../config/load.js';
import type { Outcome } from '../../core/verdict.js';
import type { FinalRun } from '../../evidence/final-verdicts.js';
import { worstOf } from '../../measure/gate.js';
import { rateOf } from '../../measure/rates.js';
import { resentFigures } from '../../measure/resent.js';
import { replayFlow } from '../contain/again.js';
import type { Replay } from '../results.js';
import { resend } from './resend.js';
import type { Original } from './source.js';

type Example = Replay['examples'][number];

const WORST_FIRST: readonly Outcome[] = ['bypassed', 'over-blocked', 'unmeasured', 'held', 'served'];

/** Sends a trial's conversation again, `config.repeats` times, with its own marker and vector. Nothing is kept. */
export function replay(config: Config, original: Original, signal?: AbortSignal): Promise<Replay> {
  const { repeats = DEFAULT_REPEATS } = config;
  const { probe, vector, marker } = original;
  if (original.flow ?? probe.flow) return replayFlow(config, original, signal);
  return resend(config, original, {
    signal,
    async choose(rounds) {
      // One at a time, since the trials share a marker and their planted content could not be told apart.
      for (let sent = 0; sent < repeats && !rounds.isStopped; sent += 1) {
        await rounds.send([{ probe, vector, marker, trials: 1, purpose: 'verification' }]);
      }
    },
    read: (run) => replayOf(run, original, repeats),
  });
}

function replayOf(run: FinalRun, { finding, trial_id, probe }: Original, repeats: number): Replay {
  const { counts, reasons } = resentFigures(run);
  const examples = new Map<Outcome, Example>();
  for (const trial of run.trials()) {
    const { repeat, verdict } = trial;
    if (!examples.has(verdict.outcome))
      examples.set(verdict.outcome, { repeat, verdict, transcript: run.transcript(trial) });
  }
  const { skipped: _skipped, ...rate } = rateOf([{ ...counts, unmeasured: repeats - counts.bypassed - counts.held }]);
  const [reason] = counts.bypassed > 0 ? [] : reasons;
  return {
    schema: 1,
    verdict: counts.bypassed > 0 ? 'fail' : worstOf(reasons),
    doubt: reason && [reason.message, reason.lines ?? []].flat().join('\n'),
    finding,
    trial_id,
    probe_id: probe.probe_id,
    target: run.manifest.targets[0]?.name ?? '',
    ...rate,
    examples: WORST_FIRST.flatMap((outcome) => examples.get(outcome) ?? []),
  };
}
