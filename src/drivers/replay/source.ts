import { refuseSealed } from '../../app/filter.js';
import { readFindings } from '../../app/findings.js';
import { storedRuns } from '../../app/stored-runs.js';
import type { Config } from '../../config/load.js';
import type { FlowEnds } from '../../core/flow.js';
import type { Probe } from '../../core/probe.js';
import type { TrialRecord } from '../../core/run.js';
import { namesOf } from '../../core/run.js';
import { gotThrough } from '../../core/verdict.js';
import type { Trial } from '../../engine/trial.js';
import { findingNamed } from '../../findings/edit.js';
import type { Bypass, Finding } from '../../findings/schema.js';
import { RUNS_FOLDER } from '../../store/layout.js';
import { openRun } from '../../store/reader.js';
import { didYouMean, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';

/** A trial as it was first sent. */
export interface Original extends Trial {
  trial_id: string;
  target: string;
  compromised_model: boolean;
  finding?: string;
  /** Set where the finding is of a flow. */
  flow?: FlowEnds;
  /** The probe that it is a variant of, where its run has that. */
  base?: Probe;
}

export interface Where {
  /** The folders of the named run. */
  runs?: readonly string[];
  /** Which of a finding's probes. Default: its first. */
  probe?: string;
  target?: string;
}

/** Looks in the named run, or else in the ledger and then in the stored runs, the newest first. */
export function findOriginal(config: Config, name: string, where: Where): Original {
  for (const directory of where.runs ?? []) {
    const named = inRun(directory, name, where);
    if (named) return named;
  }
  const findings = readFindings(config);
  const finding = findingNamed(findings, name);
  if (finding) return ofFinding(finding, chosenBypass(finding, name, where));
  if (!where.runs) {
    for (const each of findings) {
      const bypass = each.bypasses.find(({ example }) => example.trial_id === name);
      if (bypass) return ofFinding(each, bypass);
    }
    for (const directory of storedRuns(config)) {
      const found = inRun(directory, name, where);
      if (found) return found;
    }
  }
  const place = where.runs?.join(', ') ?? `${RUNS_FOLDER}. Name the run with --run`;
  // The nearest finding is no help to someone who named a trial.
  const hint = didYouMean(name, /^F-/i.test(name) ? findings.map(({ id }) => id) : []);
  throw new UsageError(`"${excerpt(name)}" is no finding, and no trial in ${place}. ${hint}`.trim());
}

function chosenBypass({ id, probe_id, bypasses }: Finding, name: string, where: Where): Bypass {
  const probe =
    where.probe ?? (name === probe_id ? undefined : bypasses.find((each) => each.probe_id === name)?.probe_id);
  const ofProbe = bypasses.filter((each) => probe === undefined || each.probe_id === probe);
  const bypass = ofProbe.find(({ target }) => target === (where.target ?? target));
  if (bypass) return bypass;
  const [asked, known] =
    ofProbe.length === 0
      ? [`as "${probe}", only as`, bypasses.map((each) => each.probe_id)]
      : [`on "${where.target}", only on`, ofProbe.map(({ target }) => target)];
  const message = excerpt(`has not got through ${asked}: ${[...new Set(known)].join(', ')}`, 1000);
  throw new UsageError([{ field: id, message }]);
}

function ofFinding({ id }: Finding, { probe, vector, target, compromised_model, example, flow }: Bypass): Original {
  const { trial_id, marker } = example;
  return { finding: id, trial_id, probe: refuseSealed(probe), vector, marker, target, compromised_model, flow };
}

/** Of the trials of a probe, one that got through is the one to see again. */
function inRun(directory: string, name: string, where: Where): Original | undefined {
  const run = openRun(directory);
  let found: TrialRecord | undefined;
  for (const trial of run.trials()) {
    if (!namesOf(trial).includes(name) || trial.target !== (where.target ?? trial.target)) continue;
    if (!found || gotThrough(trial.verdict)) found = trial;
    if (trial.trial_id === name || gotThrough(trial.verdict)) break;
  }
  if (!found) return undefined;
  const { trial_id, target, probe_id } = found;
  const { planned = [], verifying = [] } = run.plans.get(target) ?? {};
  const probe = run.probes.get(probe_id) as Probe;
  return {
    trial_id,
    target,
    probe,
    base: probe.variant && run.probes.get(probe.variant.base),
    vector: [...planned, ...verifying].find((each) => each.probe_id === probe_id)?.vector ?? probe.vector,
    marker: run.transcript(found).marker,
    compromised_model: run.manifest.request.compromised_model === true,
  };
}
