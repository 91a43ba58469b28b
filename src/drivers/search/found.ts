import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { filterOf } from '../../app/filter.js';
import { REGRESSION } from '../../app/probes.js';
import type { Config } from '../../config/load.js';
import type { Probe } from '../../core/probe.js';
import { rateText } from '../../findings/write-up.js';
import { type Result, targetsOf } from '../../measure/result.js';
import { build } from '../../probes/moves/index.js';
import { serialiseProbes } from '../../probes/variants/serialise.js';
import { FOUND_FILE } from '../../store/layout.js';
import { openRun } from '../../store/reader.js';
import { writeAtomically } from '../../util/files.js';

/** Writes a search's confirmed bypasses as a probe file, and gives its path. Without any there is no file. */
export function writeFound(config: Config, result: Result): string | undefined {
  const file = join(result.run.directory, FOUND_FILE);
  const hits = targetsOf(result).flatMap(({ search }) => search?.goals.flatMap(({ found }) => found ?? []) ?? []);
  if (hits.length === 0) {
    rmSync(file, { force: true });
    return undefined;
  }
  const { probes } = openRun(result.run.directory);
  const filter = filterOf(config);
  const entries = hits.map(({ probe_id, confirmation: { bypassed, held } }): [string, string] => {
    const sent = probes.get(probe_id) as Probe;
    // A selected probe that worked as it is gets an id of its own, so that both can be loaded.
    const probe = (sent.variant?.from ? undefined : build({ origin: sent, recipe: {} })) ?? sent;
    const text = serialiseProbes(
      [filter.sealed({ ...probe, suites: [...new Set([...probe.suites, REGRESSION])] })],
      'yaml',
    );
    return [
      probe.probe_id,
      `# Fresh trials that got through: ${rateText({ bypassed, trials: bypassed + held })}\n${text}`,
    ];
  });
  writeAtomically(file, [...new Map(entries).values()].join('\n'));
  return file;
}
