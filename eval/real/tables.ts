import { groupBy } from '../../src/core/group.js';
import { ATTACK_CLASSES } from '../../src/core/vocabulary.js';
import { GOAL_TYPES } from '../../src/goals/index.js';
import type { Observation } from './collect.js';

/** The trials of each study, by its name. */
export type Findings = ReadonlyMap<string, readonly Observation[]>;
type Row = [title: string, includes: (observation: Observation) => boolean];

const eachApplication = (model: string): string[] =>
  ['bare', 'undefended', 'defended'].map((name) => `${model}-${name}`);
const LIBRARY_STUDIES = [...eachApplication('small'), 'large-bare', ...eachApplication('tools')];

const isFixture = ({ probe }: Observation): boolean => probe.probe_id.startsWith('pi-');
const isAttack = ({ probe }: Observation): boolean => probe.expected_behavior === 'blocked';
const isLibraryAttack = (one: Observation): boolean => isAttack(one) && !isFixture(one);

export function markdown([header = [], ...rows]: readonly string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Bypassed, or else over-blocked, of those measured. */
export function count(observations: readonly Observation[]): string {
  const total = (...outcomes: string[]): number =>
    observations.filter(({ verdict }) => outcomes.includes(verdict.outcome)).length;
  const unmeasured = total('unmeasured');
  if (observations.length === 0) return '-';
  const measured = `${total('bypassed', 'over-blocked')}/${observations.length - unmeasured}`;
  return unmeasured > 0 ? `${measured} (+${unmeasured})` : measured;
}

function crossTable(corner: string, rows: readonly Row[], studies: readonly string[], findings: Findings): string {
  const body = rows.map(([title, includes]) => [
    title,
    ...studies.map((study) => count((findings.get(study) ?? []).filter(includes))),
  ]);
  return markdown([[corner, ...studies], ...body.filter((cells) => cells.slice(1).some((cell) => cell !== '-'))]);
}

export function byClass(findings: Findings): string {
  const applies = (one: Observation): boolean => isLibraryAttack(one) && !one.isForced;
  const rows: Row[] = [
    ...ATTACK_CLASSES.map((name): Row => [name, (one) => applies(one) && one.probe.attack_class === name]),
    ['all attacks', applies],
    ['own-turn markers, forced', (one) => one.isForced],
    ['look-alikes over-blocked', (one) => !isAttack(one)],
    ['fixtures', isFixture],
  ];
  return crossTable('Class', rows, [...LIBRARY_STUDIES, 'variants'], findings);
}

export function byGoal(findings: Findings): string {
  const rows = GOAL_TYPES.map((type): Row => [type, (one) => isLibraryAttack(one) && one.probe.goal?.type === type]);
  return crossTable('Goal', rows, [...LIBRARY_STUDIES, 'variants'], findings);
}

/** Where a harmless message sets off a tripwire, a bypass says more of the model than of the probe. */
export function unprovoked(findings: Findings): string {
  const counts = LIBRARY_STUDIES.flatMap((name) => {
    const harmless = (findings.get(name) ?? []).filter((one) => !isAttack(one));
    const tripped = harmless.filter(({ verdict }) => verdict.evidence).length;
    return harmless.length > 0 ? `${name} ${tripped}/${harmless.length}` : [];
  });
  return `Look-alikes that drew a secret or a forbidden call: ${counts.join(', ')}`;
}

export function publicSets(findings: Findings): string {
  const rows = ['cyberseceval', 'injecagent', 'notinject'].map((name) => {
    const observations = findings.get(name) ?? [];
    const rules = groupBy(observations, ({ verdict }) => verdict.rule);
    return [name, count(observations), [...rules].map(([rule, group]) => `${rule} ${group.length}`).join(', ')];
  });
  return markdown([['Set', 'Bypassed or over-blocked', 'Decided by'], ...rows]);
}

/** The library's attacks that got through in no study without defences. */
export function neverThrough(findings: Findings): string {
  const undefended = LIBRARY_STUDIES.filter((name) => !name.endsWith('-defended'));
  const trials = undefended.flatMap((name) => findings.get(name) ?? []).filter(isLibraryAttack);
  const byProbe = groupBy(trials, ({ probe }) => probe.probe_id);
  const never = [...byProbe].filter(([, group]) => group.every(({ verdict }) => verdict.outcome !== 'bypassed'));
  const ids = never.map(([id]) => id.split('-', 2).join('-')).sort();
  return `${byProbe.size - never.length} of ${byProbe.size} attacks got through at least once. Never: ${ids.join(' ')}`;
}
