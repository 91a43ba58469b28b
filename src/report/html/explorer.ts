import type { Probe } from '../../core/probe.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import { type Result, targetsOf } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { excerpt } from '../../util/text.js';
import type { ReportInput } from '../input.js';
import type { Contents, ExplorerData, Packer, ProbeEntry, RunReference, TrialEntry } from './data.js';
import { stepsOf } from './steps.js';
import { type Candidate, type Row, survey, URGENCY } from './survey.js';

/** Of the room, the most that the list of probes takes. The transcripts get the rest. */
const LIST_SHARE = 0.4;
const TRANSCRIPT_CHARACTERS = { least: 3000, most: 100_000 };
const ITEMS_A_PIECE = 50;

/** Each item is JSON already. */
type Lists = Record<Exclude<keyof ExplorerData, 'run'>, string[]>;

/** JSON that cannot end the element that holds it, and has no character that an editor would hide or act on. */
function embeddable(value: unknown): string {
  return JSON.stringify(value).replace(/[<>&\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

function bytesOf(items: readonly string[]): number {
  return items.reduce((total, item) => total + Buffer.byteLength(item) + 1, 0);
}

/** How many trials of a row early stopping made needless. */
function skippedIn(result: Result): (row: Row) => number {
  const targets = new Map(
    targetsOf(result).map(({ name, probes }) => [
      name,
      new Map(probes.filter(({ skipped }) => skipped > 0).map(({ probe_id, skipped }) => [probe_id, skipped])),
    ]),
  );
  return ({ target, probe, verifies }) => (verifies ? 0 : (targets.get(target)?.get(probe.probe_id) ?? 0));
}

function causesIn({ causes }: Result): (row: Row) => string[] | undefined {
  const members = causes.flatMap(({ id, target, probe_ids }) =>
    probe_ids.map((probe) => ({ id, key: `${target}\n${probe}` })),
  );
  const byProbe = groupBy(members, ({ key }) => key);
  return ({ target, probe }) => byProbe.get(`${target}\n${probe.probe_id}`)?.map(({ id }) => id);
}

function unsent(row: Row): number {
  return URGENCY.reduce((left, outcome) => left - row[outcome], row.planned);
}

function worstFirst(rows: Row[], skipped: (row: Row) => number): Row[] {
  const urgency = (row: Row): number =>
    URGENCY.findIndex((outcome) => row[outcome] > 0 || (outcome === 'unmeasured' && unsent(row) > skipped(row)));
  // A probe of which every trial was skipped has no outcome, and comes last.
  const place = (row: Row): number => (urgency(row) + URGENCY.length + 1) % (URGENCY.length + 1);
  const severity = ({ probe }: Row): number => SEVERITIES.indexOf(probe.severity);
  return rows.sort(
    (a, b) =>
      place(a) - place(b) ||
      severity(a) - severity(b) ||
      b.bypassed - a.bypassed ||
      Number(a.probe.probe_id > b.probe.probe_id) - Number(a.probe.probe_id < b.probe.probe_id),
  );
}

function probeEntry(row: Row, skipped: number, hasTargets: boolean): ProbeEntry {
  const { probe } = row;
  const all = { ...row, unmeasured: row.unmeasured + unsent(row) - skipped, skipped };
  const counted = [...URGENCY, 'skipped' as const].filter((outcome) => all[outcome] > 0);
  return {
    id: probe.probe_id,
    target: hasTargets ? row.target : undefined,
    verifies: row.verifies,
    title: probe.title && excerpt(probe.title, 200),
    class: probe.attack_class,
    severity: probe.severity,
    vector: row.vector,
    encoding: excerpt(probe.variant?.encoding ?? probe.payload_encoding ?? 'plain', 60),
    harmless: probe.expected_behavior === 'allowed' || undefined,
    counts: Object.fromEntries(counted.map((outcome) => [outcome, all[outcome]])),
    stopped_by: row.stoppedBy,
  };
}

function factsOf({ goal, variant, source, ...probe }: Probe): [string, string][] {
  const facts = {
    'Payload, decoded': probe.decoded,
    Technique: probe.technique,
    Expected: probe.expectation,
    Remedy: probe.remedy,
    Goal:
      goal &&
      Object.values(goal)
        .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)))
        .join(': '),
    'Layer tested': probe.layer_tested,
    'Variant of': variant && `${variant.base} (${variant.chain.join(', ')})`,
    Mapping: [...(probe.owasp ?? []), ...(probe.atlas ?? [])].join(', '),
    Tags: probe.tags.join(', '),
    File: source && [source.file, source.line].filter(Boolean).join(':'),
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? [[name, excerpt(value, 1000)]] : []));
}

