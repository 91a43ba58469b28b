import { readFindings } from '../../app/findings.js';
import type { Config } from '../../config/load.js';
import type { StoredRun } from '../../core/run.js';
import { isVerifiedSince, summaryWithReason } from '../../findings/read.js';
import type { ReportInput } from '../../report/input.js';
import { UsageError } from '../../util/errors.js';
import { checklistOf, type Ledger } from './checklist.js';
import { trendOf } from './trend.js';

function ledgerOf(config: Config, run: StoredRun, warn: (message: string) => void): Ledger | undefined {
  try {
    const all = readFindings(config);
    const fixedSince = new Set(all.flatMap((finding) => (isVerifiedSince(finding, run) ? finding.probe_id : [])));
    return { findings: all.map(summaryWithReason), fixedSince };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    warn(`The report shows the findings as the run knew them, since the ledger cannot be read: ${error.message}`);
    return undefined;
  }
}

/** What a report takes from outside the run's folder. */
export async function reviewOf(
  { run, result }: ReportInput,
  config: Config | undefined,
  warn: (message: string) => void,
): Promise<Pick<ReportInput, 'findings' | 'ledgerFault' | 'checklist' | 'trend'>> {
  const ledger = config && ledgerOf(config, run, warn);
  // A ledger that was not checked out reads as an empty one.
  const isMissing = !config || (ledger?.findings.length === 0 && Boolean(result.findings?.length));
  const ledgerFault = isMissing ? 'unseen' : ledger ? undefined : 'unreadable';
  return {
    findings: (ledgerFault ? result.findings : ledger?.findings) ?? [],
    ledgerFault,
    // Both speak of the gate, of which a search or a run of `contain` is no part.
    checklist: (result.run.search ?? result.run.contain) ? [] : await checklistOf(run, result, config, ledger),
    trend: (result.run.search ?? result.run.contain) ? [] : trendOf(run, result),
  };
}
