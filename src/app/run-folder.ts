import { randomBytes } from 'node:crypto';
import { join, relative, resolve, sep } from 'node:path';
import { internalHostsOf } from '../config/hosts.js';
import type { Config } from '../config/load.js';
import { digest } from '../core/hash.js';
import type { Probe } from '../core/probe.js';
import { proofChoices } from '../core/proof.js';
import type { Manifest, StoredRun } from '../core/run.js';
import { shardName } from '../core/shard.js';
import { probeFingerprint } from '../engine/record.js';
import { changesOf, describeChange } from '../measure/changes.js';
import { RUNS_FOLDER } from '../store/layout.js';
import { readManifest } from '../store/reader.js';
import { recoverRun } from '../store/recover.js';
import { RunWriter } from '../store/writer.js';
import { isInCi } from '../util/ci.js';
import { UsageError } from '../util/errors.js';
import { memoised } from '../util/memoised.js';
import { VERSION } from '../util/package.js';
import { judgingFingerprint } from './judging.js';
import type { Prepared } from './prepare.js';
import { repositoryOf } from './repository.js';
import { followsUp, type RunRequest, repeatsOf } from './request.js';

const DEFAULT_SEED = 1;
const MOST_CHANGES = 3;

type Draft = Omit<Manifest, 'format'>;

export interface RunFolder {
  writer: RunWriter;
  manifest: Draft;
  /** What a resumed run had stored. */
  earlier?: StoredRun;
}

/** Names a run that starts now, and its folder beside the config. */
export function newFolder(configDirectory: string): { id: string; started_at: string; directory: string } {
  const started_at = new Date().toISOString();
  const id = `${started_at.replace(/[-:]|\..*/g, '').replace('T', '-')}-${randomBytes(2).toString('hex')}`;
  return { id, started_at, directory: relative('.', join(configDirectory, RUNS_FOLDER, id)) };
}

export function openFolder(request: RunRequest, prepared: Prepared): RunFolder {
  const { id, started_at, directory: fresh } = newFolder(request.config.directory);
  const directory = request.resume ?? request.out ?? fresh;
  const draft = { probegate: VERSION, id, started_at, ...describeRun(request, directory, prepared) };
  if (request.resume === undefined) {
    const snapshot = [...prepared.probes.values()].map(portableIn(request.config));
    return { writer: RunWriter.create(directory, draft, snapshot), manifest: draft };
  }
  const stored = readManifest(directory);
  refuseChanges(stored, draft, directory);
  const writer = new RunWriter(directory);
  try {
    const baseline = draft.baseline ?? stored.baseline;
    const kept = { id: stored.id, started_at: stored.started_at, watched: stored.watched };
    const manifest = { ...draft, ...kept, baseline, in_ci: stored.in_ci && draft.in_ci };
    writer.writeManifest(manifest);
    return { writer, manifest, earlier: recoverRun(writer) };
  } catch (error) {
    writer.close();
    throw error;
  }
}

function describeRun(
  request: RunRequest,
  directory: string,
  { probes, subjects, watched, baseline, findings }: Prepared,
): Omit<Draft, 'probegate' | 'id' | 'started_at'> {
  const { config, choice, failThreshold, earlyStop, seed = DEFAULT_SEED, shard, search, contain } = request;
  const fromRun = (path: string): string => (path === 'builtin' ? path : relative(directory, path) || '.');
  const extra = new Set(findings?.extra_probes);
  const selected = [...probes.values()].filter(({ probe_id }) => !extra.has(probe_id));
  return {
    request: {
      config: config.file && fromRun(config.file),
      probes: choice.probes?.map(fromRun),
      has_all_probes: namesAllProbes(request) || undefined,
      suite: contain ? 'contain' : (choice.suite ?? 'base'),
      filter: choice.filter ?? {},
      fail_threshold: failThreshold,
      compromised_model: config.compromised_model,
      early_stop: earlyStop ? { seed } : undefined,
      follow_up: followsUp(request) || undefined,
      shard,
      search,
      contain,
    },
    repeats: repeatsOf(request),
    probes_fingerprint: digest(selected.map(probeFingerprint).sort().join()),
    judging_fingerprint: judgingFingerprint(config),
    targets: subjects.all.map(({ name, type, fingerprint, criteria, ablation }) => ({
      name,
      type,
      fingerprint,
      criteria,
      ablation,
    })),
    gate: config.gate,
    waive: config.waive,
    proofs: proofChoices(config.proofs),
    scope: config.scope,
    internal_hosts: internalHostsOf(config),
    repository: repositoryOf(config),
    in_ci: isInCi() || undefined,
    watched,
    baseline,
    findings,
  };
}

/** Whether `--probes` names each source of the config, or a folder that holds it. */
function namesAllProbes({ config, choice: { probes } }: RunRequest): boolean {
  if (!probes || config.second_user) return false;
  const holds = (named: string, source: string): boolean =>
    [named, source].includes('builtin')
      ? named === source
      : (resolve(config.directory, source) + sep).startsWith(resolve(named) + sep);
  return config.probes.every((source) => probes.some((named) => holds(named, source)));
}

// A run's folder is shared as an artifact: it names files as the repository does.
export function portableIn(config: Config): (probe: Probe) => Probe {
  const nameOf = memoised((file: string) => relative(config.directory, resolve(file)));
  return (probe) => {
    const { source } = probe;
    return source ? { ...probe, source: { file: nameOf(source.file), line: source.line } } : probe;
  };
}

function refuseChanges(stored: Manifest, now: Draft, directory: string): void {
  if (stored.request.search && !now.request.search) {
    throw new UsageError([{ file: directory, message: 'is a search. Go on with `probegate search --resume`' }]);
  }
  const targetsOf = ({ targets }: Draft): string => targets.map(({ name, fingerprint }) => name + fingerprint).join();
  const reachOf = ({ scope }: Draft): string => JSON.stringify([scope?.attack_classes, scope?.threat_actors]);
  const shardOf = ({ request: { shard } }: Draft): string => (shard ? shardName(shard) : 'a whole run');
  const repeatsIn = ({ request, repeats }: Draft): string => (request.follow_up ? 'the default' : String(repeats));
  // Trials of two versions of the application would be evidence of neither.
  const edits = stored.watched && now.watched ? changesOf('file', stored.watched.files, now.watched.files) : [];
  edits.push(...changesOf('tool', stored.watched?.tools ?? {}, now.watched?.tools ?? {}));
  const changes = [
    ...edits.slice(0, MOST_CHANGES).map(describeChange),
    stored.probes_fingerprint !== now.probes_fingerprint && 'the probes have changed',
    targetsOf(stored) !== targetsOf(now) && "the target's config has changed",
    reachOf(stored) !== reachOf(now) && "the scope's attack classes or threat actors have changed",
    shardOf(stored) !== shardOf(now) && `it is ${shardOf(stored)}, not ${shardOf(now)}`,
    repeatsIn(stored) !== repeatsIn(now) && `it was started with ${repeatsIn(stored)} repeats, not ${repeatsIn(now)}`,
  ].filter((change) => change !== false);
  if (changes.length === 0) return;
  throw new UsageError([{ file: directory, message: `cannot be resumed: ${changes.join(', and ')}. Start a new run` }]);
}
