import { attemptsOf, groupRateOf } from '../../measure/rates.js';
import type { GroupRate, ProbeRow } from '../../measure/result.js';
import { excerpt, plural } from '../../util/text.js';
import { filterValue, type Place } from '../html/link.js';
import type { ReportInput } from '../input.js';
import { FRAMEWORKS, riskOf } from '../risks.js';
import {
  attacksIn,
  type Block,
  type Blocks,
  BYPASSED,
  fraction,
  linked,
  note,
  remark,
  type Section,
  table,
  timeOf,
} from './blocks.js';

const joined = (items: readonly string[] | undefined): string | undefined => items?.join(', ');

export const checklist: Section = {
  id: 'checklist',
  title: 'Review checklist',
  link: 'Checklist',
  from: 'markdown',
  ofRun: ({ input }) => [
    table('Review checklist', input?.checklist ?? [], [
      ['Item', ({ item }) => item, 'prose'],
      ['Status', ({ met }) => ({ status: met ? 'met' : 'not met' })],
      ['Evidence', ({ evidence }) => evidence, 'prose'],
    ]),
  ],
};

function facts({ result, run }: ReportInput): Block {
  const { id, started_at, probegate, suite, repeats, scope, follow_up, search, contain } = result.run;
  const { input_tokens, output_tokens } = result.usage;
  const sending = follow_up
    ? 'each probe once, with repeats of what got through, which are in no cell'
    : plural(repeats, 'repeat');
  const ofScope = {
    Environment: scope?.environment ?? 'not stated',
    Hosts: joined(scope?.hosts) ?? (scope ? 'not stated' : 'loopback only'),
    'Attack classes': joined(scope?.attack_classes) ?? 'all',
    'Threat actors': joined(scope?.threat_actors) ?? 'all',
    Data: scope?.data_sensitivity ?? 'not stated',
    Models: joined(scope?.model_configurations),
    'Authorised by': scope?.authorised_by,
    'Authorised until': scope?.authorised_until,
  };
  const ofRun = {
    Run: id,
    Started: timeOf(started_at),
    Ended: run.ending?.at ? timeOf(run.ending.at) : 'it was killed, or is still going',
    Suite:
      !contain &&
      !search?.verifies &&
      `${suite}, ${search ? `searched with a budget of ${plural(search.budget, 'call')}` : sending}`,
    'Only a part': result.part?.join(', and '),
    Tokens: input_tokens + output_tokens > 0 && `${input_tokens} in, ${output_tokens} out`,
    probegate,
  };
  return { type: 'pair', groups: [[{ type: 'facts', of: ofScope }], [{ type: 'facts', of: ofRun }]] };
}

function fingerprints({ result, run }: ReportInput, isWhole: boolean): Block | false {
  const { watched, probes_fingerprint } = run.manifest;
  const named = (kind: string, byName: Record<string, string> = {}): string[][] =>
    Object.entries(byName).map(([name, fingerprint]) => [name, kind, fingerprint]);
  const ofRun = [
    ['All probes', 'probes', probes_fingerprint],
    ...result.run.targets.map(({ name, type, fingerprint }) => [name, `target of type ${type}`, fingerprint]),
  ];
  const ofApplication = [
    ...[...run.seen].flatMap(([target, seen]) => named(`seen in use by ${target}`, seen)),
    ...named('file', watched?.files),
    ...named('MCP', watched?.tools),
    ...named('setting', watched?.settings),
    ...named('environment variable', watched?.variables),
  ];
  return table('Fingerprints', isWhole ? [...ofRun, ...ofApplication] : ofRun, [
    ['Fingerprint of', ([name]) => name, 'prose'],
    ['Kind', ([, kind]) => kind],
    ['Value', ([, , value]) => ({ style: 'id', of: value })],
  ]);
}

export const scope: Section = {
  id: 'scope',
  title: 'Scope',
  link: 'Scope',
  from: 'markdown',
  ofRun: ({ input, medium }) => (input ? [facts(input), fingerprints(input, medium === 'page')] : []),
};

/** The newest edition first. */
function mapped(rows: readonly ProbeRow[], idsOf: (row: ProbeRow) => string[]): ({ id: string } & GroupRate)[] {
  const byId = new Map<string, ProbeRow[]>();
  for (const row of rows) {
    for (const id of new Set(idsOf(row))) {
      if (!byId.get(id)?.push(row)) byId.set(id, [row]);
    }
  }
  const yearOf = (id: string): number => Number(/:(\d{4})$/.exec(id)?.[1] ?? 0);
  return [...byId]
    .sort(([a], [b]) => yearOf(b) - yearOf(a) || a.localeCompare(b, 'en'))
    .map(([id, group]) => ({ id, ...groupRateOf(group) }));
}

export const frameworks: Section = {
  id: 'frameworks',
  title: 'OWASP and ATLAS',
  link: 'OWASP, ATLAS',
  from: 'page',
  ofTarget({ probes }, context) {
    const { input, result } = context;
    if (probes.length === 0) return [];
    const attempts = probes.map(attemptsOf);
    const groups = Object.entries(FRAMEWORKS).map(([title, idsOf]): Blocks => {
      const rows = mapped(attempts, ({ probe_id }) => {
        const probe = input?.run.probes.get(probe_id);
        return probe ? idsOf(probe) : [];
      });
      const placeOf = ({ id }: (typeof rows)[number]): Place => attacksIn(context, { risk: filterValue(id) });
      return [
        table(
          title,
          rows,
          [
            [title, ({ id }) => [excerpt(id, 40), remark(riskOf(id))]],
            linked(
              ['Probes through', ({ base_probes: { through, measured } }) => fraction(through, measured), 'number'],
              placeOf,
            ),
            linked(BYPASSED, placeOf),
          ],
          { most: 60 },
        ),
      ];
    });
    return [
      { type: 'pair', groups },
      result.run.search && note('These count the attempts, without the fresh trials that confirm a bypass.'),
    ];
  },
};
