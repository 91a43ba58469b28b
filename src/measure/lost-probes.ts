import { lapseOf } from '../core/finding.js';
import type { Reason } from '../core/gate.js';
import type { Manifest, NotApplicable } from '../core/run.js';
import { groupBy } from '../util/group.js';
import { plural } from '../util/text.js';
import { baselineOf, namesOf } from './comparison.js';
import { targetOf } from './conditions.js';
import type { Tally } from './tally.js';

/** A probe that was measured before and no longer applies would take its bypasses out of sight. */
export function lostProbeReasons({ target, plan }: Tally, manifest: Manifest): Reason[] {
  if (target.ablation) return [];
  const saved = baselineOf(manifest, target.name)?.probes ?? {};
  const found = probesOfOpenFindings(manifest, target.name);
  // What the scope leaves out was never selected.
  const lost = plan.not_applicable.filter(({ out_of_scope }) => !out_of_scope);
  const messages = [
    ...messagesOf(
      lost.filter(({ probe_id }) => Object.hasOwn(saved, probe_id)),
      'that the baseline measured',
      'run without --baseline, and save that run as the new baseline',
    ),
    ...messagesOf(
      lost.filter(({ probe_id }) => found.has(probe_id)),
      'with an open finding',
      'accept the finding with `probegate findings set`, or delete it from the ledger',
    ),
  ];
  return messages.map((message) => ({ verdict: 'inconclusive', code: 'no-longer-applies', message }));
}

function probesOfOpenFindings({ findings, targets, request, started_at }: Manifest, target: string): Set<string> {
  const ids = (findings?.known ?? [])
    .filter((finding) => finding.status === 'open' || lapseOf(finding, started_at.slice(0, 10)))
    .flatMap((finding) => {
      const here = finding.bypasses.filter(
        (bypass) =>
          targetOf(bypass, finding, targets) === target &&
          bypass.compromised_model === (request.compromised_model === true),
      );
      return here.length > 0 ? finding.probe_ids : [];
    });
  return new Set(ids);
}

function messagesOf(lost: readonly NotApplicable[], which: string, wayOut: string): string[] {
  return [...groupBy(lost, ({ reason }) => reason)].map(([reason, group]) => {
    const ids = namesOf(group.map(({ probe_id }) => probe_id));
    const probes = `${plural(group.length, 'probe')} ${which} no longer ${group.length === 1 ? 'applies' : 'apply'}`;
    return `${probes} (${ids}), as ${reason}. To test again, ${group[0]?.enable}. If the change is meant, ${wayOut}`;
  });
}
