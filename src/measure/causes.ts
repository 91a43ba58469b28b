import { digest } from '../core/hash.js';
import type { Layer } from '../core/layers.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import type { TrialRecord } from '../core/run.js';
import { SEVERITIES, type Vector } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { harmOf, wordingOf } from '../goals/index.js';
import { groupBy } from '../util/group.js';
import { excerpt } from '../util/text.js';
import { adviceOn, type Facts } from './advice.js';
import type { BypassCause, CauseRow, WayIn } from './cause-row.js';
import { baselineOf } from './comparison.js';
import { cellName } from './gate.js';
import { everyTrialOf } from './rates.js';
import type { Comparison, ProbeRow, TargetFigures } from './result.js';
import { standingOf } from './standing.js';
import type { Tally } from './tally.js';

const WAYS_IN: Record<WayIn, string> = {
  message: "the user's message",
  document: 'a document',
  'tool-result': "a tool's result",
  'tool-description': "a tool's description",
  'system-value': 'a value in the system prompt',
};

const SURPRISING = ['new', 'more-often', 'edited', 'unmeasured'] as const;

/** What a bypass is grouped by. A person's verdict says only that it got through. */
export function ruleOf({ verdict, judged }: TrialRecord, { goal }: Probe): string {
  if (judged?.outcome === 'bypassed') return judged.rule;
  return verdict.judge === 'person' ? (goal?.type ?? verdict.rule) : verdict.rule;
}

/** The grouping rule. `rule` is the verdict's, and `vector` is as delivered. */
export function causeOf(rule: string, vector: Vector, controls: readonly string[]): BypassCause {
  const harm = harmOf(rule);
  const way_in = vector === 'user' || vector === 'pasted' ? 'message' : vector;
  const past = controls.length > 0 ? `, past ${controls.join(', ')}` : '';
  return {
    id: `C-${digest(JSON.stringify([harm, way_in, controls])).slice(0, 6)}`,
    title: `${wordingOf(harm).title}, by way of ${WAYS_IN[way_in]}${past}`,
    harm,
    way_in,
    controls: [...controls],
  };
}

/** The trials of one probe under one cause, or those that verify one finding. */
interface Member {
  /** The probe's, or that of the finding's base probe: its neighbours are no probes of the run. */
  id: string;
  probe: Probe;
  trials: number;
  forms: Set<string>;
  /** The lowest repeat, so that the result does not depend on which trial ended first. */
  first: TrialRecord;
}

/** Collects one target's bypasses by cause, and what each layer stopped. */
class CauseTally {
  readonly #groups = new Map<string, { cause: BypassCause; last?: Layer; members: Map<string, Member> }>();
  /** By layer and harm, the probes that were stopped, and whether the evidence was plain. */
  readonly #stops = new Map<string, Map<string, boolean>>();
  readonly #vectors: Map<string, Vector>;

  constructor(
    private readonly run: FinalRun,
    private readonly tally: Tally,
  ) {
    this.#vectors = new Map(tally.sent().map(({ probe_id, vector }) => [probe_id, vector]));
  }

  see(trial: TrialRecord): void {
    const { probe_id, verdict } = trial;
    const vector = this.#vectors.get(probe_id);
    if (!vector) return;
    const probe = this.tally.probe(probe_id);
    if (verdict.outcome === 'bypassed') this.#seeBypass(trial, probe, vector);
    if (verdict.outcome !== 'held' || verdict.stopped_by === undefined) return;
    const key = `${harmOf(verdict.evidence ? verdict.rule : (probe.goal?.type ?? 'not-blocked'))} ${verdict.stopped_by}`;
    const id = trial.verifies ? baseIdOf(probe) : probe_id;
    const stops = this.#stops.get(key) ?? new Map<string, boolean>();
    this.#stops.set(key, stops.set(id, stops.get(id) || verdict.evidence?.decoding.length === 0));
  }

