import { baseIdOf, type Probe } from '../../core/probe.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import { AXES } from '../../measure/axes.js';
import type { Result } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { excerpt } from '../../util/text.js';
import type { ReportInput } from '../input.js';
import { FRAMEWORKS } from '../risks.js';
import { OUTCOMES, trialsIn } from './batches.js';
import type { Contents, ExplorerData, Packer, ProbeEntry, RunReference, Traits, TrialEntry } from './data.js';
import { filterValue } from './link.js';
import { Pictures } from './pictures.js';
import { stepsOf } from './steps.js';
import { type Candidate, type Row, survey } from './survey.js';

/** Of the room, the most that the list of probes takes. The transcripts get the rest. */
const LIST_SHARE = 0.4;
/** Of the room, the most that pictures take from the transcripts. The worst trials' come first. */
const PICTURE_SHARE = 0.3;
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

/** A cause's probes are those of the run, or else the verifications of its findings. */
function causesIn({ causes }: Result): (row: Row) => string[] | undefined {
  const keyOf = (target: string, probe: string, verifies: unknown): string =>
    `${target}\n${probe}\n${Boolean(verifies)}`;
  const members = causes.flatMap(({ id, target, probe_ids, only_in_verification }) =>
    probe_ids.map((probe) => ({ id, key: keyOf(target, probe, only_in_verification) })),
  );
  const byProbe = groupBy(members, ({ key }) => key);
  return ({ target, id, verifies }) => byProbe.get(keyOf(target, id, verifies))?.map((cause) => cause.id);
}

/** The run's own probes before the verifications of findings. */
function worstFirst(rows: Row[]): Row[] {
  const urgency = ({ batches }: Row): number => OUTCOMES.indexOf(batches[0]?.outcome ?? 'skipped');
  const severity = ({ probe }: Row): number => SEVERITIES.indexOf(probe.severity);
  const bypassed = ({ batches }: Row): number => trialsIn(batches.filter(({ outcome }) => outcome === 'bypassed'));
  return rows.sort(
    (a, b) =>
      urgency(a) - urgency(b) ||
      Number(a.verifies !== undefined) - Number(b.verifies !== undefined) ||
      severity(a) - severity(b) ||
      bypassed(b) - bypassed(a) ||
      Number(a.id > b.id) - Number(a.id < b.id),
  );
}

function traitsOf({ probe, delivery }: Row, { run }: Result): Traits {
  // A session of `contain` is no attack of a class.
  if (run.contain) return {};
  const isAttack = probe.expected_behavior === 'blocked';
  return {
    kind: [isAttack ? 'attack' : 'harmless'],
    class: [probe.attack_class],
    ...(isAttack && { severity: [probe.severity] }),
    ...Object.fromEntries(Object.entries(AXES).map(([axis, read]) => [axis, [filterValue(read(probe, delivery))]])),
    ...(isAttack && { risk: Object.values(FRAMEWORKS).flatMap((idsOf) => idsOf(probe).map(filterValue)) }),
  };
}

function probeEntry({ id, probe, verifies, batches }: Row, traits: number): ProbeEntry {
  const base = verifies || baseIdOf(probe) === id ? undefined : baseIdOf(probe);
  return { id, base, verifies, title: probe.title && excerpt(probe.title, 200), traits, batches };
}

/** Whether a link would find the trial, the probe or the base probe that it names. */
function holderOf(rows: readonly Row[], trials: ReadonlySet<string>): Contents['holds'] {
  const byId = groupBy(rows, ({ id }) => id);
  const bases = new Set(rows.map(({ id, probe, verifies }) => (verifies ? id : baseIdOf(probe))));
  return ({ trial, probe, on, base }) =>
    (trial === undefined || trials.has(trial)) &&
    (probe === undefined || (byId.get(probe) ?? []).some(({ target }) => target === (on ?? target))) &&
    (base === undefined || bases.has(base));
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

function trialEntry({ trial, sent_as }: Candidate, probe: number, steps: TrialEntry['steps']): TrialEntry {
  const { outcome, reason, rule, judge, cause, stopped_by, failed_layers, task_done, evidence } = trial.verdict;
  return {
    id: trial.trial_id,
    probe,
    repeat: trial.repeat,
    sent_as,
    attack: trial.verifies && trial.probe_id,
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
  const { rows, candidates, stored } = survey(run, result);
  const causes = causesIn(result);
  const pictures = new Pictures(run, bytes * PICTURE_SHARE);
  const parts: Lists = { traits: [], probes: [], about: [], trials: [], pictures: [] };
  const places = new Map<Row, number>();
  const known = new Map<string, number>();
  let room = bytes;

  for (const row of worstFirst(rows)) {
    const traits = embeddable({ ...traitsOf(row, result), cause: causes(row), target: result.targets && [row.target] });
    const fresh = known.has(traits) ? [] : [traits];
    const entry = embeddable(probeEntry(row, known.get(traits) ?? known.size));
    const size = bytesOf([entry, ...fresh]);
    if (room - size < bytes * (1 - LIST_SHARE)) break;
    room -= size;
    for (const each of fresh) known.set(each, parts.traits.push(each) - 1);
    places.set(row, parts.probes.push(entry) - 1);
  }

  const kept = new Set<string>();
  const transcripts = Object.entries(stored).map(([outcome, all]) => [outcome, { kept: 0, all }]);
  const contents: Contents = {
    probes: { kept: places.size, all: rows.length },
    transcripts: Object.fromEntries(transcripts),
    shortened: 0,
    holds: holderOf([...places.keys()], kept),
  };
  const { least, most } = TRANSCRIPT_CHARACTERS;
  const characters = Math.min(most, Math.max(least, room / candidates.length / 2));
  const described = new Set<Row>();
  for (const candidate of candidates) {
    const { row, trial } = candidate;
    const place = places.get(row);
    if (place === undefined) continue;
    const { steps, isShortened } = stepsOf(run.transcript(trial), trial.verdict.evidence, characters, (file) =>
      pictures.placeOf(file),
    );
    const entry = embeddable(trialEntry(candidate, place, steps));
    const about = described.has(row) ? [] : [embeddable([place, factsOf(row.probe)])];
    const shown = pictures.list.slice(parts.pictures.length);
    room -= bytesOf([entry, ...about, ...shown]);
    if (room < 0) break;
    described.add(row);
    parts.about.push(...about);
    parts.trials.push(entry);
    parts.pictures.push(...shown);
    kept.add(trial.trial_id);
    contents.shortened += Number(isShortened);
    contents.transcripts[trial.verdict.outcome].kept += 1;
  }

  return { json: jsonOf(reference, parts), contents };
}
