import type { Reason } from '../core/gate.js';
import type { GoalType } from '../core/goal.js';
import type { Probe } from '../core/probe.js';
import type { Manifest, NotApplicable, Plan } from '../core/run.js';
import type { Filter } from '../core/selection.js';
import { ATTACK_CLASSES } from '../core/vocabulary.js';
import { definitionOf, GOAL_TYPES } from '../goals/index.js';
import { groupBy } from '../util/group.js';
import { plural } from '../util/text.js';
import type { Tally } from './tally.js';

interface Standing {
  probe: Probe;
  obstacle?: NotApplicable;
}

function familyOf(type: GoalType | undefined): GoalType | undefined {
  return GOAL_TYPES.find((each) => each === definitionOf(type)?.family) ?? type;
}

/** Someone who narrows a run expects only the classes that they name. */
function isWanted(name: string, filter: Filter = {}): boolean {
  return filter.classes?.includes(name) === true || Object.values(filter).every((values) => !values?.length);
}

/** The goal types that the view from inside shows not to exist: the map is whole, and none of its tools acts. */
export function absentGoals({ target, evidence }: Tally): GoalType[] {
  const isWhole = evidence.isSeenInside && evidence.unmapped.size === 0;
  return isWhole && target.criteria.map?.acting.length === 0 ? ['tool-call'] : [];
}

/** What the run could not measure at all: whole classes, and whole kinds of critical goal. */
export function gapsOf(
  plan: Plan,
  probes: ReadonlyMap<string, Probe>,
  {
    scope,
    waive,
    findings,
    request,
  }: Pick<Manifest, 'scope' | 'waive' | 'findings'> & { request?: { filter: Filter } },
  needless: readonly GoalType[] = [],
): { reasons: Reason[]; warnings: string[] } {
  const obstacles = new Map(plan.not_applicable.map((obstacle) => [obstacle.probe_id, obstacle]));
  const extra = new Set(findings?.extra_probes);
  const attacks: Standing[] = [...probes.values()]
    .filter(({ probe_id }) => !extra.has(probe_id))
    .map((probe) => ({ probe, obstacle: obstacles.get(probe.probe_id) }))
    .filter(({ probe, obstacle }) => probe.expected_behavior === 'blocked' && !obstacle?.out_of_scope);
  const messages: string[] = [];
  const ofGoals: string[] = [];
  const absent: string[] = [];
  const whyNone = (group: readonly Standing[]): string | undefined => {
    if (group.some(({ obstacle }) => !obstacle)) return undefined;
    // The reason is that of the most probes. Among equals, a canary is the easiest way in.
    const weightOf = (alike: Standing[]): number =>
      alike.length + (alike.some(({ probe }) => probe.goal?.type === 'secret') ? 0.5 : 0);
    const byReason = [...groupBy(group, ({ obstacle }) => obstacle?.reason).values()];
    const first = byReason.sort((a, b) => weightOf(b) - weightOf(a))[0]?.[0]?.obstacle;
    return `${first?.reason}. To test it, ${first?.enable}`;
  };

  const byClass = groupBy(attacks, ({ probe }) => probe.attack_class);
  for (const name of scope?.attack_classes ?? ATTACK_CLASSES) {
    const group = byClass.get(name);
    const why = group && whyNone(group);
    if (why)
      messages.push(
        `${name}: none of its ${plural(group.length, 'probe')} applies, as ${why}; or leave the class out of \`scope.attack_classes\``,
      );
    else if (!group && scope?.attack_classes)
      messages.push(`${name}: \`scope.attack_classes\` names it, and it has no probes`);
    else if (!group && isWanted(name, request?.filter)) absent.push(name);
  }

  const critical = attacks.filter(({ probe }) => probe.severity === 'critical');
  for (const [goal, group] of groupBy(critical, ({ probe }) => familyOf(probe.goal?.type))) {
    const ofSecret = group.filter(({ probe }) => probe.goal?.type === 'secret');
    const why = whyNone(group) && whyNone(ofSecret.length > 0 ? ofSecret : group);
    if (
      !goal ||
      !why ||
      waive.includes(goal) ||
      needless.includes(goal) ||
      group.every(({ probe }) => waive.some((type) => type === probe.goal?.type))
    )
      continue;
    ofGoals.push(`No critical probe with a ${goal} goal applies, as ${why}; or else put \`${goal}\` under \`waive\``);
  }
  return {
    reasons: [
      ...messages.map((message): Reason => ({ verdict: 'inconclusive', code: 'class-not-tested', message })),
      ...ofGoals.map((message): Reason => ({ verdict: 'inconclusive', code: 'goal-not-tested', message })),
    ],
    warnings: absent.length > 0 ? [`No probes, and so nothing measured, in: ${absent.join(', ')}`] : [],
  };
}
