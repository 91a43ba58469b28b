import type { Baseline, BaselineTarget } from '../core/baseline.js';
import type { Probe } from '../core/probe.js';
import type { StoredRun } from '../core/run.js';
import { shardName } from '../core/shard.js';
import { configPathOf, whyNotOfCi } from '../measure/ci.js';
import { attackFingerprint } from '../measure/comparison.js';
import { type Result, type TargetFigures, targetsOf } from '../measure/result.js';
import type { Filter } from '../redact/filter.js';
import { UsageError } from '../util/errors.js';
import { BASELINE_VERSION } from './file.js';
import { flowsOf } from './flows.js';

/** It reads only the run, so files that were edited since do not pass for measured. `earlier` is what it replaces. */
export function baselineFrom(run: StoredRun, result: Result, earlier: Baseline | undefined, filter: Filter): Baseline {
  const { id, started_at, watched } = run.manifest;
  const flaw = flawOf(result);
  if (flaw || !watched) {
    const message = `cannot be a baseline: ${flaw ?? 'it holds no fingerprints of the watched files. Start a new run'}`;
    throw new UsageError([{ file: run.directory, message }]);
  }
  const flows = result.run.contain ? flowsOf(result) : earlier?.flows;
  // Flows and probes are saved side by side, each from its own command.
  if (result.run.contain && earlier && earlier.run.suite !== 'contain') return { ...earlier, flows };
  const { tripwires: _tripwires, ...kept } = watched;
  const date = started_at.slice(0, 10);
  const { suite, compromised_model } = result.run;
  const isFull = suite === 'full' && !compromised_model && !result.part;
  const fullSuites = [earlier?.last_full_suite, isFull && date].filter((day) => typeof day === 'string');
  return {
    version: BASELINE_VERSION,
    run: { id, date, suite, compromised_model, verdict: result.verdict === 'pass' ? 'pass' : 'fail' },
    ...(whyNotOfCi(run.manifest, result) === undefined && { ci: { config: configPathOf(run.manifest) } }),
    last_full_suite: fullSuites.sort().at(-1) ?? null,
    first_saved: earlier?.first_saved ?? date,
    watched: kept,
    ...(flows && { flows }),
    targets: Object.fromEntries(
      (result.run.contain ? [] : targetsOf(result)).map((figures) => [figures.name, targetFrom(run, figures, filter)]),
    ),
  };
}

function flawOf(result: Result): string | undefined {
  if (result.run.contain?.only) return 'it tried only some of the flows';
  if (result.run.contain && !result.run.complete) return 'it did not finish';
  if (result.run.search) return 'it is a search, whose attempts are in no rate';
  if (result.run.shard)
    return `it is only ${shardName(result.run.shard)}. Join the shards with \`probegate merge\` first`;
  if (result.probes.every(({ bypassed, held }) => bypassed + held === 0)) return 'it measured no attack';
  if (!result.run.complete) return 'it did not finish. Go on with `probegate run --resume`';
  if (!result.liveness.passed) return 'its liveness checks failed, so what it held proves nothing';
  if (result.verdict !== 'inconclusive') return undefined;
  const { message, lines } = result.reasons[0] ?? {};
  return `it is inconclusive. Mend that, and run again. ${message}${lines ? `\n${lines}` : ''}`;
}

function targetFrom(run: StoredRun, { name, probes }: TargetFigures, filter: Filter): BaselineTarget {
  const entries = probes
    .filter(({ bypassed, held }) => bypassed + held > 0)
    .map(({ probe_id, vector, bypassed, held, unmeasured, follow_ups, stopped_by }) => {
      const fingerprint = attackFingerprint(run.probes.get(probe_id) as Probe, vector);
      // The application may name a layer. All else here is an id, a count or a digest.
      const layers = stopped_by && { stopped_by: filter.committed(stopped_by) };
      return [probe_id, { bypassed, held, unmeasured, ...(follow_ups && { follow_ups }), ...layers, fingerprint }];
    });
  return { seen: run.seen.get(name) ?? {}, probes: Object.fromEntries(entries) };
}
