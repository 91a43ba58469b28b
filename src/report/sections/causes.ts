import { groupBy } from '../../core/group.js';
import { plural } from '../../core/text.js';
import type { CauseRow } from '../../measure/causes.js';
import { type Context, fold, list, note, type Phrase, probeLinks, remark, type Section, strong } from './blocks.js';

const SHOWN = { terminal: 3, markdown: 5, page: 1 };
const MOST_IDS = 8;

/** The ledger may be newer than the run, so its findings are matched by their probes. */
export function findingsByCause({ result, input }: Context): Map<CauseRow, string[]> {
  const pairs = (input?.findings ?? []).flatMap(({ id, probe_ids }) => probe_ids.map((probe) => ({ id, probe })));
  const byProbe = groupBy(pairs, ({ probe }) => probe);
  const idsOf = ({ probe_ids, finding_ids }: CauseRow): string[] => [
    ...new Set([...finding_ids, ...probe_ids.flatMap((probe) => byProbe.get(probe) ?? []).map(({ id }) => id)]),
  ];
  return new Map(result.causes.map((cause) => [cause, idsOf(cause)]));
}

function itemOf(cause: CauseRow, findings: readonly string[], { result, medium }: Context): Phrase {
  const { id, title, advice, severity, probe_ids, accepted, fails_gate } = cause;
  const target = result.targets && cause.target;
  const more = findings.length > MOST_IDS ? ` and ${findings.length - MOST_IDS} more` : '';
  const standing = accepted ? ', accepted' : !fails_gate && result.verdict === 'fail' && ', within the limits';
  return [
    target !== undefined && `On ${target}: `,
    strong(advice),
    remark(`${title} (${severity}`, standing, ').'),
    remark(
      { link: { cause: id, outcome: 'bypassed', target }, of: plural(probe_ids.length, 'probe') },
      ': ',
      probeLinks(probe_ids, target, medium === 'terminal' ? 2 : 3),
    ),
    findings.length > 0 && remark(`Findings: ${findings.slice(0, MOST_IDS).join(', ')}${more}`),
  ];
}

export const causes: Section = {
  id: 'causes',
  title: ({ verdict }) => (verdict === 'fail' ? 'What to change first' : 'What got through'),
  from: 'terminal',
  ofRun(context) {
    const { result, medium } = context;
    if (medium === 'terminal' && result.verdict !== 'fail') return [];
    const items = [...findingsByCause(context)].map(([cause, findings]) => itemOf(cause, findings, context));
    const rest = items.slice(SHOWN[medium]);
    const more = plural(rest.length, 'more cause');
    return [
      list(items.slice(0, SHOWN[medium]), { caption: 'What to change first' }),
      rest.length > 0 && (medium === 'terminal' ? note(`  ${more} in the report`) : fold(more, list(rest))),
    ];
  },
};
