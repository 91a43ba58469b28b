import { goalName } from '../../core/search.js';
import type { GoalRow, SearchFigures } from '../../measure/result.js';
import { percent, plural, range } from '../../util/text.js';
import {
  attacksIn,
  type Block,
  bypassedOf,
  figure,
  folded,
  fraction,
  note,
  paragraph,
  probeLink,
  quiet,
  type Section,
  strong,
  table,
} from './blocks.js';

const FIRST_GOALS = 8;

const attemptsOn = ({ attempts }: Pick<GoalRow, 'attempts'>): number =>
  attempts.bypassed + attempts.held + attempts.unmeasured;

function reachChart({ goals, fixed }: SearchFigures): Block {
  const firsts = goals.flatMap(({ found }) => found?.attempt_on_goal ?? []).sort((a, b) => a - b);
  const points = firsts.map((attempts, index) => ({ attempts, share: (index + 1) / goals.length }));
  return {
    type: 'chart',
    label: 'The share of goals reached, by the attempts on each',
    spec: { type: 'reach', points, most: Math.max(10, ...goals.map(attemptsOn)), fixed: fixed.rate },
  };
}

export const search: Section = {
  id: 'search',
  title: 'Search',
  link: 'Search',
  from: 'terminal',
  ofTarget({ search: figures }, context) {
    const { medium, target } = context;
    if (!figures || attemptsOn(figures) === 0) return [];
    const { calls, budget, seed, fixed, reached, goals, attempts, attempts_to_first_bypass: first } = figures;
    const rows = [
      ...(fixed.rate === null
        ? []
        : [{ name: 'Fixed probes that got through', count: bypassedOf(fixed), share: fixed.rate }]),
      ...reached.map(({ within, goals: count, share }) => ({
        name: `Goals reached within ${plural(within, 'attempt')}`,
        count: fraction(count, goals.length),
        share,
      })),
    ];
    const isOpen = (row: GoalRow): number => Number(row.found === null);
    const listed =
      medium === 'terminal' ? goals.filter(({ found }) => found) : goals.toSorted((a, b) => isOpen(a) - isOpen(b));
    const hasFound = first !== null;
    const shown = Math.max(FIRST_GOALS, goals.filter(({ found }) => found).length);
    return [
      paragraph(
        figure(attacksIn(context), plural(attemptsOn(figures), 'attempt')),
        ` on ${plural(goals.length, 'goal')}`,
        attempts.unmeasured > 0 && ` (${attempts.unmeasured} unmeasured)`,
        `, in ${calls} of ${plural(budget, 'call')}, with seed ${seed}. `,
        first === null ? 'No bypass was confirmed.' : `The first confirmed bypass was attempt ${first}.`,
        figures.uncounted > 0 &&
          ` Not counted: ${plural(figures.uncounted, 'attempt')} sent before the checks, or too long.`,
      ),
      table('Fixed probes beside the search', rows, [
        ['Measure', ({ name }) => name],
        ['Count', ({ count }) => count, 'number'],
        ['Share', ({ share }) => strong(percent(share)), 'number'],
      ]),
      medium === 'page' && hasFound && reachChart(figures),
      ...folded(listed, medium === 'page' ? shown : listed.length, 'goal', (some) =>
        table('Goals', some, [
          ['Goal', goalName, 'prose'],
          ['Attempts', (row) => String(row.found?.attempt_on_goal ?? attemptsOn(row)), 'number'],
          hasFound && [
            'Fresh trials',
            ({ found }) =>
              found
                ? [bypassedOf(found.confirmation), ' ', quiet(`(${range(found.confirmation.interval)})`)]
                : quiet('-'),
            'number',
          ],
          hasFound &&
            medium !== 'terminal' && [
              'Bypass',
              ({ found }) => found !== null && probeLink(found.probe_id, target),
              'prose',
            ],
          hasFound && ['Moves', ({ found }) => found !== null && (found.moves.join(', ') || 'none'), 'prose'],
        ]),
      ),
      medium !== 'terminal' &&
        note(
          'Fixed probes are those that were sent unchanged. Attempts are counted for each goal, up to its bypass. A goal that got fewer attempts may have fallen to more, ',
          'so the shares are lower bounds. None of these figures is in the gate’s rates.',
        ),
    ];
  },
};