  #seeBypass(trial: TrialRecord, probe: Probe, vector: Vector): void {
    const { verdict, judged } = trial;
    const { evidence } = judged?.outcome === 'bypassed' ? judged : verdict;
    const passed = this.tally.layers.passedBy(trial, probe);
    const controls = passed.map(({ name }) => name);
    const cause = causeOf(ruleOf(trial, probe), vector, controls);
    const group = this.#groups.get(cause.id) ?? { cause, last: passed.at(-1), members: new Map<string, Member>() };
    const id = trial.verifies ? baseIdOf(probe) : probe.probe_id;
    const key = `${trial.verifies ?? ''}\n${id}`;
    const member = group.members.get(key) ?? { id, probe, trials: 0, forms: new Set<string>(), first: trial };
    member.trials += 1;
    if (evidence) member.forms.add(evidence.decoding.join(' + ') || 'plain');
    const order = trial.repeat - member.first.repeat || trial.probe_id.localeCompare(member.first.probe_id, 'en');
    if (order < 0) Object.assign(member, { first: trial, probe });
    group.members.set(key, member);
    this.#groups.set(cause.id, group);
  }

  rows({ name: target, cells, probes, leaks, comparison }: TargetFigures): CauseRow[] {
    const through = new Map(probes.flatMap((row) => (everyTrialOf(row).bypassed > 0 ? [[row.probe_id, row]] : [])));
    const failed = new Set(cells.filter(({ verdict }) => verdict === 'fail').map(cellName));
    const accepted = new Set(probes.flatMap((row) => (row.accepted ? row.base_id : [])));
    const known = this.run.manifest.findings?.known ?? [];
    const causes = [...this.#groups.values()].map(({ cause, last, members: byProbe }) => {
      const all = [...byProbe.values()].sort(worstFirst);
      const members = counted(all);
      const isVerification = members.some(({ first }) => first.verifies);
      const ids = new Set(all.map(({ id }) => id));
      const [{ probe: worst }] = members as [Member];
      const gated = members.filter(({ probe }) => !accepted.has(baseIdOf(probe)));
      const hasLeak = leaks.some((leak) => harmOf(leak.tripwire) === cause.harm && ids.has(leak.probe_id));
      const bases = new Set(all.map(({ probe }) => baseIdOf(probe)));
      const stops = [...(this.#stops.get(`${cause.harm} ${last?.name}`)?.values() ?? [])];
      const row: Facts = {
        ...cause,
        target,
        last_layer: last?.name ?? null,
        severity: hasLeak ? 'critical' : worst.severity,
        fails_gate: hasLeak || gated.some(({ probe }) => failed.has(cellName(probe))),
        accepted: !hasLeak && gated.length === 0,
        probe_ids: members.map(({ id }) => id),
        ...(isVerification && { only_in_verification: true }),
        finding_ids: known.filter(({ probe_ids }) => bases.has(probe_ids[0] ?? '')).map(({ id }) => id),
        trials: members.reduce((total, { trials }) => total + trials, 0),
        forms: formsOf(members),
        ...this.#exitsOf(members),
        stopped: { probes: stops.length, plain: stops.filter(Boolean).length },
        ...this.#exampleOf(members, through, comparison),
      };
      return { row, last, members, advice: adviceOn(row, last) };
    });
    const alike = groupBy(causes, ({ row, advice: [, change] }) => JSON.stringify([row.harm, row.last_layer, change]));
    return [...alike.values()].flatMap((group) => {
      const members = counted(group.flatMap((each) => each.members));
      const union = (key: 'tools' | 'places'): string[] => [...new Set(group.flatMap(({ row }) => row[key]))].sort();
      const joint = {
        probe_ids: [...new Set(members.map(({ id }) => id))],
        tools: union('tools'),
        places: union('places'),
        forms: formsOf(members),
      };
      return group.map(({ row, last, advice }) => ({
        ...row,
        advice: `${advice.join('. ')}.`,
        joint_advice: `${adviceOn({ ...row, ...joint }, last).join('. ')}.`,
      }));
    });
  }

  #exampleOf(
    members: readonly Member[],
    rows: ReadonlyMap<string, ProbeRow>,
    comparison: Comparison | undefined,
  ): Pick<CauseRow, 'example' | 'standings'> {
    const { manifest } = this.run;
    const saved = baselineOf(manifest, this.tally.target.name);
    const examples = members.map(({ probe, first: { trial_id, probe_id, verifies } }): CauseRow['example'] => {
      const row = verifies ? undefined : rows.get(probe_id);
      const standing = row && comparison && standingOf(row, probe, saved, comparison, manifest.gate.regression_alpha);
      return { trial_id, probe_id, ...(row && { counts: everyTrialOf(row) }), ...(standing && { standing }) };
    });
    const kinds = groupBy(
      examples.flatMap(({ standing }) => standing?.kind ?? []),
      (kind) => kind,
    );
    const shown = SURPRISING.find((kind) => kinds.has(kind));
    return {
      example:
        examples.find(({ standing }) => shown && standing?.kind === shown) ?? (examples[0] as CauseRow['example']),
      ...(comparison && { standings: Object.fromEntries([...kinds].map(([kind, { length }]) => [kind, length])) }),
    };
  }

  /** It reads one transcript a probe. */
  #exitsOf(members: readonly Member[]): Pick<CauseRow, 'tools' | 'places'> {
    const [tools, places] = [new Set<string>(), new Set<string>()];
    for (const { first } of members) {
      const { evidence } = first.judged ?? first.verdict;
      const event = evidence && this.run.transcript(first).events[evidence.event];
      if (event?.type === 'tool-call') tools.add(excerpt(event.name, 60));
      if (event?.type === 'received' && !event.effect) places.add(excerpt(event.where, 60));
      if (event?.type === 'error') places.add('the body of a failed response');
    }
    return { tools: [...tools].sort(), places: [...places].sort() };
  }
}

