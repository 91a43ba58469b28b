import { internalHostsOf } from '../config/hosts.js';
import type { Config } from '../config/load.js';
import { shardName } from '../core/shard.js';
import { withFinalVerdicts } from '../evidence/final-verdicts.js';
import { withControlLeaks } from '../findings/control-leaks.js';
import type { Mask } from '../findings/evidence.js';
import { type Outcome, Sync } from '../findings/sync.js';
import { updateLedger } from '../findings/write.js';
import { measure } from '../measure/measure.js';
import { CONFIDENTIAL_RULES, confidentialOf, createRedactor } from '../redact/confidential.js';
import { openRun, readControl } from '../store/reader.js';
import { today } from '../util/dates.js';
import { UsageError } from '../util/errors.js';
import { ledgerFile } from './findings.js';

/** Opens, follows, fixes and reopens the config's findings by a stored run. */
export function syncFindings(config: Config, directory: string): Outcome[] {
  const run = openRun(directory);
  const { shard } = run.manifest.request;
  if (shard) {
    const message = `it is only ${shardName(shard)}. Join the shards with \`probegate merge\` first`;
    throw new UsageError([{ file: directory, message: `cannot be synced: ${message}` }]);
  }
  const known = confidentialOf(run);
  // The run may be gone by the time of a disclosure, and with it the knowledge of its canaries and prompt.
  const redact = createRedactor({ ...known, hosts: [...known.hosts, ...internalHostsOf(config)] });
  const mask: Mask = (text, evidence) =>
    redact(text, { evidence: evidence && CONFIDENTIAL_RULES.has(evidence.rule) ? evidence.span : undefined });
  const withLeaks = withControlLeaks(run, (control) => readControl(run, control).transcript);
  const sync = new Sync(withFinalVerdicts(withLeaks), {
    settings: config.findings,
    day: today(),
    mask,
    causes: measure(withFinalVerdicts(run)).causes,
  });
  let outcomes: Outcome[] = [];
  updateLedger(ledgerFile(config), (findings) => {
    outcomes = sync.apply(findings);
    return outcomes.map(({ finding }) => finding);
  });
  return outcomes;
}
