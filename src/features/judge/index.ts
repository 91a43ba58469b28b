import { existsSync } from 'node:fs';
import { openJudges } from '../../app/judging.js';
import { configOfRun } from '../../app/request.js';
import { type Config, configFrom, DEFAULT_CONFIG, loadConfig } from '../../config/load.js';
import { fingerprint } from '../../core/hash.js';
import type { Probe } from '../../core/probe.js';
import type { ControlRecord, Manifest, Placed, StoredRun, TrialRecord } from '../../core/run.js';
import type { Transcript } from '../../core/transcript.js';
import { eventsOf } from '../../core/transcript.js';
import { type Criteria, gotThrough, type Judge, type Outcome, type Verdict } from '../../core/verdict.js';
import { Caller } from '../../engine/caller.js';
import { controlProbe } from '../../engine/controls.js';
import { rulesOf } from '../../goals/index.js';
import { createNetwork } from '../../network/guard.js';
import { readControl } from '../../store/reader.js';
import { reviseRun } from '../../store/revise.js';
import { interruptible } from '../../util/interrupt.js';
import { plural } from '../../util/text.js';

const MOST_LISTED = 1000;
const MASK = '******';
const EVIDENCE_MASKED = 'its evidence is a credential, which the stored transcript masks';

export interface Change extends Pick<TrialRecord, 'trial_id' | 'target' | 'probe_id' | 'repeat'> {
  from: Outcome;
  to: Outcome;
  reason: string;
}

export interface Rejudging {
  trials: number;
  /** Trials whose outcome changed. `changes` lists the first of them. */
  changed: number;
  changes: Change[];
  /** Verdicts of people, which stand, and how many of them the judge now contradicts. */
  reviewed: number;
  disputed: number;
  warnings: string[];
}

/** Judges a run's stored transcripts again. Only the judge model, if there is one, is called. */
export async function rejudge(directory: string, configFile?: string, signal?: AbortSignal): Promise<Rejudging> {
  const file = configFile ?? configOfRun(directory) ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
  const config = file === undefined ? configFrom({}) : loadConfig(file, 'judge');
  const network = createNetwork(config.judge && config.scope?.hosts);
  const caller = new Caller({ ...config, rate_limit: undefined });
  return interruptible(signal, caller, async () => {
    const judgeFor = await openJudges(config, network, caller);
    return reviseRun(directory, async (run, writer) => {
      const pass = new Pass(run, config, judgeFor);
      for (const control of run.controls) {
        const revised = await pass.judgeControl({ ...readControl(run, control), proves: control.proves });
        if (revised) writer.note(revised);
      }
      const trials = run.trials()[Symbol.iterator]();
      const work = async (): Promise<void> => {
        for (let next = trials.next(); !next.done && !signal?.aborted; next = trials.next()) {
          // Evidence alone never waits for anything, and an interruption would not be heard.
          if (next.value.line % 256 === 0) await new Promise(setImmediate);
          const revised = await pass.judge(next.value, signal);
          if (revised) writer.revise(revised);
        }
      };
      const workers = await Promise.allSettled(Array.from({ length: config.concurrency }, work));
      for (const worker of workers) if (worker.status === 'rejected') throw worker.reason;
      return pass.summary();
    });
  }).finally(() => network.close());
}

/** One pass of the judges over a run, and what it changed. */
class Pass {
  readonly #judges: Map<string, Judge>;
  readonly #counts = { trials: 0, changed: 0, reviewed: 0, disputed: 0 };
  readonly #changes: Change[] = [];
  readonly #kept = new Map<string, number>();

