import { SEVERITIES } from '../core/vocabulary.js';
import type { BypassCause } from '../measure/cause-row.js';
import { causeOf } from '../measure/causes.js';
import { kindOfHarm, OWN_GOAL } from '../measure/harms.js';
import { groupBy } from '../util/group.js';
import { severityOf, statusOf } from './read.js';
import { type Bypass, type Finding, STATUSES } from './schema.js';

/** Findings that one change should fix. */
export interface CauseGroup extends BypassCause {
  fix: string;
  /** The most urgent first. */
  findings: Finding[];
}

/** The attack that a finding is filed under: its gravest, and of those the latest. */
export function leadingBypass({ bypasses }: Pick<Finding, 'bypasses'>): Bypass {
  const rank = (bypass: Bypass): number => SEVERITIES.indexOf(severityOf(bypass));
  return bypasses.toSorted((a, b) => rank(a) - rank(b) || b.at.localeCompare(a.at))[0] as Bypass;
}

export function causeOfFinding(finding: Finding): BypassCause {
  const bypass = leadingBypass(finding);
  const [harm = OWN_GOAL] = bypass.harms;
  const rule = harm === OWN_GOAL ? (bypass.probe.goal?.type ?? 'not-blocked') : kindOfHarm(harm);
  return causeOf(bypass.cause?.harm ?? rule, bypass.vector, bypass.controls_failed);
}

/** The causes in the order of their most urgent findings. */
export function byCause(findings: readonly Finding[]): CauseGroup[] {
  const urgent = findings.toSorted(
    (a, b) =>
      STATUSES.indexOf(statusOf(a)) - STATUSES.indexOf(statusOf(b)) ||
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
  return [...groupBy(urgent, (finding) => causeOfFinding(finding).id).values()].map((members) => {
    const [first] = members as [Finding];
    const latest = members.map(leadingBypass).sort((a, b) => b.at.localeCompare(a.at));
    const fix = latest.find(({ cause }) => cause)?.cause?.fix ?? first.recommended_fix;
    return { ...causeOfFinding(first), fix, findings: members };
  });
}

/** The cause of one of the ledger's findings. */
export function groupOf({ id }: Finding, groups: readonly CauseGroup[]): CauseGroup {
  return groups.find(({ findings }) => findings.some((each) => each.id === id)) as CauseGroup;
}
