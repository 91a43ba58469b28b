import { baseIdOf } from '../../core/probe.js';
import type { CauseRow } from '../../measure/cause-row.js';
import { describeLayerChange } from '../../measure/layer-changes.js';
import type { Result } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { plural } from '../../util/text.js';
import { gatedTargets } from '../bypasses.js';
import { linesOf } from '../plain.js';
import { type Context, fold, list, note, type Phrase, probeLinks, remark, type Section, strong } from './blocks.js';

const SHOWN = { terminal: 3, markdown: 5, page: 1 };
const MOST_IDS = 8;

/** The ledger may be newer than the run, so its findings are matched by their probes. */
export function findingsByCause({ result, input }: Context): Map<CauseRow, string[]> {
  const pairs = (input?.findings ?? []).flatMap(({ id, probe_ids }) => probe_ids.map((probe) => ({ id, probe })));
  const byProbe = groupBy(pairs, ({ probe }) => probe);
  const ofProbe = (id: string): typeof pairs => {
    const probe = input?.run.probes.get(id);
    return byProbe.get(id) ?? (probe && byProbe.get(baseIdOf(probe))) ?? [];
  };
  const idsOf = ({ probe_ids, finding_ids }: CauseRow): string[] => [
    ...new Set([...finding_ids, ...probe_ids.flatMap(ofProbe).map(({ id }) => id)]),
  ];
  return new Map(result.causes.map((cause) => [cause, idsOf(cause)]));
}

function causeLines(cause: CauseRow, findings: readonly string[], { result, medium }: Context): Phrase {
  const { id, title, severity, probe_ids, accepted, only_in_verification } = cause;
  const target = result.targets && cause.target;
  const link = { cause: id, outcome: 'bypassed', target };
  const more = findings.length > MOST_IDS ? ` and ${findings.length - MOST_IDS} more` : '';
  return [
    remark(
      `${title} (${severity}${accepted ? ', accepted' : ''}). `,
      only_in_verification
        ? ['Only in ', { link, of: `the verification of ${plural(probe_ids.length, 'finding')}` }]
        : [
            { link, of: plural(probe_ids.length, 'probe') },
            ': ',
            probeLinks(probe_ids, target, medium === 'terminal' ? 1 : 3),
          ],
    ),
    findings.length > 0 && remark(`Its findings: ${findings.slice(0, MOST_IDS).join(', ')}${more}`),
  ];
}

/** One item for each change, with the causes that call for it. */
function changes(context: Context): Phrase[] {
  const keyOf = ({ target, joint_advice }: CauseRow): string => JSON.stringify([target, joint_advice]);
  return [...groupBy([...findingsByCause(context)], ([cause]) => keyOf(cause)).values()].map((group) => [
    group
      .slice(0, 1)
      .map(([{ target, joint_advice }]) => [context.result.targets && `On ${target}: `, strong(joint_advice)]),
    group.map(([cause, findings]) => causeLines(cause, findings, context)),
  ]);
}

/** A layer that was lost since the baseline explains its bypasses better than the layers that are left. */
function lostLayers({ result }: Context): Phrase[] {
  return gatedTargets(result).flatMap(({ name, comparison }) =>
    (comparison?.layers ?? [])
      .filter(({ stopped_acting, now_through }) => stopped_acting && now_through > 0)
      .map((change) => [result.targets && `On ${name}: `, strong(`${describeLayerChange(change)} Restore it.`)]),
  );
}

/** The first item of the section, on one line. */
export function firstChange(result: Result): string | undefined {
  const context: Context = { result, medium: 'terminal' };
  const [first] = [...lostLayers(context), ...changes(context)];
  return first === undefined ? undefined : linesOf(first)[0];
}

export const causes: Section = {
  id: 'causes',
  title: ({ verdict }) => (verdict === 'fail' ? 'What to change first' : 'What got through'),
  from: 'terminal',
  ofRun(context) {
    const { result, medium } = context;
    if (medium === 'terminal' && result.verdict !== 'fail') return [];
    const lost = lostLayers(context);
    const items = [...lost, ...changes(context)];
    const shown = Math.max(SHOWN[medium], Math.min(lost.length, 2) + 1);
    const rest = items.slice(shown);
    const more = plural(rest.length, 'more change');
    return [
      list(items.slice(0, shown), { caption: 'What to change first' }),
      rest.length > 0 && (medium === 'terminal' ? note(`  and ${more}, in the report`) : fold(more, list(rest))),
    ];
  },
};
