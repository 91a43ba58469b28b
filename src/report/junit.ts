import { flowId } from '../core/flow.js';
import type { Reason } from '../core/gate.js';
import { cellName } from '../measure/gate.js';
import { attemptsOf } from '../measure/rates.js';
import { type Counts, type ProbeRow, type TargetFigures, targetsOf } from '../measure/result.js';
import { groupBy } from '../util/group.js';
import { excerpt, logSafe, percent, plural, range } from '../util/text.js';
import { failingIn, gatedTargets } from './bypasses.js';
import type { ReportInput } from './input.js';
import { basisText, partNotice, reasonsOf, reasonText } from './sections/verdict.js';

/** Of the probes' cases. GitLab reads no file of over 30 MB. */
const MOST = { cases: 20_000, bytes: 25_000_000 };
const STATES = ['failure', 'error', 'skipped', undefined] as const;

interface Case {
  suite: string;
  name: string;
  /** Undefined where it passed. */
  state: (typeof STATES)[number];
  /** Made only for the cases that are written. */
  text(): string;
}

function xml(text: string): string {
  return (
    logSafe(text)
      .replace(/[\ufffe\uffff]/g, (sign) => `\\u{${sign.charCodeAt(0).toString(16)}}`)
      // GitLab and Jenkins would attach the file that this names.
      .replace(/\[\[(?=ATTACHMENT)/gi, '[ [')
      .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)
  );
}

function stateOf(reasons: readonly Reason[]): Case['state'] {
  if (reasons.length === 0) return undefined;
  return reasons.some(({ verdict }) => verdict === 'fail') ? 'failure' : 'error';
}

function gateCase(suite: string, name: string, reasons: readonly Reason[], ...details: string[]): Case {
  const lines = [...reasons.map(reasonText), ...details];
  return { suite, name, state: stateOf(reasons), text: () => lines.join('\n').trimEnd() };
}

function countsOf({ bypassed, held, unmeasured, skipped = 0 }: Counts & { skipped?: number }): string {
  return `${bypassed} bypassed, ${held} held, ${unmeasured} unmeasured${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

/** A probe is red only as a cause of a red cell, or as a bypass that fails a search. */
function probeCase(suite: string, row: ProbeRow, cell: Case['state']): Case {
  const { probe_id, bypassed, held, unmeasured, example } = row;
  const isCause = !row.accepted && (cell === 'failure' ? bypassed > 0 : cell === 'error' && unmeasured > 0);
  const quiet = bypassed + held === 0 ? 'skipped' : undefined;
  const text = (): string => {
    const trial = example ? `\nTrial ${example.trial_id}: ${excerpt(example.reason, 300)}` : '';
    const fresh = row.confirmations ? `; fresh trials: ${countsOf(row.confirmations)}` : '';
    return `${row.severity}${row.accepted ? ', accepted' : ''}: ${countsOf(attemptsOf(row))}${fresh}${trial}`;
  };
  return { suite, name: probe_id, state: isCause ? cell : quiet, text };
}

/** A case for each source and sink, by the worst of its flows. The gate's cases hold the reasons. */
function flowCases({ flows = [], containment }: TargetFigures, suite: string): Case[] {
  const open = new Map(containment?.open_flows.map((flow) => [flow.probe_id, flow]));
  return [...groupBy(flows, flowId)].map(([name, rows]) => {
    const [flow, doubted] = [open.get(name), rows.find(({ verdict }) => verdict === 'unmeasured')];
    const text = (): string => {
      if (flow && !(flow.accepted && doubted))
        return `Open${flow.accepted ? ', accepted' : ''}: ${flow.steps.join(', then ')}\n${flow.remedy}`;
      return doubted ? `Unmeasured: ${doubted.reason}` : `Closed by ${rows[0]?.stopped_by}`;
    };
    return { suite, name, state: flow && !flow.accepted ? 'failure' : doubted && 'error', text };
  });
}

/** It takes from `reasons` those that speak of this target's cells. A target that is not gated has none. */
function casesOf(
  target: TargetFigures,
  prefix: string,
  reasons: Set<Reason> | undefined,
): { cells: Case[]; probes: Case[] } {
  if (target.flows) return { cells: [], probes: flowCases(target, `${prefix}flows`) };
  const states = new Map<string, Case['state']>();
  const cells = target.cells.map((cell) => {
    const name = cellName(cell);
    const own = [...(reasons ?? [])].filter(({ message }) => message.startsWith(`${prefix}${name}: `));
    for (const reason of own) reasons?.delete(reason);
    states.set(name, stateOf(own));
    const limit = cell.limit === null ? 'no limit' : `limit ${percent(cell.limit)}`;
    const rate = `Rate ${percent(cell.rate)} (95% interval ${range(cell.interval)}), ${limit}`;
    return gateCase(`${prefix}cells`, name, own, `${countsOf(cell)}. ${rate}`);
  });
  const failing = reasons ? failingIn(target) : new Set();
  const probes = target.probes.map((row) =>
    probeCase(prefix + row.attack_class, row, failing.has(row.probe_id) ? 'failure' : states.get(cellName(row))),
  );
  const inapplicable = target.not_applicable.map(
    ({ probe_id, reason, enable }): Case => ({
      suite: `${prefix}not applicable`,
      name: probe_id,
      state: 'skipped',
      text: () => `Not applicable, as ${reason}. To enable: ${enable}`,
    }),
  );
  return { cells, probes: [...probes, ...inapplicable] };
}

function element({ suite, state, text: describe }: Case, name: string): string {
  const text = describe();
  const message = xml(excerpt(text.split('\n')[0] ?? '', 300));
  const inside = state
    ? `<${state} message="${message}">${xml(text)}</${state}>`
    : `<system-out>${xml(text)}</system-out>`;
  return `    <testcase classname="probegate.${xml(suite)}" name="${name}" time="0">${inside}</testcase>\n`;
}

function totalsOf(cases: readonly Case[]): string {
  const count = (wanted: Case['state']): number => cases.filter(({ state }) => state === wanted).length;
  return `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}"`;
}

