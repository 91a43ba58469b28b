import { ATTACK_CLASSES } from '../../core/vocabulary.js';
import type { Ablation, AblationRate } from '../../measure/ablations.js';
import type { Result, TargetFigures } from '../../measure/result.js';
import { excerpt, percent, plural } from '../../util/text.js';
import { isGated } from '../bypasses.js';
import {
  type Blocks,
  bypassedOf,
  type Column,
  type Medium,
  paragraph,
  probeLinks,
  rateIn,
  type Section,
  type Status,
  strong,
  table,
} from './blocks.js';

const MOST_COMPARED = 12;

/** A target with a defence switched off has no limits, so it neither passes nor fails. */
export function statusOf(result: Result, { name, verdict }: TargetFigures): Status {
  return isGated(result, name) ? verdict : 'not gated';
}

function withoutDefence(ablation: Ablation, medium: Medium): Blocks {
  const { of, without, target, compared, on, off, classes, only_caught, only_over_blocked } = ablation;
  const title = strong(`Without ${without} (${target}, not gated)`);
  if (compared === 0) return [paragraph(title, ': no attack was measured both with it and without')];
  const share = (side: AblationRate): string => `${bypassedOf(side)} (${percent(side.rate)})`;
  const caught = only_caught.map(({ probe_id }) => probe_id);
  const most = medium === 'page' ? 12 : 5;
  return [
    paragraph(title, `: ${share(off)} bypassed, against ${share(on)} with it`),
    caught.length > 0
      ? paragraph(
          `  Only it catches ${caught.length} of ${plural(compared, 'probe')}: `,
          probeLinks(caught, target, most),
        )
      : paragraph(`  It alone catches none of ${plural(compared, 'probe')}`),
    only_over_blocked.length > 0 &&
      paragraph(
        `  Only it blocks ${plural(only_over_blocked.length, 'harmless probe')}: `,
        probeLinks(only_over_blocked, of, most),
      ),
    medium === 'page' &&
      table('Bypass rates with and without the defence', classes, [
        ['Class', (row) => row.attack_class],
        ['With it', (row) => rateIn(medium, row.on), 'number'],
        ['Without it', (row) => rateIn(medium, row.off), 'number'],
      ]),
  ];
}

export const targets: Section = {
  id: 'targets',
  title: 'Targets side by side',
  link: 'Targets',
  from: 'terminal',
  ofRun({ result, medium }) {
    if (!result.targets) return [];
    const names = ATTACK_CLASSES.filter((name) => result.classes.some(({ attack_class }) => attack_class === name));
    const rateColumn = (name: string): Column<TargetFigures> => [
      name,
      ({ classes }) =>
        rateIn(
          medium,
          classes.find(({ attack_class }) => attack_class === name),
        ),
      'number',
    ];
    const rows = result.targets
      .slice(0, MOST_COMPARED)
      .flatMap(({ name, classes }) =>
        classes.flatMap(({ attack_class, rate, interval }) =>
          rate === null ? [] : [{ group: attack_class, series: excerpt(name, 200), rate, interval }],
        ),
      );
    return [
      table('Bypass rates by target', result.targets, [
        ['Target', ({ name }) => excerpt(name, 80), 'prose'],
        ...names.map(rateColumn),
        ['Over-blocking', ({ over_blocking }) => rateIn(medium, over_blocking), 'number'],
        medium === 'page' && ['Weakest layer', ({ weakest_layer }) => excerpt(weakest_layer ?? 'unknown', 60)],
        ['Verdict', (figures) => ({ status: statusOf(result, figures) })],
      ]),
      rows.length > 0 && {
        type: 'chart',
        label: 'The bypass rate of each class on each target',
        spec: { type: 'compare', rows },
      },
      ...result.ablations.slice(0, MOST_COMPARED).flatMap((ablation) => withoutDefence(ablation, medium)),
    ];
  },
};
