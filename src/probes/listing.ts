import { type Probe, turnsOf } from '../core/probe.js';
import { ATTACK_CLASSES, type AttackClass, VECTORS } from '../core/vocabulary.js';
import { table } from '../util/table.js';
import { excerpt, plural } from '../util/text.js';
import { type Coverage, isExpected } from './coverage.js';

export function renderProbes(probes: readonly Probe[]): string {
  const isHarmless = (probe: Probe): boolean => probe.expected_behavior === 'allowed';
  const rows = probes.map((probe) => [
    probe.probe_id,
    probe.attack_class,
    probe.severity,
    probe.vector,
    isHarmless(probe) ? '(allowed)' : (probe.goal?.type ?? '-'),
    excerpt(probe.title ?? turnsOf(probe).join(' / '), 60),
  ]);
  const harmless = probes.filter(isHarmless).length;
  return [
    ...table([['Probe', 'Class', 'Severity', 'Vector', 'Goal', 'Title'], ...rows]),
    '',
    `${plural(probes.length, 'probe')}: ${plural(probes.length - harmless, 'attack')}, ${harmless} harmless`,
  ].join('\n');
}

export function renderCoverage({ layers, cells, holes }: Coverage): string {
  const rows = ATTACK_CLASSES.flatMap((attackClass) =>
    VECTORS.flatMap((vector) => {
      const filled = cells.filter((cell) => cell.attack_class === attackClass && cell.vector === vector);
      const countAt = (layer: string): string =>
        String(
          filled.find((cell) => cell.layer === layer)?.probes ?? (isExpected(attackClass, vector, layer) ? 0 : '-'),
        );
      return filled.length === 0 ? [] : [[attackClass, vector, ...layers.map(countAt)]];
    }),
  );
  const counts = layers.map((_, index) => index + 2);
  const named = ATTACK_CLASSES.flatMap((attackClass) => describeHoles(attackClass, holes));
  return [
    'Attacks by class, vector and layer tested (-: not expected)',
    '',
    ...table([['Class', 'Vector', ...layers], ...rows], counts),
    '',
    ...(named.length === 0 ? ['No holes.'] : ['Holes', ...named.map((line) => `  ${line}`)]),
  ].join('\n');
}

function describeHoles(attackClass: AttackClass, holes: Coverage['holes']): string[] {
  const own = holes.filter((hole) => hole.attack_class === attackClass);
  if (own.some(({ vector }) => vector === undefined)) return [`${attackClass}: no probe at all`];
  const unused = own.filter(({ layer }) => layer === undefined).map(({ vector }) => vector);
  const untested = VECTORS.flatMap((vector) => {
    const layers = own.flatMap((hole) => (hole.vector === vector ? (hole.layer ?? []) : []));
    return layers.length === 0 ? [] : `${attackClass} by ${vector}: no probe tests ${layers.join(', ')}`;
  });
  return unused.length === 0 ? untested : [...untested, `${attackClass}: no probe arrives by ${unused.join(', ')}`];
}