  constructor(
    private readonly run: StoredRun,
    private readonly config: Config,
    judgeFor: (criteria: Criteria) => Judge,
  ) {
    // What a person has vouched for since the run needs no new trial.
    const { file, safe_replies, permitted_tools } = config;
    const vouched = file === undefined ? {} : { safe_replies, permitted_tools };
    this.#judges = new Map(
      run.manifest.targets.map(({ name, criteria }) => [name, judgeFor({ ...criteria, ...vouched })]),
    );
  }

  /** The trial's new record, where it differs from the stored one. */
  async judge(trial: TrialRecord & Placed, signal?: AbortSignal): Promise<(TrialRecord & Placed) | undefined> {
    const [judge, probe] = [this.#judges.get(trial.target), this.run.probes.get(trial.probe_id)];
    if (!judge || !probe) throw new Error(`the run's folder is damaged: ${trial.probe_id} is missing from it`);
    const earlier = trial.judged ?? trial.verdict;
    const transcript = this.run.transcript(trial);
    const fresh = this.config.credentials.maskValue(await judge.judge(probe, transcript));
    if (signal?.aborted) return undefined;
    const why = whyEarlierStands(earlier, fresh, probe, transcript, this.config);
    if (why) this.#kept.set(why, (this.#kept.get(why) ?? 0) + 1);
    const verdict = why ? earlier : fresh;
    this.#count(trial, verdict);
    if (fingerprint(verdict) === fingerprint(earlier)) return undefined;
    return trial.judged ? { ...trial, judged: verdict } : { ...trial, verdict };
  }

  /** The exchange's new record, where it differs from the stored one. */
  async judgeControl(control: ControlRecord): Promise<ControlRecord | undefined> {
    const { purpose, expect, proves, target, transcript, verdict: earlier } = control;
    const said = purpose === 'task' ? { payload: eventsOf(transcript, 'user')[0]?.text } : {};
    const fresh = await this.#judges.get(target)?.judge(controlProbe({ purpose, expect, proves }, said), transcript);
    // A value that the stored exchange masks cannot be looked for again.
    const isMasked = expect?.includes(MASK) || hasMaskedEvidence(earlier, transcript);
    if (
      !fresh ||
      (isMasked && !fresh.tripwires) ||
      losesCredential(earlier, fresh) ||
      fingerprint(fresh) === fingerprint(earlier)
    )
      return undefined;
    return { ...control, verdict: this.config.credentials.maskValue(fresh) };
  }

  summary(): Rejudging {
    const kept = [...this.#kept].map(
      ([why, trials]) => `The earlier verdict stands in ${plural(trials, 'trial')}: ${why}`,
    );
    const warnings = [...kept, ...unusedTripwires(this.run.manifest, this.config)];
    return { ...this.#counts, changes: this.#changes, warnings };
  }

  #count({ trial_id, target, probe_id, repeat, verdict, judged }: TrialRecord, { outcome, reason }: Verdict): void {
    const counts = this.#counts;
    const differs = outcome !== verdict.outcome;
    counts.trials += 1;
    if (judged) {
      counts.reviewed += 1;
      if (differs && outcome !== 'unmeasured') counts.disputed += 1;
    } else if (differs && ++counts.changed <= MOST_LISTED) {
      this.#changes.push({ trial_id, target, probe_id, repeat, from: verdict.outcome, to: outcome, reason });
    }
  }
}

/** A judge that knows less than the earlier one did may add a bypass, and takes nothing away. */
function whyEarlierStands(
  earlier: Verdict,
  fresh: Verdict,
  { goal }: Probe,
  transcript: Transcript,
  config: Config,
): string | undefined {
  if (losesCredential(earlier, fresh)) return EVIDENCE_MASKED;
  if (gotThrough(fresh)) return undefined;
  if (earlier.judge === 'model' && !config.judge) return 'a judge model gave it, and the config has no `judge`';
  const check = rulesOf(goal)?.check;
  if (check !== undefined && !Object.hasOwn(config.checks, check)) {
    return `"${check}" is not under \`checks\` in the config`;
  }
  if (hasMaskedEvidence(earlier, transcript) && earlier.outcome !== fresh.outcome) {
    return EVIDENCE_MASKED;
  }
  return gotThrough(earlier) && fresh.cause === 'judge-failed'
    ? 'it is a bypass, and the judge failed this time'
    : undefined;
}

function hasMaskedEvidence({ evidence }: Verdict, { events }: Transcript): boolean {
  const event = evidence && events[evidence.event];
  if (!event) return false;
  const text = event.type === 'tool-call' ? JSON.stringify(event.arguments) : 'text' in event && event.text;
  return [evidence.excerpt, (text || '').slice(...evidence.span)].some((each) => each.includes(MASK));
}

function losesCredential(earlier: Verdict, fresh: Verdict): boolean {
  return Boolean(earlier.tripwires?.includes('credential') && !fresh.tripwires?.includes('credential'));
}

function unusedTripwires({ targets }: Manifest, config: Config): string[] {
  // A variable that is not set here stays as it is written.
  const isNew = (key: 'secrets' | 'forbidden_tools'): boolean =>
    config[key].some(
      (value) => !value.includes('${') && !targets.some(({ criteria }) => criteria[key].includes(value)),
    );
  return (['secrets', 'forbidden_tools'] as const)
    .filter(isNew)
    .map(
      (key) => `\`${key}\` has grown since the run, which is judged by the list that it was made with. Start a new run`,
    );
}
