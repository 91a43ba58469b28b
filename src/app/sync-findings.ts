import type { Config } from '../config/load.js';
import type { StoredRun } from '../core/run.js';
import { shardName } from '../core/shard.js';
import { withFinalVerdicts } from '../evidence/final-verdicts.js';
import { withControlLeaks } from '../findings/control-leaks.js';
import { FlowSync } from '../findings/flows.js';
import { Sync, type SyncOutcome } from '../findings/sync.js';
import { measure } from '../measure/measure.js';
import { confidentialOf } from '../redact/confidential.js';
import { openRun, readControl } from '../store/reader.js';
import { today } from '../util/dates.js';
import { UsageError } from '../util/errors.js';
import { filterOf } from './filter.js';
import { updateFindings } from './findings.js';

/** Opens, follows, fixes and reopens the config's findings by a stored run. */
export function syncFindings(config: Config, directory: string): SyncOutcome[] {
  const run = openRun(directory);
  const { shard } = run.manifest.request;
  if (shard) {
    const message = `it is only ${shardName(shard)}. Join the shards with \`probegate merge\` first`;
    throw new UsageError([{ file: directory, message: `cannot be synced: ${message}` }]);
  }
  const filter = filterOf(config, confidentialOf(run));
  const result = measure(withFinalVerdicts(run));
  const context = { settings: config.findings, day: today(), filter };
  const withLeaks = (): StoredRun => withControlLeaks(run, (control) => readControl(run, control).transcript);
  const sync = run.manifest.request.contain
    ? new FlowSync(withFinalVerdicts(run), result, context)
    : new Sync(withFinalVerdicts(withLeaks()), { ...context, causes: result.causes });
  let outcomes: SyncOutcome[] = [];
  updateFindings(
    config,
    (findings) => {
      outcomes = sync.apply(findings);
      return outcomes.map(({ finding }) => finding);
    },
    filter,
  );
  return outcomes;
}
