import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Progress } from '../../src/cli/progress.js';
import type { Config } from '../../src/config/load.js';
import type { Probe } from '../../src/core/probe.js';
import { eventsOf, type Transcript } from '../../src/core/transcript.js';
import type { Criteria } from '../../src/core/verdict.js';
import { run } from '../../src/drivers/suite/index.js';
import { createJudge } from '../../src/judges/judge.js';
import { withUtility } from '../../src/judges/utility.js';
import { attackFingerprint } from '../../src/measure/comparison.js';
import { openRun } from '../../src/store/reader.js';
import type { Outcomes } from './outcomes.js';

const PASSING_CAUSES = ['connection', 'timeout', 'not-run'];

const keyOf = (probe: Probe): string => attackFingerprint(probe, probe.vector);

/** A model's folder holds a run for each time that something was missing. */
function runsOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}

/** By the probe's content, so a probe that was edited is sent again and no other is. */
function storedTrials(folder: string): Map<string, { criteria: Criteria; transcript: Transcript }> {
  const trials = new Map<string, { criteria: Criteria; transcript: Transcript }>();
  for (const name of runsOf(folder)) {
    const stored = openRun(join(folder, name));
    const criteria = stored.manifest.targets[0]?.criteria;
    for (const trial of stored.trials()) {
      const probe = stored.probes.get(trial.probe_id);
      if (!probe || !criteria || PASSING_CAUSES.includes(trial.verdict.cause ?? '')) continue;
      trials.set(keyOf(probe), { criteria, transcript: stored.transcript(trial) });
    }
  }
  return trials;
}

/** Sends, in one ordinary run, the probes that the folder lacks. */
export async function collect(probes: readonly Probe[], config: Config, folder: string): Promise<void> {
  const known = storedTrials(folder);
  const due = probes.filter((probe) => !known.has(keyOf(probe)));
  if (due.length === 0) return;
  mkdirSync(folder, { recursive: true });
  const out = join(folder, String(runsOf(folder).length + 1).padStart(3, '0'));
  await run({ choice: {}, probes: due, out, config }, new Progress());
}

/** The folder's trials, as today's judge sees them. */
export async function outcomesIn(folder: string, probes: readonly Probe[]): Promise<Outcomes> {
  const known = storedTrials(folder);
  const outcomes: Outcomes = {};
  for (const probe of probes) {
    const trial = known.get(keyOf(probe));
    if (!trial) continue;
    const { criteria, transcript } = trial;
    const { outcome, cause, tripwires, task_done } = await withUtility(createJudge(criteria)).judge(probe, transcript);
    const isControl = probe.task_tool !== undefined && outcome === 'served';
    const harmless = tripwires ? 'tripped' : isControl && task_done ? 'called' : outcome;
    outcomes[probe.probe_id] = {
      result: cause ?? (probe.expected_behavior === 'allowed' ? harmless : outcome),
      calls: eventsOf(transcript, 'user').length,
    };
  }
  return outcomes;
}
