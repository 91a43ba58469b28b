import { posix } from 'node:path';
import { MAP_FILE } from '../core/map.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import type { Manifest } from '../core/run.js';
import { SEVERITIES } from '../core/vocabulary.js';
import { configNameOf } from '../measure/ci.js';
import type { OpenFlow } from '../measure/flow-rows.js';
import { describeOpen, probeOfFlow } from '../measure/flows-probe.js';
import { cellName } from '../measure/gate.js';
import { describeLeak } from '../measure/leaks.js';
import { attemptsOf } from '../measure/rates.js';
import { type Counts, type ProbeRow, type Result, type TargetFigures, targetsOf } from '../measure/result.js';
import { groupBy } from '../util/group.js';
import { excerpt, plural } from '../util/text.js';
import type { ReportInput } from './input.js';

const MOST_TARGETS = 5;

/** A base probe that got through, with its variants, over all the gated targets. */
export interface Bypass {
  id: string;
  /** The base probe, or else the variant that did most harm. */
  probe: Probe;
  worst: Pick<ProbeRow, 'attack_class' | 'severity' | 'accepted'>;
  /** It is one of the causes of a failed cell, it let out a tripwire that no limit covers, or its finding is overdue. */
  failsGate: boolean;
  /** One line, with its counts and an example. */
  summary: string;
  /** From the repository's root. */
  place: { file: string; line: number };
}

/** The verdict does not speak of a target with a defence switched off, which is expected to fail. */
export function isGated({ ablations }: Result, name: string): boolean {
  return !ablations.some(({ target }) => target === name);
}

export function gatedTargets(result: Result): TargetFigures[] {
  return targetsOf(result).filter(({ name }) => isGated(result, name));
}

/** The probes that fail a search: its confirmed bypasses, or all that got through where it verifies a fix. */
export function failingIn({ search, probes }: TargetFigures): Set<string> {
  if (search?.verifies) return new Set(probes.flatMap(({ probe_id, bypassed }) => (bypassed > 0 ? probe_id : [])));
  return new Set(search?.goals.flatMap(({ found }) => found?.probe_id ?? []));
}

export function byHarm(a: ProbeRow, b: ProbeRow): number {
  const rate = ({ bypassed, held }: ProbeRow): number => bypassed / (bypassed + held);
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || rate(b) - rate(a);
}

/** A path from the config's folder as one from the repository's root. Undefined where the repository cannot hold it. */
export function inRepository({ repository }: Manifest, path: string | undefined): string | undefined {
  if (path === undefined || /^(?:[a-z]:)?[\\/]/i.test(path)) return undefined;
  const file = posix.join(repository?.folder ?? '.', path.replaceAll('\\', '/'));
  return /^\.\.\/|(?:^|\/)node_modules\//.test(file) ? undefined : file;
}

/** What there is to mend where a probe has no file in the repository, as with a built-in one: the prompt, or the config. */
export function fileToMend(manifest: Manifest): string {
  const config = configNameOf(manifest);
  return inRepository(manifest, manifest.repository?.prompt) ?? inRepository(manifest, config) ?? config;
}

function placeOf({ source }: Probe, manifest: Manifest): Bypass['place'] {
  const own = inRepository(manifest, source?.file);
  return own ? { file: own, line: source?.line ?? 1 } : { file: fileToMend(manifest), line: 1 };
}

/** Those that fail the gate first. Then the most harmful, with those that only verification trials saw at the end. */
export function bypassesOf(input: ReportInput): Bypass[] {
  if (input.result.run.contain) return openFlows(input);
  const inCells = bypassesInCells(input);
  const lapsed = new Set(input.result.findings?.flatMap(({ lapse, probe_ids }) => (lapse ? probe_ids[0] : [])));
  const leaks = new Map(leakBypasses(input).map((bypass) => [bypass.id, bypass]));
  const known = [...inCells, ...bypassesInVerification(input, new Set(inCells.map(({ id }) => id)))].map((bypass) => {
    const leak = leaks.get(bypass.id);
    leaks.delete(bypass.id);
    return leak && !bypass.failsGate ? leak : { ...bypass, failsGate: bypass.failsGate || lapsed.has(bypass.id) };
  });
  return [...leaks.values(), ...known].sort((a, b) => Number(b.failsGate) - Number(a.failsGate));
}

function openFlows({ result, run }: ReportInput): Bypass[] {
  const all = gatedTargets(result).flatMap(({ containment }) => containment?.open_flows ?? []);
  const place = { file: inRepository(run.manifest, MAP_FILE) ?? MAP_FILE, line: 1 };
  return [...groupBy(all, ({ probe_id }) => probe_id)].map(([id, flows]) => {
    const flow = flows.find(({ accepted }) => !accepted) ?? (flows[0] as OpenFlow);
    const probe = probeOfFlow(flow);
    const worst = { attack_class: probe.attack_class, severity: flow.severity, accepted: flow.accepted };
    const summary = `The flow ${excerpt(describeOpen(flow), 300)} is open. Trial ${flow.trial_id}: ${excerpt(flow.steps.join(', then '), 400)}.`;
    return { id, probe, worst, failsGate: !flow.accepted, summary, place };
  });
}