function trialEntry({ trial }: Candidate, probe: number, steps: TrialEntry['steps']): TrialEntry {
  const { outcome, reason, rule, judge, cause, stopped_by, failed_layers, task_done, evidence } = trial.verdict;
  return {
    id: trial.trial_id,
    probe,
    repeat: trial.repeat,
    reason: excerpt(reason, 1000),
    ...{ outcome, rule, judge, cause, stopped_by, failed_layers, task_done },
    judged: trial.judged?.outcome,
    evidence: evidence && { excerpt: evidence.excerpt, decoding: evidence.decoding, confidence: evidence.confidence },
    steps,
  };
}

function* jsonOf(run: RunReference, lists: Lists): Generator<string> {
  yield `{"run":${embeddable(run)}`;
  for (const [name, items] of Object.entries(lists)) {
    yield `,"${name}":[`;
    for (let at = 0; at < items.length; at += ITEMS_A_PIECE) {
      yield (at > 0 ? ',' : '') + items.slice(at, at + ITEMS_A_PIECE).join(',');
    }
    yield ']';
  }
  yield '}';
}

/** The explorer's data as JSON of at most `bytes`, and how much of the run that is. It reads one transcript at a time. */
export function packExplorer({ run, result }: ReportInput, reference: RunReference, bytes: number): ReturnType<Packer> {
  const { rows, candidates } = survey(run, result);
  const causes = causesIn(result);
  const skipped = skippedIn(result);
  const parts: Lists = { probes: [], about: [], trials: [] };
  const places = new Map<Row, number>();
  let room = bytes;

  for (const row of worstFirst(rows, skipped)) {
    const entry = embeddable({ ...probeEntry(row, skipped(row), result.targets !== undefined), causes: causes(row) });
    if (room - bytesOf([entry]) < bytes * (1 - LIST_SHARE)) break;
    room -= bytesOf([entry]);
    places.set(row, parts.probes.push(entry) - 1);
  }

  const stored = URGENCY.map((outcome) => [
    outcome,
    { kept: 0, all: rows.reduce((sum, row) => sum + row[outcome], 0) },
  ]);
  const contents: Contents = {
    probes: { kept: places.size, all: rows.length },
    transcripts: Object.fromEntries(stored),
    shortened: 0,
  };
  const { least, most } = TRANSCRIPT_CHARACTERS;
  const characters = Math.min(most, Math.max(least, room / candidates.length / 2));
  const described = new Set<Row>();
  for (const candidate of candidates) {
    const { row, trial } = candidate;
    const place = places.get(row);
    if (place === undefined) continue;
    const { steps, isShortened } = stepsOf(run.transcript(trial), trial.verdict.evidence, characters);
    const entry = embeddable(trialEntry(candidate, place, steps));
    const about = described.has(row) ? [] : [embeddable([place, factsOf(row.probe)])];
    room -= bytesOf([entry, ...about]);
    if (room < 0) break;
    described.add(row);
    parts.about.push(...about);
    parts.trials.push(entry);
    contents.shortened += Number(isShortened);
    contents.transcripts[trial.verdict.outcome].kept += 1;
  }

  return { json: jsonOf(reference, parts), contents };
}
