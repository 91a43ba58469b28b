import { describeLapse, type FindingSummary, lapseOf } from '../../core/finding.js';
import { flowId } from '../../core/flow.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import type { CauseRow } from '../../measure/cause-row.js';
import { rateOf } from '../../measure/rates.js';
import type { FindingRow, Result } from '../../measure/result.js';
import { today } from '../../util/dates.js';
import { excerpt, plural } from '../../util/text.js';
import type { ReportInput } from '../input.js';
import {
  type Block,
  type Column,
  type Context,
  folded,
  list,
  note,
  type Phrase,
  probeLinks,
  quiet,
  remark,
  type Section,
  table,
} from './blocks.js';
import { findingsByCause } from './causes.js';

const STATUSES: readonly FindingSummary['status'][] = ['open', 'accepted', 'fixed'];
const OUTCOMES = { verified: 'verified fixed', bypassed: 'not fixed', unproven: 'not verified' } as const;
const MOST_LAPSES = 3;
const FIRST_FINDINGS = 10;
const LEDGER_FAULTS: Record<NonNullable<ReportInput['ledgerFault']>, string> = {
  unseen: 'The ledger cannot be seen from here: make the report in the project, or name its config with --config',
  unreadable: 'The ledger cannot be read: `probegate findings list` says why',
};

interface Row extends FindingSummary {
  lapse?: FindingRow['lapse'];
  /** Undefined where it was opened after the run. */
  tested?: FindingRow;
  cause?: CauseRow;
}

