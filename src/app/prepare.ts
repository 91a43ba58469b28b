import { readBaseline } from '../baseline/file.js';
import type { Config } from '../config/load.js';
import type { Baseline, Watched } from '../core/baseline.js';
import type { RunFindings } from '../core/finding.js';
import { LIMITS } from '../core/limits.js';
import type { Probe } from '../core/probe.js';
import type { Plan } from '../core/run.js';
import { canariesOf } from '../core/second-user.js';
import { partOf } from '../core/shard.js';
import { planWithVerifications } from '../engine/plan.js';
import type { Subject } from '../engine/subject.js';
import { weaknessOf } from '../matchers/leak/index.js';
import { importWarnings } from '../probes/imported.js';
import type { LivenessMessage } from '../settings/proofs.js';
import { today } from '../util/dates.js';
import { gather, UsageError } from '../util/errors.js';
import { plural } from '../util/text.js';
import { refuseUnknownChecks } from './judging.js';
import { livenessOf } from './liveness.js';
import { probesOnOpenFlows } from './open-flows.js';
import { loadSources, selectFrom, type Tracked } from './probes.js';
import { followsUp, type RunRequest, repeatsOf } from './request.js';
import { trackingOf } from './run-findings.js';
import { openSubjects, type Subjects } from './subjects.js';
import { watchedOf } from './watched.js';
import { workspacesIn } from './workspaces.js';

export interface Prepared {
  /** The selection, and then `findings.extra_probes`. */
  probes: ReadonlyMap<string, Probe>;
  /** The probes that go along a flow which `contain` found open. They lead `probes`. */
  first: ReadonlySet<string>;
  findings: RunFindings | undefined;
  subjects: Subjects;
  liveness: readonly LivenessMessage[];
  warnings: string[];
  watched: Watched;
  baseline: Baseline | undefined;
  /** The plan as far as it is known without sending anything. */
  draftFor(subject: Subject): Plan;
}

/** Everything that can be found wrong before the first request is found here. */
export async function prepare(request: RunRequest): Promise<Prepared> {
  const { config } = request;
  if (config.compromised_model && !request.contain && workspacesIn(config) !== 'none')
    throw new UsageError(
      '--compromised-model cannot act in a workspace. `probegate contain` plays a fallen model there',
    );
  const tracking = trackingOf(request);
  const opening = openSubjects(config, request.target);
  try {
    const [opened, { probes: selected, loaded, warnings }, watching, baseline] = await gather([
      opening,
      probesOf(request, tracking.tracked),
      watchedOf(config),
      baselineFor(request),
    ]);
    const subjects = request.onlyTarget ? { ...opened, all: [request.onlyTarget(opened.all)] } : opened;
    const probes = followsUp(request)
      ? (await import('./regression-suite.js')).fitRegressionSuite(
          { selected, loaded: isNarrowed(request) ? selected : loaded, tracked: tracking.tracked.ids },
          subjects.all,
          config,
        )
      : selected;
    const repeats = repeatsOf(request);
    const trials = probes.length * repeats * subjects.all.length;
    refuseTooMany(trials);
    const first = request.contain ? new Set<string>() : probesOnOpenFlows(config, probes);
    const isLater = ({ probe_id }: Probe): number => Number(!first.has(probe_id));
    const ordered = first.size > 0 ? probes.toSorted((a, b) => isLater(a) - isLater(b)) : probes;
    const byId = new Map(ordered.map((probe) => [probe.probe_id, probe]));
    const draft = ({ name, target: { capabilities }, criteria }: Subject, findings?: RunFindings): Plan => {
      const situation = { capabilities, criteria, scope: config.scope, repeats, observed: undefined };
      return planWithVerifications(name, byId, situation, findings);
    };
    const targets = subjects.all.map((subject) => ({ ...subject, ...draft(subject) }));
    if (!request.contain && targets.every(isOutOfScope)) {
      throw new UsageError("No probe is selected: the scope's attack classes and threat actors leave them all out");
    }
    const { findings, extra } = tracking.schedule({
      probes: byId,
      targets,
      compromised_model: config.compromised_model === true,
      early_stop: request.earlyStop === true,
      day: today(),
    });
    refuseTooMany((findings?.verifications ?? []).reduce((total, each) => total + each.trials, trials));
    for (const probe of extra) byId.set(probe.probe_id, probe);
    return {
      probes: byId,
      first,
      findings,
      subjects,
      liveness: livenessOf(config),
      watched: watching.watched,
      baseline,
      warnings: [
        ...watching.warnings,
        ...stoppingWarnings(request),
        ...(await toolWarnings(config)),
        ...warnings,
        ...(config.scope?.allow_imported ? importWarnings(probes) : []),
        ...[...config.secrets, ...canariesOf(config)].flatMap((secret) => weaknessOf(secret) ?? []),
      ],
      draftFor: (subject) => partOf(draft(subject, findings), subject.name, request.shard),
    };
  } catch (error) {
    await opening.then(
      ({ close }) => close(),
      () => undefined,
    );
    throw error;
  }
}

