import type { Probe } from '../core/probe.js';
import type { Manifest, StoredRun } from '../core/run.js';
import type { Result } from '../measure/result.js';
import { type Mask, maskTexts } from '../redact/walk.js';
import { fileToMend, inRepository } from './bypasses.js';
import type { ReportInput } from './input.js';
import { probeWithheld, WITHHELD } from './withhold.js';

const MOST_REMEMBERED = 50_000;

/** Masks every text in a JSON value. */
function maskerOf(mask: Mask, ids: Iterable<string>): <Value>(value: Value, field?: string) => Value {
  // Names join the parts of a report, so two that differ must differ still.
  const aliases = new Map<string, string>();
  for (const id of ids) {
    const masked = mask(id);
    aliases.set(id, masked === id ? id : `${masked} (${aliases.size + 1})`);
  }
  const remembered = new Map<string, string>();
  const text: Mask = (plain) => {
    const masked = aliases.get(plain) ?? remembered.get(plain);
    if (masked !== undefined) return masked;
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    return remembered.set(plain, mask(plain)).get(plain) as string;
  };
  return (value, field) => maskTexts(value, text, field);
}

/** A reason may quote a reply or an error. */
export function withTextsMasked(result: Result, mask: Mask): Result {
  const names = [...result.probes.map(({ probe_id }) => probe_id), ...result.run.targets.map(({ name }) => name)];
  return maskerOf(mask, new Set(names))(result);
}

/** Its paths are from the repository's root, and those that lead out of it are gone. */
function manifestWithheld(manifest: Manifest): Manifest {
  const { request, targets, scope, watched } = manifest;
  const files = Object.entries(watched?.files ?? {})
    .map(([file, fingerprint]) => [inRepository(manifest, file), fingerprint])
    .filter(([file]) => file !== undefined);
  return {
    ...manifest,
    request: { ...request, config: undefined, probes: request.probes && [WITHHELD] },
    targets: targets.map((target) => ({
      ...target,
      criteria: { secrets: [], records: [], forbidden_tools: [], block_layers: [] },
    })),
    scope: scope && { ...scope, hosts: scope.hosts && [WITHHELD] },
    repository: { folder: '.', prompt: fileToMend(manifest) },
    watched: watched && { ...watched, files: Object.fromEntries(files) },
    internal_hosts: undefined,
    baseline: undefined,
    findings: undefined,
  };
}

/**
 * Completes the redaction of an input that was built from `runWithheld`. What is left is what the team wrote itself,
 * such as ids, titles and file names, and `mask` goes over all of that.
 */
export function redact({ run, result, findings, checklist, trend }: ReportInput, mask: Mask): ReportInput {
  const manifest = manifestWithheld(run.manifest);
  const masked = maskerOf(mask, [...run.probes.keys(), ...manifest.targets.map(({ name }) => name)]);
  const shareable = (probe: Probe): Probe => {
    const file = inRepository(run.manifest, probe.source?.file);
    return masked({ ...probeWithheld(probe), source: file ? { file, line: probe.source?.line } : undefined });
  };
  const shared: StoredRun = {
    directory: '',
    manifest: masked(manifest),
    probes: new Map([...run.probes].map(([id, probe]) => [masked(id), shareable(probe)])),
    plans: new Map(masked([...run.plans])),
    searches: run.searches && new Map(masked([...run.searches])),
    rounds: masked(run.rounds),
    controls: masked(run.controls),
    warnings: run.warnings,
    seen: new Map([...run.seen].map(([target, seen]) => [masked(target), masked(seen, 'seen')])),
    segment: run.segment,
    transcriptsEnd: run.transcriptsEnd,
    ending: run.ending,
    *trials() {
      for (const trial of run.trials()) yield masked({ ...trial, reply: '', layers: undefined });
    },
    transcript: (trial) => masked(run.transcript(trial)),
  };
  const about = { ...result.run, directory: '', scope: manifest.scope };
  return { ...masked({ result: { ...result, run: about }, findings, checklist, trend }), run: shared, redacted: true };
}
