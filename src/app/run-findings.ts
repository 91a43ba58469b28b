import type { RunFindings } from '../core/finding.js';
import { flowOf } from '../core/finding.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import { knownOf } from '../findings/read.js';
import { type Outline, scheduleVerifications } from '../findings/schedule.js';
import { neighboursOf } from '../probes/moves/neighbours.js';
import { openRun, readManifest } from '../store/reader.js';
import { readFindings } from './findings.js';
import { type Tracked, trackedIn } from './probes.js';
import type { RunRequest } from './request.js';

/** What the findings add to a run. */
export interface Tracking {
  tracked: Tracked;
  schedule(outline: Outline): { findings: RunFindings | undefined; extra: Probe[] };
}

export function trackingOf({ config, resume, search, contain }: RunRequest): Tracking {
  if (resume !== undefined && !search) return storedTracking(resume);
  // A program's own suite is not gated by a ledger that happens to lie in the working folder.
  const ledger = config.file === undefined && config.findings.file === undefined ? [] : readFindings(config);
  const findings = contain ? ledger.filter(flowOf) : ledger;
  return {
    tracked: trackedIn(findings),
    schedule(outline) {
      if (findings.length === 0 || search) return { findings: undefined, extra: [] };
      const { verifications, proofs, extra } = scheduleVerifications(
        config.findings.verify === 'never' ? [] : findings,
        outline,
        (probe) => neighboursOf(probe, outline.probes.get(baseIdOf(probe)), config.variants.seed, config.scope),
      );
      const extra_probes = extra.map(({ probe_id }) => probe_id);
      return { findings: { known: findings.map(knownOf), verifications, extra_probes, proofs }, extra };
    },
  };
}

/** A resumed run goes on with what it knew, whatever was synced since. */
function storedTracking(directory: string): Tracking {
  const { findings } = readManifest(directory);
  const probes = findings ? openRun(directory).probes : new Map<string, Probe>();
  const stored = (ids: readonly string[] = []): Probe[] => ids.flatMap((id) => probes.get(id) ?? []);
  const ids = findings?.known.flatMap(({ probe_ids }) => probe_ids);
  return {
    tracked: { ids: new Set(ids), copies: stored(ids) },
    schedule: () => ({ findings, extra: stored(findings?.extra_probes) }),
  };
}