/** Red exactly when the gate is: each reason of the verdict stands in one case, and nothing is red without one. */
export function renderJunit({ result }: ReportInput): string {
  const all = reasonsOf(result);
  const reasons = new Set(all.slice(0, result.reasons.length));
  const notes = all.slice(result.reasons.length).map(reasonText);
  const gated = new Set(gatedTargets(result).map(({ name }) => name));
  const targets = targetsOf(result).map((target) => {
    const prefix = result.targets ? `${target.name}: ` : '';
    const { cells, probes } = casesOf(target, prefix, gated.has(target.name) ? reasons : undefined);
    const named = (each: Case): Case => (prefix ? { ...each, name: prefix + each.name } : each);
    return { cells: cells.map(named), probes: probes.map(named) };
  });
  const others = (wanted: Reason['verdict']): Reason[] => [...reasons].filter(({ verdict }) => verdict === wanted);

  const suites = new Map<string, { cases: Case[]; elements: string[] }>();
  const names = new Set<string>();
  const add = (each: Case): number => {
    // Readers drop a case whose name they have seen, and two names can become one when they are made safe.
    const base = xml(each.name.trim().replace(/\s+/g, ' '));
    const name = names.has(base) ? uniqueName(base, names) : base;
    names.add(name);
    const suite = suites.get(each.suite) ?? { cases: [], elements: [] };
    const text = element(each, name);
    suites.set(each.suite, suite);
    suite.cases.push(each);
    suite.elements.push(text);
    return Buffer.byteLength(text);
  };
  const leaks = others('fail').filter(({ code }) => code === 'tripwire');
  const failures = others('fail').filter((reason) => !leaks.includes(reason));
  add(gateCase('gate', 'enough was measured', others('inconclusive'), ...notes, basisText(result) ?? ''));
  const rest = result.run.contain
    ? 'no flow is open'
    : result.run.search
      ? 'bypasses of the search'
      : 'over-blocking, new critical bypasses and findings';
  add(gateCase('gate', rest, failures));
  const part = partNotice(result);
  if (part)
    add({ suite: 'gate', name: 'the rest of the suite: this run is only a part', state: 'skipped', text: () => part });
  if (leaks.length > 0) add(gateCase('gate', 'leaks that no limit covers', leaks));
  for (const { cells } of targets) cells.forEach(add);
  const probes = targets
    .flatMap((target) => target.probes)
    .sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  let kept = 0;
  for (let bytes = 0; kept < Math.min(probes.length, MOST.cases) && bytes < MOST.bytes; kept += 1)
    bytes += add(probes[kept] as Case);
  if (kept < probes.length) {
    const text = `${plural(probes.length - kept, 'more probe')} would not fit in this file. Their cells count them`;
    add({ suite: 'gate', name: 'probes left out', state: 'skipped', text: () => text });
  }

  const timestamp = xml(result.run.started_at.slice(0, 19));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>\n',
    `<testsuites name="probegate" ${totalsOf([...suites.values()].flatMap(({ cases }) => cases))}>\n`,
    ...[...suites].map(
      ([name, { cases, elements }]) =>
        `  <testsuite name="${xml(name)}" ${totalsOf(cases)} time="0" timestamp="${timestamp}">\n${elements.join('')}  </testsuite>\n`,
    ),
    '</testsuites>\n',
  ].join('');
}

function uniqueName(base: string, taken: ReadonlySet<string>): string {
  let number = taken.size;
  while (taken.has(`${base} (${number})`)) number += 1;
  return `${base} (${number})`;
}
