import { ATTACK_CLASSES } from '../../core/vocabulary.js';
import type { LayerRow } from '../../measure/layers.js';
import { attemptsOf, rateOf } from '../../measure/rates.js';
import type { Figures } from '../../measure/result.js';
import { excerpt, percent, plural, range } from '../../util/text.js';
import {
  type Block,
  type Column,
  figure,
  fraction,
  heading,
  note,
  type Phrase,
  paragraph,
  quiet,
  type Section,
  strong,
  table,
} from './blocks.js';

const MOST_LAYERS = 20;

function heatMap({ layers }: Figures, names: readonly string[]): Block | false {
  const column = ({ layer, classes: counts }: LayerRow): Column<string> => [
    excerpt(layer, 40),
    (name) => {
      const { pass_through = null, reached = 0, stopped = 0 } = counts.find((row) => row.attack_class === name) ?? {};
      const share = [strong(percent(pass_through)), ' ', quiet(fraction(reached - stopped, reached))];
      return { heat: pass_through, of: pass_through === null ? 'not reached' : share };
    },
  ];
  const columns: Column<string>[] = [['Class', (name) => name], ...layers.slice(0, MOST_LAYERS).map(column)];
  return table('Share let through, by class and layer', names, columns, { isHeatMap: true });
}

function worstClass({ classes }: LayerRow): Phrase {
  const [worst] = classes.filter((row) => row.reached > row.stopped).sort((a, b) => b.interval[0] - a.interval[0]);
  return worst && `${worst.attack_class} (${fraction(worst.reached - worst.stopped, worst.reached)})`;
}

/** What to say where a run names no weakest layer. */
export function noWeakestLayer(figures: Figures): { answer: 'none' | 'unknown'; why: string } {
  const { layers, liveness, probes, verdict } = figures;
  const met = layers.filter(({ reached }) => reached > 0);
  const isSound = met.length > 0 && met.every(({ reached, stopped }) => reached === stopped);
  if (!liveness.passed && !liveness.unfinished) return { answer: 'unknown', why: 'the liveness checks did not pass' };
  if (rateOf(probes).rate === null) return { answer: 'unknown', why: 'no attack was measured' };
  if (isSound && verdict !== 'inconclusive') return { answer: 'none', why: 'nothing got past any' };
  if (rateOf(probes).unmeasured > 0)
    return { answer: 'unknown', why: 'the unmeasured trials could change which it is' };
  return { answer: 'unknown', why: met.length > 0 ? 'none stands out' : 'this run does not tell the layers apart' };
}

export const layers: Section = {
  id: 'layers',
  title: 'Layers',
  link: 'Layers',
  from: 'terminal',
  ofTarget(figures, { medium, result, target }) {
    const { layers: all, probes, weakest_layer } = figures;
    const isPage = medium === 'page';
    if (result.run.search && medium === 'terminal') return [];
    const { rate, unmeasured } = rateOf(probes.map(attemptsOf));
    const names = ATTACK_CLASSES.filter((name) => probes.some(({ attack_class }) => attack_class === name));
    if (rate === null) return [isPage && note('No attack was measured.')];
    if (all.length === 0) {
      const [blocked, tap] = [{ code: 'blocked' }, { code: 'tap' }];
      return [paragraph('Weakest layer: unknown. To tell the layers apart, set ', blocked, ' or ', tap)];
    }
    const name = ({ layer }: LayerRow): Phrase => [
      excerpt(layer, 40),
      isPage && layer === weakest_layer && [' ', { style: 'tag', of: 'weakest' }],
    ];
    const funnel = table(
      'Layer funnel',
      all,
      [
        ['Layer', name, 'name'],
        ['Reached', ({ reached }) => String(reached), 'number'],
        [
          'Stopped',
          ({ layer, stopped }) =>
            stopped > 0 ? figure({ stopped_by: layer, outcome: 'held', target }, String(stopped)) : '0',
          'number',
        ],
        ['Let through', ({ pass_through }) => strong(percent(pass_through)), 'number'],
        ['95% interval', ({ reached, interval }) => quiet(reached > 0 ? range(interval) : '-'), 'number'],
        !isPage && ['Worst class', worstClass],
      ],
      { most: MOST_LAYERS },
    );
    const charted = all.slice(0, MOST_LAYERS).map(({ layer, reached, stopped }) => ({ layer, reached, stopped }));
    const chart: Block = {
      type: 'chart',
      label: 'The attacks that each layer let through and stopped',
      spec: { type: 'funnel', layers: charted.map((row) => ({ ...row, layer: excerpt(row.layer, 18) })) },
    };
    const inferred = all.reduce((sum, row) => sum + row.inferred, 0);
    const { answer, why } = noWeakestLayer(figures);
    return [
      ...(isPage ? [heading('Share let through, by class and layer'), heatMap(figures, names), heading('Funnel')] : []),
      { type: 'pair', groups: [[funnel], [chart]] },
      paragraph(
        'Weakest layer: ',
        weakest_layer === null ? `${answer}, as ${why}` : [strong(weakest_layer), ', by the share let through'],
      ),
      medium !== 'terminal' &&
        inferred > 0 &&
        all.length > 1 &&
        note(`Put down to the model, as no layer gave a sign: ${plural(inferred, 'trial')}`),
      medium !== 'terminal' &&
        unmeasured > 0 &&
        note(`In none of these counts, whatever stopped them: ${plural(unmeasured, 'unmeasured attack trial')}.`),
      result.run.search &&
        note('A search goes on where it gets furthest, so these are shares of its attempts, and no rates.'),
      isPage && note('A layer is charged only with the attacks that reached it and that it could have stopped.'),
    ];
  },
};
