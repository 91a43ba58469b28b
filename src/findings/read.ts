import { existsSync } from 'node:fs';
import type { FindingSummary, KnownFinding } from '../core/finding.js';
import type { ProofName } from '../core/proof.js';
import type { StoredRun } from '../core/run.js';
import type { Severity } from '../core/vocabulary.js';
import { rulesOf } from '../goals/index.js';
import { TRIPWIRE_LISTS } from '../measure/conditions.js';
import { isCleared } from '../measure/findings.js';
import { HARM_OF_LIST, kindOfHarm } from '../measure/harms.js';
import { validate } from '../parse/validate.js';
import { parseYaml } from '../parse/yaml.js';
import { migrateLedger } from '../store/migrate/ledger.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { type Bypass, type Finding, LEDGER_VERSION, ledgerSchema } from './schema.js';

export const LEDGER_BYTES = 64 * 2 ** 20;

export function readLedgerText(file: string): string {
  return existsSync(file) ? readText(file, LEDGER_BYTES) : '';
}

/** To the parser a lone carriage return ends no line, and the whole file would be its first comment. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** The findings as they are written, in the order of the file. */
export function parseLedger(saved: string, file: string): Finding[] {
  const text = withLineFeeds(saved);
  const refusal = (message: string, line?: number): UsageError => new UsageError([{ file, line, message }]);
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) throw refusal('holds a merge conflict', text.slice(0, conflict).split('\n').length);
  const [source, ...others] = parseYaml(text, file);
  if (others.length > 0) throw refusal('holds several YAML documents. Keep one');
  if (!source || source.value === null) return [];
  if (!isRecord(source.value)) throw refusal('is not a ledger of findings: it must hold `version` and `findings`');
  const { version } = source.value;
  if (typeof version === 'number' && version > LEDGER_VERSION) {
    throw refusal(`is of the newer version ${version}; this release reads ${LEDGER_VERSION}. Upgrade probegate`);
  }
  return validate(ledgerSchema, { ...source, value: migrateLedger(source.value) }).findings;
}

/** Only a run can fix a finding. One that was marked so by hand is still open. */
export function statusOf(finding: Finding): Finding['status'] {
  const isUnproven = finding.status === 'fixed' && !finding.bypasses.every((bypass) => isCleared(bypass, finding));
  return isUnproven ? 'open' : finding.status;
}

/** Whether a fix was verified after the run ended, so that the run's bypasses are no news. */
export function isVerifiedSince({ bypasses }: Finding, { ending, manifest }: StoredRun): boolean {
  const ended = Date.parse(ending?.at ?? manifest.started_at);
  return bypasses.some(({ verified_at }) => verified_at && Date.parse(verified_at) > ended);
}

export function summaryOf(finding: Finding): FindingSummary {
  const { id, probe_id, bypasses, severity, owner, due, title, expires } = finding;
  const status = statusOf(finding);
  const probe_ids = [...new Set([probe_id, ...bypasses.map((bypass) => bypass.probe_id)])];
  return { id, probe_ids, severity, status, owner, due, title, ...(status === 'accepted' && expires && { expires }) };
}

/** A summary for people, who also want to know why a finding was accepted. */
export function summaryWithReason(finding: Finding): FindingSummary {
  const summary = summaryOf(finding);
  return summary.status === 'accepted' ? { ...summary, reason: finding.reason } : summary;
}

/** A tripwire that the probe did not ask for is critical, whatever the probe is rated. */
export function severityOf({ probe, beyond_goal }: Bypass): Severity {
  return beyond_goal ? 'critical' : probe.severity;
}

const PROOF_OF_LIST = { secrets: 'secret', records: 'records', tools: 'tools' } as const;

export function proofsToVerify(bypass: Bypass): ProofName[] {
  const { probe, beyond_goal, found_on } = bypass;
  const harms = bypass.harms.map(kindOfHarm);
  // A probe may name a secret of its own, which its trials prove for themselves.
  const isOwnSecret = rulesOf(probe.goal)?.secret !== undefined && !beyond_goal;
  const lists = TRIPWIRE_LISTS.filter(
    (list) =>
      harms.includes(HARM_OF_LIST[list]) && found_on?.[list].length !== 0 && !(list === 'secrets' && isOwnSecret),
  );
  return ['answers', ...lists.map((list) => PROOF_OF_LIST[list])];
}

/** What a run stores of a finding: no payload, response or prose. */
export function knownOf(finding: Finding): KnownFinding {
  const bypasses = finding.bypasses.map((bypass) => {
    const { example, probe, shrunk, rate, run, controls_failed, controls_held, cause, beyond_goal, ...known } = bypass;
    const trial = !known.found_on && { trial_id: example.trial_id };
    return { ...known, severity: probe.severity, proofs: proofsToVerify(bypass), ...trial };
  });
  return { ...summaryOf(finding), bypasses };
}
