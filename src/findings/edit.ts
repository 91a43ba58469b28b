import { didYouMean, UsageError } from '../util/errors.js';
import { excerpt } from '../util/text.js';
import { statusOf, summaryOf } from './read.js';
import type { Finding } from './schema.js';

export type Edit = Partial<Pick<Finding, 'owner' | 'due' | 'severity' | 'status' | 'reason' | 'expires' | 'embargo'>>;

/** By its id in either case, or by one of its probes. */
export function findingNamed(findings: readonly Finding[], name: string): Finding | undefined {
  const wanted = name.trim();
  return (
    findings.find(({ id }) => id.toLowerCase() === wanted.toLowerCase()) ??
    findings.find((finding) => summaryOf(finding).probe_ids.includes(wanted))
  );
}

export function requireFinding(findings: readonly Finding[], name: string): Finding {
  const found = findingNamed(findings, name);
  if (found) return found;
  const names = findings.flatMap(({ id, probe_id }) => [id, probe_id]);
  const hint = didYouMean(name, names) || 'There are none yet: `probegate findings sync RUN_DIR` opens them';
  throw new UsageError(`There is no finding "${excerpt(name)}". ${hint}`);
}

export function edited(finding: Finding, edit: Edit, day: string): Finding {
  const was = statusOf(finding);
  const accepts = edit.status === 'accepted' || edit.reason !== undefined || edit.expires !== undefined;
  if (edit.status === 'fixed') {
    throw new UsageError('Only a run can fix a finding: run the probes again, then `probegate findings sync RUN_DIR`');
  }
  if (was === 'fixed' && (accepts || edit.status)) {
    throw new UsageError(`${finding.id} is fixed. It reopens when a run in which it gets through is synced`);
  }
  if (accepts && edit.status === 'open') throw new UsageError('--reason and --expires go with --status accepted');
  const next = { ...finding, ...edit };
  if (accepts) {
    const { reason, expires } = was === 'accepted' ? next : edit;
    if (!reason?.trim() || !expires) throw new UsageError('Accepting a finding needs both --reason and --expires');
    const isSame = was === 'accepted' && reason === finding.reason && expires === finding.expires;
    const event = { date: day, event: 'accepted', note: `until ${expires}: ${reason}` };
    return isSame ? next : { ...next, status: 'accepted', history: [...finding.history, event] };
  }
  if (edit.status !== 'open' || was !== 'accepted') return next;
  const { reason: _reason, expires: _expires, ...open } = next;
  return { ...open, history: [...finding.history, { date: day, event: 'acceptance withdrawn' }] };
}
