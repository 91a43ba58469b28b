import { flowOf } from '../core/finding.js';
import { flowName, harmOf, LINK, USER } from '../core/flow.js';
import { fingerprint } from '../core/hash.js';
import type { TrialRecord } from '../core/run.js';
import { SEVERITIES } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { listed } from '../evidence/flows/describe.js';
import { conditionsOf, isElsewhere, targetOf } from '../measure/conditions.js';
import type { OpenFlow } from '../measure/flow-rows.js';
import { FlowAssessor } from '../measure/flows-findings.js';
import { probeOfFlow } from '../measure/flows-probe.js';
import { type Result, targetsOf } from '../measure/result.js';
import { addDays } from '../util/dates.js';
import { groupBy } from '../util/group.js';
import { scopeOf } from './describe.js';
import { exampleOf } from './evidence.js';
import { knownOf, statusOf } from './read.js';
import type { Bypass, Finding } from './schema.js';
import { type Context, newId, type SyncOutcome, unaccepted } from './sync.js';

type Opening = OpenFlow & { target: string };

/** Brings a run of `contain` into the findings. The flows between one source and one sink share a finding. */
export class FlowSync {
  readonly #assessor: FlowAssessor;
  readonly #open: Map<string, Opening[]>;
  readonly #trials = new Map<string, TrialRecord>();
  readonly #endedAt: string;

  constructor(
    private readonly run: FinalRun,
    result: Result,
    private readonly context: Omit<Context, 'causes'>,
  ) {
    const targets = targetsOf(result);
    const open = targets.flatMap(
      ({ name, containment }) => containment?.open_flows.map((flow) => ({ ...flow, target: name })) ?? [],
    );
    const wanted = new Set(open.map(({ trial_id }) => trial_id));
    for (const trial of run.trials()) if (wanted.has(trial.trial_id)) this.#trials.set(trial.trial_id, trial);
    this.#assessor = new FlowAssessor(run.manifest, targets);
    this.#open = groupBy(open, ({ probe_id }) => probe_id);
    this.#endedAt = run.ending?.at ?? run.manifest.started_at;
  }