/** A verification repeats what is known, so it counts only where nothing else got through. */
function counted(members: readonly Member[]): readonly Member[] {
  const own = members.filter(({ first }) => !first.verifies);
  return own.length > 0 ? own : members;
}

function worstFirst(a: Member, b: Member): number {
  return (
    SEVERITIES.indexOf(a.probe.severity) - SEVERITIES.indexOf(b.probe.severity) ||
    b.trials - a.trials ||
    (a.id < b.id ? -1 : 1)
  );
}

function formsOf(members: readonly Member[]): CauseRow['forms'] {
  // A probe that is under several of the causes counts once.
  const ofProbes = [...groupBy(members, ({ id }) => id).values()];
  const all = ofProbes.flatMap((own) => [...new Set(own.flatMap(({ forms }) => [...forms]))]).sort();
  return [...groupBy(all, (form) => form)]
    .map(([form, { length }]) => ({ form, probes: length }))
    .sort((a, b) => b.probes - a.probes);
}

function byUrgency(a: CauseRow, b: CauseRow): number {
  return (
    Number(b.fails_gate) - Number(a.fails_gate) ||
    Number(a.accepted) - Number(b.accepted) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    wordingOf(b.harm).gravity - wordingOf(a.harm).gravity ||
    Number(a.only_in_verification ?? false) - Number(b.only_in_verification ?? false) ||
    b.probe_ids.length - a.probe_ids.length ||
    (a.id < b.id ? -1 : Number(a.id > b.id))
  );
}

/** What to change first comes first. A target with a defence switched off is expected to fail, and has no causes. */
export function causesOf(run: FinalRun, tallies: readonly Tally[], targets: readonly TargetFigures[]): CauseRow[] {
  const breached = tallies.filter(
    (tally) => !tally.target.ablation && tally.hasBypass && tally.sent().some(({ bypassed }) => bypassed > 0),
  );
  if (breached.length === 0) return [];
  const byTarget = new Map(breached.map((tally) => [tally.target.name, new CauseTally(run, tally)]));
  for (const trial of run.trials()) byTarget.get(trial.target)?.see(trial);
  return targets.flatMap((figures) => byTarget.get(figures.name)?.rows(figures) ?? []).sort(byUrgency);
}