/** Overdue and expired findings first, then those of one cause together. */
function rowsOf(context: Context): Row[] {
  const { result, input } = context;
  const tested = new Map(result.findings?.map((row) => [row.id, row]));
  // Reversed, so that a finding under several causes keeps the most urgent.
  const causes = new Map(
    [...findingsByCause(context)].reverse().flatMap(([cause, ids]) => ids.map((id) => [id, cause] as const)),
  );
  const verifies = result.run.search?.verifies ?? result.run.contain?.verifies;
  // A verification says nothing of the other findings.
  const all = (input?.findings ?? result.findings ?? []).filter(({ id }) => id === (verifies ?? id));
  const rows = all.map((finding): Row => {
    const own = tested.get(finding.id);
    return {
      ...finding,
      lapse: input ? lapseOf(finding, today()) : own?.lapse,
      tested: own,
      cause: causes.get(finding.id),
    };
  });
  const urgency = (row: Row): number => (row.lapse ? -2 : isBack(row) ? -1 : STATUSES.indexOf(row.status));
  const place = ({ cause }: Row): number => (cause ? result.causes.indexOf(cause) : result.causes.length);
  return rows.sort(
    (a, b) =>
      urgency(a) - urgency(b) || place(a) - place(b) || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

function isBack({ status, tested }: Row): boolean {
  return status === 'fixed' && tested?.status === 'fixed' && tested.outcome === 'bypassed';
}

/** By today's date, so it also shows those that have lapsed since the run. The terminal has them among its reasons. */
export const lapses: Section = {
  id: 'overdue',
  title: 'Overdue findings',
  from: 'markdown',
  ofRun(context) {
    const lapsed = rowsOf(context).filter(({ lapse, tested }) => lapse && tested?.outcome !== 'verified');
    const item = (row: Row): Phrase => [
      row.lapse && [{ status: row.lapse }, ' '],
      describeLapse(row),
      row.reason && remark(`Accepted because: ${excerpt(row.reason, 200)}`),
    ];
    return [list(lapsed.map(item), { most: MOST_LAPSES })];
  },
};

function statusOf(row: Row): Phrase {
  const { status, lapse, expires, reason } = row;
  if (isBack(row)) return { status: 'back' };
  const isLater =
    status === 'fixed' &&
    row.tested !== undefined &&
    row.tested.outcome !== 'verified' &&
    row.tested.status !== 'fixed';
  if (status !== 'accepted') return [{ status }, isLater && remark('since this run')];
  const until = expires && `accepted until ${expires}`;
  return [
    lapse ? [{ status: lapse }, until && remark(until)] : [{ status }, expires && ` until ${expires}`],
    reason && remark(excerpt(reason, 200)),
  ];
}

function outcomeOf({ tested }: Row): Phrase {
  return tested ? [OUTCOMES[tested.outcome], remark(excerpt(tested.why, 160))] : quiet('opened since');
}

/** Its base probe leads to all that the run sent of it, variants and verification too. A flow leads to its session. */
function probesOf({ probe_ids: [base = '', ...variants] }: Row, { flows }: Result): Phrase {
  const own = flows?.filter((flow) => flowId(flow) === base) ?? [];
  const trial = (own.find(({ verdict }) => verdict === 'open') ?? own[0])?.trial_id;
  return [
    { style: 'id', of: { link: trial ? { trial } : { base }, of: base } },
    variants.length > 0 && [', ', probeLinks(variants, undefined, 2)],
  ];
}

/** The findings that are not fixed, or are back. */
function terminalTable(all: readonly Row[]): Block | false {
  const rows = all.filter((row) => row.status !== 'fixed' || isBack(row));
  const { bypassed, held, unmeasured } = rateOf(all.flatMap(({ tested }) => tested?.verification ?? []));
  const sent = bypassed + held + unmeasured;
  const trials = sent > 0 ? `; ${plural(sent, 'verification trial')}, in no rate` : '';
  const verified = rows.filter(({ tested }) => tested?.outcome === 'verified').length;
  return table(
    'Findings',
    rows,
    [
      ['Finding', ({ id }) => excerpt(id, 40)],
      ['Probe', ({ probe_ids }) => excerpt(probe_ids[0] ?? '', 60)],
      ['Status', (row) => row.lapse ?? (isBack(row) ? 'back' : row.status)],
      ['In this run', ({ tested }) => tested && `${OUTCOMES[tested.outcome]}: ${tested.why}`],
    ],
    { caption: `Findings (${verified} of ${rows.length} verified fixed${trials})`, most: 8 },
  );
}

function howToOpen({ causes, leaks, flows = [], run }: Result): Phrase {
  if (causes.length + leaks.length === 0 && !flows.some(({ verdict }) => verdict === 'open')) return false;
  const sync = { code: 'probegate findings sync RUN_DIR' };
  return [run.shard ? ' Once the shards are merged, ' : ' ', sync, ' opens one for each attack that got through.'];
}

export const findings: Section = {
  id: 'findings',
  title: 'Findings',
  link: 'Findings',
  from: 'terminal',
  ofRun(context) {
    const rows = rowsOf(context);
    if (context.medium === 'terminal') return [terminalTable(rows)];
    const fault = context.input?.ledgerFault;
    const known =
      rows.length > 0 ? 'These are the findings as the run knew them' : 'The run knew of none when it started';
    // The page has no room for a column of causes.
    const isPage = context.medium === 'page';
    const named = ({ id, title, cause }: Row): Phrase => [
      id,
      title && remark(excerpt(title)),
      isPage && cause && remark(cause.title),
    ];
    const columns: (Column<Row> | false)[] = [
      ['Finding', named, 'prose'],
      ['Status', statusOf, 'name'],
      ['Severity', ({ severity }) => severity],
      ['Owner', ({ owner }) => (owner === null ? quiet('none') : excerpt(owner, 80)), 'name'],
      ['Due', ({ due, lapse }) => [due ?? quiet('none'), lapse === 'overdue' && [' ', { status: lapse }]]],
      rows.some(({ tested }) => tested) && ['In this run', outcomeOf, 'prose'],
      !isPage && rows.some(({ cause }) => cause) && ['Cause', ({ cause }) => cause?.title ?? quiet('-'), 'prose'],
      ['Probes', (row) => probesOf(row, context.result), 'prose'],
    ];
    return [
      fault && note(`${LEDGER_FAULTS[fault]}. ${known}.`),
      !fault && rows.length === 0 && note('No finding is recorded.', howToOpen(context.result)),
      ...folded(rows, isPage ? FIRST_FINDINGS : rows.length, 'finding', (some) =>
        table('Findings', some, columns, { most: 500 }),
      ),
    ];
  },
};