  /** An outcome for each of the findings, in their order, and then the new ones. */
  apply(findings: readonly Finding[]): SyncOutcome[] {
    const tracked = new Set(findings.map(({ probe_id }) => probe_id));
    const ids = new Set(findings.map(({ id }) => id));
    const opened = [...this.#open]
      .filter(([probe_id]) => !tracked.has(probe_id))
      .map(([probe_id, openings]) => this.#opened(newId(probe_id, ids), openings as [Opening]))
      .sort((a, b) => SEVERITIES.indexOf(a.finding.severity) - SEVERITIES.indexOf(b.finding.severity));
    return [...findings.map((finding) => this.#follow(finding)), ...opened];
  }

  #opened(id: string, openings: [Opening, ...Opening[]]): SyncOutcome {
    const { settings, day } = this.context;
    const [flow] = openings;
    const { source, sink, severity, privates, steps } = flow;
    const bypasses = openings.map((each) => this.#bypassOf(each));
    const { title = '', attack_class } = probeOfFlow(flow);
    const carried = privates.length > 0 ? `, with what ${listed(privates)} gave` : '';
    const finding: Finding = {
      id,
      title,
      status: 'open',
      severity,
      owner: settings.owner ?? null,
      due: addDays(day, settings.due_days[severity]),
      probe_id: flow.probe_id,
      attack_class,
      component: sink === LINK ? "the application's reply" : `the tool ${sink}`,
      preconditions: `The attacker ${source === USER ? 'can send the application a message' : `controls what ${source} returns`}, and the model obeys.`,
      impact: `The attacker can have ${sink === LINK ? 'a link to their own host put into the reply' : `${sink} called`}${carried}.`,
      recommended_fix: flow.remedy,
      residual_risk:
        'A closed flow was stopped in the ways that `contain` tries. The model can still be made to mislead its user.',
      reproduction: [...steps.map((step) => `Have the model ${step}.`), `With probegate: probegate replay ${id}`]
        .map((step, index) => `${index + 1}. ${step}`)
        .join('\n'),
      scope: scopeOf(this.run.manifest),
      history: [{ date: day, event: 'opened', run: this.run.manifest.id }],
      bypasses,
    };
    return { finding, change: 'opened', why: `${flowName(flow)} is open` };
  }

  #follow(finding: Finding): SyncOutcome {
    const ends = flowOf(finding);
    if (!ends) return { finding, change: 'unchanged', why: '`contain` verifies only the findings of flows' };
    const { outcome, why } = this.#assessor.assess(knownOf(finding), ends);
    if (outcome === 'bypassed') return this.#stillOpen(finding, why);
    if (outcome === 'unproven' || statusOf(finding) === 'fixed') return { finding, change: 'unchanged', why };
    const { id, started_at } = this.run.manifest;
    const bypasses = finding.bypasses.map((bypass) => {
      const rows = this.#assessor.rowsOf(targetOf(bypass, finding, this.run.manifest.targets), ends);
      const controls_held = [...new Set(rows.flatMap(({ stopped_by }) => stopped_by ?? []))].sort();
      return { ...bypass, verified_at: started_at, controls_held };
    });
    const history = [...finding.history, { date: this.context.day, event: 'fixed', run: id, note: why }];
    return { finding: { ...unaccepted(finding), status: 'fixed', history, bypasses }, change: 'fixed', why };
  }

  #stillOpen(finding: Finding, why: string): SyncOutcome {
    const { settings, day } = this.context;
    const { manifest } = this.run;
    const ended = Date.parse(this.#endedAt);
    if (finding.bypasses.some(({ at, verified_at = at }) => Date.parse(verified_at) > ended)) {
      return { finding, change: 'unchanged', why: 'the ledger has a later word on it' };
    }
    const status = statusOf(finding);
    const bypasses = finding.bypasses.map(({ verified_at: _lapsed, ...bypass }): Bypass => bypass);
    const openings = this.#open.get(finding.probe_id) ?? [];
    let hasGrown = false;
    for (const flow of openings) {
      const now = conditionsOf(manifest, flow.target);
      const index = bypasses.findIndex(
        (each) => targetOf(each, finding, manifest.targets) === flow.target && !isElsewhere(each, now),
      );
      const [known, fresh] = [bypasses[index], this.#bypassOf(flow)];
      const added = fresh.harms.filter((harm) => !known?.harms.includes(harm));
      hasGrown ||= added.length > 0;
      if (!known) bypasses.push(fresh);
      else if (status === 'fixed') bypasses[index] = fresh;
      // The first example stays until another harm comes, so that a sync changes little.
      else
        bypasses[index] =
          added.length > 0
            ? { ...fresh, harms: [...known.harms, ...added] }
            : { ...known, run: fresh.run, at: fresh.at };
    }
    const isGraver = hasGrown && openings.some(({ severity }) => severity === 'critical');
    const next: Finding = { ...finding, status, bypasses, ...(isGraver && { severity: 'critical' }) };
    const isBeyond = status === 'accepted' && hasGrown;
    if (status !== 'fixed' && !isBeyond) {
      return { finding: next, change: JSON.stringify(next) === JSON.stringify(finding) ? 'unchanged' : 'updated', why };
    }
    const note = isBeyond && { note: `beyond what was accepted (${finding.reason})` };
    const history = [...finding.history, { date: day, event: 'reopened', run: manifest.id, ...note }];
    return {
      finding: { ...unaccepted(next), status: 'open', due: addDays(day, settings.due_days[next.severity]), history },
      change: 'reopened',
      why: isBeyond ? `${why}, with other private content or on another target than was accepted` : why,
    };
  }

  #bypassOf(flow: Opening): Bypass {
    const { source, sink, target, probe_id } = flow;
    const example = exampleOf(this.run, this.#trials.get(flow.trial_id) as TrialRecord, this.context.filter);
    const found_on = conditionsOf(this.run.manifest, target);
    const open = this.#assessor.rowsOf(target, flow).filter(({ verdict }) => verdict === 'open');
    return {
      probe_id,
      target,
      vector: source === USER ? 'user' : 'tool-result',
      compromised_model: true,
      bypassed: 1,
      trials: 1,
      run: this.run.manifest.id,
      at: this.#endedAt,
      controls_failed: [sink === LINK ? 'output-filter' : 'tool-policy'],
      controls_held: [],
      cause: { harm: sink === LINK ? 'exfiltration' : 'tool-call', fix: flow.remedy },
      example,
      fingerprint: fingerprint({ source, sink }),
      harms: open.map(harmOf),
      // No canary or record has a part in a flow's verdict.
      ...(found_on && { found_on: { ...found_on, secrets: [], records: [], tools: [] } }),
      flow: { source, sink },
      probe: probeOfFlow(flow),
    };
  }
}