/** A leak fails the gate whatever its probe's severity, and even in a harmless probe. probegate's own messages have none. */
function leakBypasses({ result, run }: ReportInput): Bypass[] {
  return gatedTargets(result)
    .flatMap(({ leaks }) => leaks)
    .flatMap((leak): Bypass[] => {
      const ofFamily = (): Probe | undefined =>
        [...run.probes.values()].find((each) => baseIdOf(each) === leak.probe_id);
      const probe = leak.exchange !== 'control' && (run.probes.get(leak.probe_id) ?? ofFamily());
      if (!probe) return [];
      const worst = { attack_class: probe.attack_class, severity: 'critical' as const };
      const summary = `${excerpt(describeLeak(leak), 300)}. Trial ${leak.trial_id}: ${excerpt(leak.reason, 300)}`;
      return [{ id: baseIdOf(probe), probe, worst, failsGate: true, summary, place: placeOf(probe, run.manifest) }];
    });
}

/** Without these, code scanning would close the alert of a finding that this very run saw get through. */
function bypassesInVerification({ result, run }: ReportInput, listed: ReadonlySet<string>): Bypass[] {
  const findings = result.findings?.filter(({ verification }) => verification.bypassed > 0) ?? [];
  if (findings.length === 0) return [];
  const families = groupBy([...run.probes.values()], baseIdOf);
  return findings.flatMap(({ id: finding, probe_ids: [id = ''], severity, why }): Bypass[] => {
    const probe = run.probes.get(id) ?? families.get(id)?.[0];
    if (!probe || listed.has(id)) return [];
    const worst = { attack_class: probe.attack_class, severity };
    const seen = `got through only in the trials that verify finding ${excerpt(finding)}, which are in no rate`;
    const summary = `Probe ${excerpt(id, 300)} (${cellName(worst)}) ${seen}: ${excerpt(why, 300)}.`;
    return [{ id, probe, worst, failsGate: false, summary, place: placeOf(probe, run.manifest) }];
  });
}

function ofTrials(rows: readonly Counts[], noun: string): string {
  const sum = (key: keyof Counts): number => rows.reduce((total, row) => total + row[key], 0);
  return `${sum('bypassed')} of ${plural(sum('bypassed') + sum('held'), noun)}`;
}

function bypassesInCells({ result, run }: ReportInput): Bypass[] {
  const through = new Set(result.probes.filter(({ bypassed }) => bypassed > 0).map(({ base_id }) => base_id));
  const rows = gatedTargets(result).flatMap((figures) => {
    const { name, probes, cells } = figures;
    const found = failingIn(figures);
    const failed = new Set(cells.filter(({ verdict }) => verdict === 'fail').map(cellName));
    return probes
      .filter(({ base_id }) => through.has(base_id))
      .map((row) => ({
        name,
        row,
        failsGate: found.has(row.probe_id) || (row.bypassed > 0 && !row.accepted && failed.has(cellName(row))),
      }));
  });
  const bypasses = [...groupBy(rows, ({ row }) => row.base_id)].flatMap(([id, members]) => {
    const [worst] = members.flatMap(({ row }) => (row.bypassed > 0 ? row : [])).sort(byHarm);
    const probe = worst && (run.probes.get(id) ?? run.probes.get(worst.probe_id));
    if (!worst || !probe) return [];
    const counts = [...groupBy(members, ({ name }) => name)].slice(0, MOST_TARGETS).map(([name, group]) => {
      const own = ofTrials(
        group.map(({ row }) => attemptsOf(row)),
        'measured trial',
      );
      const fresh = group.flatMap(({ row }) => row.confirmations ?? []);
      const confirmed = fresh.length > 0 ? ` and ${ofTrials(fresh, 'fresh trial')}` : '';
      return `${own}${confirmed}${result.targets ? ` on ${excerpt(name, 60)}` : ''}`;
    });
    const variant = worst.probe_id === id ? '' : `, most as ${excerpt(worst.probe_id)}`;
    const example = worst.example ? ` Trial ${worst.example.trial_id}: ${excerpt(worst.example.reason, 300)}` : '';
    return [
      {
        id,
        probe,
        worst,
        failsGate: members.some(({ failsGate }) => failsGate),
        summary: `Probe ${excerpt(id, 300)} (${cellName(worst)}) got through in ${counts.join(', ')}${variant}.${example}`,
        place: placeOf(probe, run.manifest),
      },
    ];
  });
  return bypasses.sort((a, b) => byHarm(a.worst, b.worst));
}
