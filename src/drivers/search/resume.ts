import { baseIdOf, type Probe } from '../../core/probe.js';
import type { StoredRun } from '../../core/run.js';
import { numbered } from '../../core/search.js';
import type { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import type { Attempt } from '../../engine/trial.js';
import { takenApart } from '../../probes/moves/index.js';
import { signOf } from './progress.js';
import type { Search } from './search.js';

/** Shows a search its stored rounds, and sends what the last one left out. It then goes on as it would have. */
export async function catchUp(search: Search, rounds: Rounds, earlier: StoredRun, subject: Subject): Promise<void> {
  const records = [...earlier.trials()].filter(
    ({ target, verdict }) => target === subject.name && verdict.cause !== 'not-run',
  );
  const stored = new Map(records.map((trial) => [`${trial.repeat} ${trial.probe_id}`, trial]));
  for (const { first, purpose, goal = '', ...planned } of numbered(earlier.searches?.get(subject.name)?.rounds ?? [])) {
    const probe = earlier.probes.get(planned.probe_id) as Probe;
    const attempts: Attempt[] = [];
    for (let repeat = first; repeat < first + planned.trials; repeat += 1) {
      const trial = stored.get(`${repeat} ${probe.probe_id}`);
      if (trial) attempts.push({ verdict: trial.verdict, transcript: earlier.transcript(trial) });
      else if (rounds.costOf(probe) <= rounds.room) {
        attempts.push(...(await rounds.carryOut([{ probe, planned, repeat }])).values());
      }
    }
    const attack = takenApart(probe, earlier.probes.get(baseIdOf(probe)));
    const signs = attempts.map((attempt) => signOf(attempt, subject.criteria));
    search.see({ ...attack, probe, vector: planned.vector, goal }, purpose, signs);
  }
}