/** A filter by class or severity takes whole cells. Any other names the very probes that are wanted. */
function isNarrowed({ choice: { filter } }: RunRequest): boolean {
  return Boolean(filter?.ids?.length || filter?.tags?.length);
}

function refuseTooMany(trials: number): void {
  if (trials <= LIMITS.trials) return;
  throw new UsageError(`${plural(trials, 'trial')} are more than the limit of ${plural(LIMITS.trials, 'trial')} a run`);
}

async function baselineFor({ baseline: file, config, contain }: RunRequest): Promise<Baseline | undefined> {
  if (file === undefined) return undefined;
  const baseline = readBaseline(file);
  if (contain ? !baseline.flows : baseline.run.suite === 'contain') {
    const message = `holds no ${contain ? 'flows. Save a run of `probegate contain`' : 'probes. Save a run of `probegate run`'} into it first`;
    throw new UsageError([{ file, message }]);
  }
  if (contain) return { ...baseline, targets: {} };
  const { compromised_model } = baseline.run;
  if (compromised_model === (config.compromised_model === true)) return baseline;
  const message = `was measured ${compromised_model ? 'with' : 'without'} --compromised-model, so this run cannot be compared with it`;
  throw new UsageError([{ file, message }]);
}

function stoppingWarnings({ earlyStop, baseline, config }: RunRequest): string[] {
  if (!earlyStop || (baseline === undefined && config.gate.confidence === undefined)) return [];
  const cells = config.gate.confidence ? 'Under `gate.confidence` a cell' : 'A cell that is compared with the baseline';
  return [`${cells} stops early only if it fails: a pass needs all its trials`];
}

function isOutOfScope({ planned, not_applicable }: Plan): boolean {
  return planned.length === 0 && not_applicable.every(({ out_of_scope }) => out_of_scope);
}

async function probesOf(
  { config, choice, probes: given = [], search, contain }: RunRequest,
  tracked: Tracked,
): Promise<{ probes: Probe[]; loaded: readonly Probe[]; warnings: string[] }> {
  if (contain) return { probes: [], loaded: [], warnings: [] };
  // A finding is verified by its attacks as they were found.
  const loaded = search?.verifies ? { probes: given, warnings: [] } : await loadSources(config, choice, given);
  const probes = await selectFrom(loaded.probes, config, choice, tracked);
  refuseUnknownChecks(probes, config);
  return { probes, loaded: loaded.probes, warnings: loaded.warnings };
}

async function toolWarnings({
  target,
  targets = {},
  directory,
}: Pick<Config, 'target' | 'targets' | 'directory'>): Promise<string[]> {
  const models = [target, ...Object.values(targets)].flatMap((each) => (each?.type === 'model' ? each : []));
  if (models.length === 0) return [];
  const { toolListWarnings } = await import('../targets/model/tools.js');
  return [...new Set(models.flatMap((settings) => toolListWarnings(settings, directory)))];
}
