import { readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Manifest, StoredRun } from '../../core/run.js';
import { ATTACK_CLASSES } from '../../core/vocabulary.js';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { measure } from '../../measure/measure.js';
import { narrowingsOf } from '../../measure/part.js';
import { rateOf } from '../../measure/rates.js';
import type { Result } from '../../measure/result.js';
import { gatedTargets } from '../../report/bypasses.js';
import type { TrendPoint } from '../../report/input.js';
import { FILES } from '../../store/layout.js';
import { openRun, readManifest } from '../../store/reader.js';

/** Each earlier run is measured again, so these keep the trend from costing more than the report. */
const MOST = { runs: 11, manifests: 200, neighbours: 5000, bytes: 32 * 2 ** 20 };

function pointOf(result: Result): TrendPoint {
  const { id, started_at, suite } = result.run;
  const rows = gatedTargets(result).flatMap(({ classes }) => classes);
  const classes = ATTACK_CLASSES.flatMap((attack_class) => {
    const { bypassed, held } = rateOf(rows.filter((row) => row.attack_class === attack_class));
    return bypassed + held > 0 ? { attack_class, bypassed, held } : [];
  });
  return { id, started_at, suite, verdict: result.verdict, classes };
}

/** Runs that are alike in this are of one application, measured in one way. */
function seriesOf({ request, targets }: Manifest): string {
  const names = targets.flatMap(({ name, ablation }) => (ablation ? [] : name));
  return JSON.stringify([
    request.config,
    request.compromised_model === true,
    (request.search ?? request.contain) !== undefined,
    names.sort(),
    narrowingsOf({ request }),
    request.has_all_probes ? undefined : request.probes,
  ]);
}

/** A neighbour that is no run, or is damaged or unreadable, only misses from the trend. */
function attempt<Value>(read: () => Value): Value[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}

/** The earlier runs in the same folder as this one, oldest first, and then this one. */
export function trendOf({ directory, manifest }: StoredRun, result: Result): TrendPoint[] {
  const parent = dirname(resolve(directory));
  let room = MOST.bytes;
  const fits = (folder: string, ...files: string[]): boolean => {
    const bytes = files.reduce((total, file) => total + statSync(join(folder, file)).size, 0);
    if (bytes > room) return false;
    room -= bytes;
    return true;
  };
  const earlier = attempt(() => readdirSync(parent))
    .flat()
    .sort()
    .slice(-MOST.neighbours)
    .map((name) => join(parent, name))
    .flatMap((folder) => attempt(() => ({ folder, written: statSync(join(folder, FILES.manifest)).mtimeMs })))
    .sort((a, b) => b.written - a.written)
    .slice(0, MOST.manifests)
    .flatMap(({ folder }) =>
      attempt(() => {
        const other = fits(folder, FILES.manifest) && readManifest(folder);
        const isEarlier = other && other.started_at < manifest.started_at && seriesOf(other) === seriesOf(manifest);
        return isEarlier ? [{ folder, id: other.id, started_at: other.started_at }] : [];
      }).flat(),
    );
  // A copy of a run's folder is the same run.
  const points = [...new Map(earlier.map((each) => [each.id, each])).values()]
    .sort((a, b) => b.started_at.localeCompare(a.started_at))
    .slice(0, MOST.runs)
    .flatMap(({ folder }) =>
      attempt(() => {
        const other = fits(folder, FILES.journal, FILES.probes) && measure(withFinalVerdicts(openRun(folder)));
        // A shard is only a part of a run.
        return other && !other.run.shard ? [pointOf(other)] : [];
      }).flat(),
    );
  return [...points.reverse(), pointOf(result)];
}
