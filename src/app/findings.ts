import { relative, resolve } from 'node:path';
import type { Config } from '../config/load.js';
import { committedFinding, mapProbes } from '../findings/filtered.js';
import { parseLedger, readLedgerText } from '../findings/read.js';
import type { Finding } from '../findings/schema.js';
import { updateLedger } from '../findings/write.js';
import type { Filter } from '../redact/filter.js';
import { filterOf, openProbes } from './filter.js';

export const LEDGER_FILE = 'probegate.findings.yaml';

export function ledgerFile({ directory, findings }: Config): string {
  return relative('.', resolve(directory, findings.file ?? LEDGER_FILE));
}

/** Empty without a ledger. */
export function readFindings(config: Config): Finding[] {
  const file = ledgerFile(config);
  const open = openProbes(config);
  return parseLedger(readLedgerText(file), file).map((finding) => mapProbes(finding, open));
}

/** The one way to write the ledger. All of it passes the filter, which a run may know more for than the config. */
export function updateFindings(
  config: Config,
  change: (findings: readonly Finding[]) => Finding[],
  filter: Filter = filterOf(config),
): Finding[] {
  const open = openProbes(config);
  let changed: Finding[] = [];
  updateLedger(ledgerFile(config), (stored) => {
    changed = change(stored.map((finding) => mapProbes(finding, open)));
    return changed.map((finding) => committedFinding(finding, filter));
  });
  return changed;
}
