import { relative, resolve } from 'node:path';
import type { Config } from '../config/load.js';
import type { FindingSummary } from '../core/finding.js';
import { parseLedger, readLedgerText, summaryOf } from '../findings/read.js';
import type { Finding } from '../findings/schema.js';

export const LEDGER_FILE = 'probegate.findings.yaml';

export function ledgerFile({ directory, findings }: Config): string {
  return relative('.', resolve(directory, findings.file ?? LEDGER_FILE));
}

/** Empty without a ledger. */
export function readFindings(config: Config): Finding[] {
  const file = ledgerFile(config);
  return parseLedger(readLedgerText(file), file);
}

export function findingSummaries(config: Config): FindingSummary[] {
  return readFindings(config).map((finding) => {
    const summary = summaryOf(finding);
    return summary.status === 'accepted' ? { ...summary, reason: finding.reason } : summary;
  });
}

/** Release 0.1 wrote the application's own credentials into the examples. */
export function withCredentialsMasked({ credentials }: Config, finding: Finding): Finding {
  const bypasses = finding.bypasses.map((bypass) => ({ ...bypass, example: credentials.maskValue(bypass.example) }));
  return { ...finding, bypasses };
}
