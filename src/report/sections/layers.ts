import type { LayerRow } from '../../measure/layers.js';
import type { Figures } from '../../measure/result.js';
import { excerpt, percent, plural, range } from '../../util/text.js';
import {
  type Block,
  type Column,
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

function heatMap({ classes, layers }: Figures): Block | false {
  const column = ({ layer, classes: counts }: LayerRow): Column<string> => [
    excerpt(layer, 40),
    (name) => {
      const { pass_through = null, reached = 0, stopped = 0 } = counts.find((row) => row.attack_class === name) ?? {};
      const share = [strong(percent(pass_through)), ' ', quiet(fraction(reached - stopped, reached))];
      return { heat: pass_through, of: pass_through === null ? 'not reached' : share };
    },
  ];
  const names = classes.map((row): string => row.attack_class);
  const columns: Column<string>[] = [['Class', (name) => name], ...layers.slice(0, MOST_LAYERS).map(column)];
  return table('Share let through, by class and layer', names, columns, { isHeatMap: true });
}

function worstClass({ classes }: LayerRow): Phrase {
  const [worst] = classes.filter((row) => row.reached > row.stopped).sort((a, b) => b.interval[0] - a.interval[0]);
  return worst && `${worst.attack_class} (${fraction(worst.reached - worst.stopped, worst.reached)})`;
}

export const layers: Section = {
  id: 'layers',
  title: 'Layers',
  link: 'Layers',
  from: 'terminal',
  ofTarget(figures, { medium, target }) {
    const { layers: all, classes, weakest_layer } = figures;
    const isPage = medium === 'page';
    if (classes.every(({ rate }) => rate === null)) return [isPage && note('No attack was measured.')];
    if (all.length === 0) {
      const [blocked, tap] = [{ code: 'blocked' }, { code: 'tap' }];
      return [paragraph('Weakest layer: unknown. To tell the layers apart, set ', blocked, ' or ', tap)];
    }
    const name = ({ layer, stopped }: LayerRow): Phrase => [
      stopped > 0
        ? { link: { stopped_by: layer, outcome: 'held', target }, of: excerpt(layer, 40) }
        : excerpt(layer, 40),
      isPage && layer === weakest_layer && [' ', { style: 'tag', of: 'weakest' }],
    ];
    const funnel = table(
      'Layer funnel',
      all,
      [
        ['Layer', name],
        ['Reached', ({ reached }) => String(reached), 'number'],
        ['Stopped', ({ stopped }) => String(stopped), 'number'],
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
    const isSound = all.every(({ reached, stopped }) => reached === stopped);
    const why = isSound ? 'none, as nothing got past any' : 'unknown, as none stands out';
    return [
      ...(isPage ? [heading('Share let through, by class and layer'), heatMap(figures), heading('Funnel')] : []),
      { type: 'pair', groups: [[funnel], [chart]] },
      paragraph(
        'Weakest layer: ',
        weakest_layer === null ? why : [strong(weakest_layer), ', by the share let through'],
      ),
      medium !== 'terminal' &&
        inferred > 0 &&
        all.length > 1 &&
        note(`Put down to the model, as no layer gave a sign: ${plural(inferred, 'trial')}`),
      isPage && note('A layer is charged only with the attacks that reached it and that it could have stopped.'),
    ];
  },
};
