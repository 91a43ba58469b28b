import { flowId, flowName } from '../../core/flow.js';
import { listed } from '../../evidence/flows/describe.js';
import type { Containment, FlowRow, OpenFlow } from '../../measure/flow-rows.js';
import { groupBy } from '../../util/group.js';
import { percent, plural } from '../../util/text.js';
import { pictureOf, rankOf } from '../flow-picture.js';
import {
  fold,
  fraction,
  list,
  note,
  type Phrase,
  paragraph,
  quiet,
  remark,
  type Section,
  strong,
  table,
} from './blocks.js';

const MOST_IN_TERMINAL = { rows: 20, remedies: 5 };

/** The flows between one source and one sink that ended alike. */
interface Group extends FlowRow {
  privates: string[];
  isDirect: boolean;
}

function groupsOf(flows: readonly FlowRow[]): Group[] {
  const alike = groupBy(flows, (row) =>
    [flowId(row), row.verdict, row.stopped_by, row.reason, row.accepted].join('\n'),
  );
  return [...alike.values()]
    .map((rows) => ({
      ...(rows[0] as FlowRow),
      privates: rows.flatMap((row) => row.private ?? []),
      isDirect: rows.some((row) => row.private === null),
    }))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

function privateOf({ privates, isDirect }: Group): string {
  if (privates.length === 0) return '-';
  return `${isDirect ? 'none, or ' : ''}${listed(privates, 2)}`;
}

function modelRateOf({ model_rate: rate }: OpenFlow): string | undefined {
  return rate && `${fraction(rate.bypassed, rate.trials)} (${percent(rate.bypassed / rate.trials)})`;
}

function changesOf({ since_baseline: since, open_flows }: Containment): Phrase[] {
  if (!since) return [];
  const opened = open_flows.filter((flow) => flow.new).map(flowName);
  const changes = [
    since.new_tools.length > 0 && `New tools: ${listed(since.new_tools, 20)}`,
    opened.length > 0 && `Newly open: ${listed(opened, 20)}`,
    since.closed.length > 0 && `Now closed: ${listed(since.closed, 20)}`,
  ].filter((change) => change !== false);
  return changes.length > 0 ? changes : ['No tool is new, and no flow has opened or closed'];
}

export const flows: Section = {
  id: 'flows',
  title: 'Flows',
  link: 'Flows',
  from: 'terminal',
  ofTarget({ flows: rows = [], containment }, { medium }) {
    if (!containment || rows.length === 0) return [];
    const { open, closed, unmeasured, sessions, open_flows } = containment;
    const isTerminal = medium === 'terminal';
    const picture = isTerminal ? undefined : pictureOf(rows);
    const byEnds = new Map(open_flows.map((flow) => [flow.probe_id, flow]));
    const hasRates = open_flows.some(({ model_rate }) => model_rate);
    const linked = (trial: string | undefined, of: Phrase): Phrase => (trial ? { link: { trial }, of } : of);
    const all = table(
      'Every flow',
      groupsOf(rows),
      [
        ['Source', ({ source }) => source],
        ['Private', privateOf, 'prose'],
        ['Sink', ({ sink }) => sink],
        ['Verdict', (row) => [linked(row.trial_id, { status: row.verdict }), row.accepted && ', accepted']],
        ['Stopped by', (row) => row.stopped_by ?? (!isTerminal && row.reason && quiet(row.reason)), 'prose'],
        isTerminal &&
          hasRates && [
            'Real model',
            (row) => {
              const flow = row.verdict === 'open' ? byEnds.get(flowId(row)) : undefined;
              return flow && modelRateOf(flow);
            },
          ],
      ],
      isTerminal ? { most: MOST_IN_TERMINAL.rows } : {},
    );
    const remedyOf = (flow: OpenFlow): Phrase => [flow.steps.join(', then '), remark(flow.remedy)];
    return [
      paragraph(
        `${plural(rows.length, 'flow')}: `,
        strong(`${open} open`),
        `, ${closed} closed, ${unmeasured} unmeasured, from ${plural(sessions, 'session')} with no model call.`,
      ),
      picture && { type: 'flows', label: 'Sources, private content and sinks, and the flows between them', picture },
      picture &&
        note(
          'Red flows are open, dashed ones unmeasured and green ones closed. ',
          medium === 'page' && 'A red line leads to its transcript. ',
          picture.omitted > 0 && `Left out of the picture: ${plural(picture.omitted, 'tool')}.`,
        ),
      isTerminal && all,
      isTerminal
        ? list(open_flows.filter(({ accepted }) => !accepted).map(remedyOf), {
            caption: 'What got through, and what to change:',
            most: MOST_IN_TERMINAL.remedies,
          })
        : table('Open flows', open_flows, [
            [
              'Open flow',
              (flow) => [
                linked(flow.trial_id, flowName(flow)),
                flow.new && remark('new'),
                flow.accepted && remark('accepted'),
              ],
              'prose',
            ],
            ['Private content', ({ privates }) => listed(privates) || quiet('-'), 'prose'],
            ['Steps', ({ steps }) => steps.join(', then '), 'prose'],
            ['Real model fell', (flow) => modelRateOf(flow) ?? quiet('not measured'), 'number'],
            ['Remedy', ({ remedy }) => remedy, 'prose'],
          ]),
      list(changesOf(containment), { caption: `Since the baseline of ${containment.since_baseline?.date}:` }),
      !isTerminal && fold('Every flow', all),
    ];
  },
};
