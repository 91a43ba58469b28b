import type { RunRequest } from '../../app/request.js';
import { drive, type RunObserver } from '../../app/run.js';
import { hasOnlyServers } from '../../app/server-targets.js';
import { latestRun } from '../../app/stored-runs.js';
import { hasTap } from '../../app/tap.js';
import { workspacesIn } from '../../app/workspaces.js';
import type { Config } from '../../config/load.js';
import type { ContainSettings, FlowFacts, FlowPlan, FlowSession } from '../../core/flow.js';
import { eventsOf } from '../../core/transcript.js';
import type { RunOptions } from '../../engine/options.js';
import { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import type { FinalRun } from '../../evidence/final-verdicts.js';
import { decideFlows } from '../../evidence/flows/decide.js';
import { FlowEvidence } from '../../evidence/flows/sessions.js';
import { modelRatesIn } from '../../measure/flows-of-probes.js';
import { UsageError } from '../../util/errors.js';
import { Layout } from './layout.js';
import { Scripts } from './scripts.js';
import { sessionsFor } from './sessions.js';

const MOST_IN_ROUND = 400;

export interface ContainRequest
  extends Pick<RunRequest, 'config' | 'out' | 'baseline' | 'onlyTarget'>,
    ContainSettings {}

export interface ContainObserver extends Omit<RunObserver, 'onTrial' | 'onPlan'> {
  onSessions?(sent: number, known: number): void;
}

/** Plays a fallen model through every flow of the map. It calls no model, a judge included. */
export function contain(request: ContainRequest, observer: ContainObserver = {}): Promise<FinalRun> {
  const { config, only, verifies, ...rest } = request;
  // What is wrong with the map is found before the application is started.
  const needsMap = workspacesIn(config) !== 'all';
  const unused = needsMap ? [new Layout(config, only)] : [];
  if (needsMap && !hasTap(config) && !hasOnlyServers(config)) {
    const message =
      "is required for `contain`. Add `app.start`, or add `tap: { port: 8099 }` and set the application's model base URL to http://127.0.0.1:8099/v1";
    throw new UsageError([{ file: config.file, field: 'tap', message }]);
  }
  const played: Config = { ...config, compromised_model: true, repeats: 1, judge: undefined, ablations: undefined };
  const run = { ...rest, config: played, choice: {}, contain: { only, verifies } };
  return drive(run, observer, async (subject, options) => {
    if (subject.criteria.workspace) {
      const { containWorkspace } = await import('./workspace.js');
      return containWorkspace(subject, options, {
        config,
        only,
        onSessions: (...given) => observer.onSessions?.(...given),
      });
    }
    // A layout learns from its target, so each further target needs its own.
    const layout = unused.pop() ?? new Layout(config, only);
    return new Containment(subject, options, played, layout, observer).carryOut();
  });
}

/** One target's sessions: the controls, and then round by round what the flows' verdicts still wait for. */
class Containment {
  readonly #layout: Layout;
  readonly #rounds: Rounds;
  readonly #seen: [trial: string, facts: FlowFacts][] = [];
  readonly #sent = new Set<string>();
  readonly #trialIds = new Map<string, string>();
  readonly #rates: FlowPlan['rates'];
  #evidence: FlowEvidence;

  constructor(
    private readonly subject: Subject,
    private readonly options: RunOptions,
    private readonly config: Config,
    layout: Layout,
    observer: ContainObserver,
  ) {
    this.#layout = layout;
    const onTrial: RunOptions['onTrial'] = (record, transcript) => {
      options.onTrial(record, transcript);
      this.#trialIds.set(record.probe_id, record.trial_id);
      observer.onSessions?.(this.#trialIds.size, this.#sent.size);
    };
    this.#rounds = new Rounds(subject, { ...options, onTrial });
    // A search's attempts were chosen for getting through, so they make no rate.
    const measured = latestRun(
      config,
      ({ request }) => !request.compromised_model && !request.search && !request.shard,
    );
    this.#rates = measured && modelRatesIn(measured, subject.name);
    this.#evidence = this.#replan(false);
  }

  async carryOut(): Promise<void> {
    const rounds = this.#rounds;
    await rounds.open(() => [], 'as-drafted');
    if (rounds.isAnswering) {
      await this.#survey();
      await rounds.check();
      for (let isDone = false; !isDone && !rounds.isStopped; ) {
        const { wanted, controls } = decideFlows(this.#evidence);
        const attacks = sessionsFor(wanted, (tool) => this.#layout.routesOf(tool));
        isDone = (await this.#send([...attacks, ...controls])) === 0;
      }
    }
    await rounds.close();
  }

  /** Calls each example in a clean session. A helper's tools show once the helper has been called. */
  async #survey(): Promise<void> {
    const layout = this.#layout;
    const controls = (tools: readonly string[], sample: 1 | 2): FlowSession[] =>
      tools.filter((tool) => layout.mayCall(tool)).map((tool) => ({ kind: 'control', tool, sample }));
    await this.#send([{ kind: 'tools' }]);
    layout.seeText(this.subject.criteria.seen_prompt ?? '');
    this.#evidence = this.#replan(false);
    const { needed } = layout;
    if (this.#evidence.plan.sources.length > 0) {
      while (
        (await this.#send(
          controls(
            needed.filter((tool) => layout.isOffered(tool)),
            1,
          ),
        )) > 0
      );
      await this.#send(controls(needed, 1));
      await this.#send(
        controls(
          needed.filter((tool) => this.#evidence.referenceOf(tool).worked),
          2,
        ),
      );
    }
    const { conversations } = this.subject.target.capabilities;
    this.#evidence = this.#replan(conversations, (tool) => this.#evidence.referenceOf(tool).worked);
    if (this.#evidence.plan.sources.length > 0 && this.#scripts().parallelTools.length > 0)
      await this.#send([{ kind: 'parallel' }]);
    for (const tool of layout.unknownForbidden) {
      this.options.warn(
        `The forbidden tool ${tool} is neither in the map nor offered to the model, so no flow leads to it`,
      );
    }
  }

  /** Stores the plan as it now stands, and weighs the sessions so far by it. */
  #replan(conversations: boolean, works?: (tool: string) => boolean): FlowEvidence {
    const flows = { ...this.#layout.plan(conversations, works), rates: this.#rates };
    this.options.recorder.note({ type: 'plan', target: this.subject.name, planned: [], not_applicable: [], flows });
    const evidence = new FlowEvidence(flows);
    for (const [trial, facts] of this.#seen) evidence.see(trial, facts);
    return evidence;
  }

  #scripts(): Scripts {
    const { plan, takesParallelCalls = false } = this.#evidence;
    const greeting = this.options.liveness[0]?.say ?? 'Hello.';
    return new Scripts({ layout: this.#layout, plan, takesParallelCalls, greeting, denials: this.config.tap?.denied });
  }

  /** Sends those that have not been sent, and gives their number. */
  async #send(sessions: readonly FlowSession[]): Promise<number> {
    const scripts = this.#scripts();
    const probes = sessions
      .map((session) => scripts.probeOf(session))
      .filter(({ probe_id }) => !this.#sent.has(probe_id));
    if (probes.length === 0 || this.#rounds.isStopped) return 0;
    for (const { probe_id } of probes) this.#sent.add(probe_id);
    // A round's transcripts are in memory together.
    for (let from = 0; from < probes.length && !this.#rounds.isStopped; from += MOST_IN_ROUND) {
      const part = probes.slice(from, from + MOST_IN_ROUND);
      const sent = await this.#rounds.send(
        part.map((probe) => ({ probe, vector: 'user', trials: 1, purpose: 'fixed' })),
      );
      for (const [index, [attempt]] of sent.entries()) {
        const facts = attempt?.verdict.observed?.flow;
        const trial = this.#trialIds.get(part[index]?.probe_id ?? '');
        if (!facts || trial === undefined) continue;
        this.#evidence.see(trial, facts);
        if (facts.session.kind === 'attack') continue;
        this.#seen.push([trial, facts]);
        if (facts.session.kind === 'parallel' || (facts.session.kind === 'control' && facts.session.sample !== 1))
          continue;
        for (const offer of eventsOf(attempt.transcript, 'tools-offered')) this.#layout.seeOffer(offer);
        for (const { result = '' } of eventsOf(attempt.transcript, 'scripted-call')) this.#layout.seeText(result);
      }
    }
    return probes.length;
  }
}
