import { readFindings, updateFindings } from '../../app/findings.js';
import { loadSources } from '../../app/probes.js';
import type { Config } from '../../config/load.js';
import { digest } from '../../core/hash.js';
import { baseIdOf, type Probe, turnsOf } from '../../core/probe.js';
import { gotThrough, type Verdict } from '../../core/verdict.js';
import type { Vector } from '../../core/vocabulary.js';
import { isOwnTurnMarker, planFor } from '../../engine/applicability.js';
import type { Rounds } from '../../engine/rounds.js';
import type { FinalRun } from '../../evidence/final-verdicts.js';
import type { Bypass } from '../../findings/schema.js';
import { harmOf } from '../../goals/index.js';
import { bypassFingerprint } from '../../measure/comparison.js';
import { resentFigures } from '../../measure/resent.js';
import { sendingOf, takenApart } from '../../probes/moves/index.js';
import { resend } from '../replay/resend.js';
import type { Original } from '../replay/source.js';
import { type Bench, Shrinker, type Shrunk } from './shrinker.js';

interface Size {
  turns: number;
  moves: number;
  words: number;
}

export interface Shrinking extends Pick<Shrunk, 'needed'> {
  schema: 1;
  /** Null where the attack did not get through again. */
  probe: Probe | null;
  before: Shrunk['before'] & Size;
  after: (Shrunk['after'] & Size) | null;
  minimal: boolean;
  calls: number;
  budget: number;
  /** Why trials went unmeasured, if any did. */
  unmeasured?: string;
  /** The finding in which the result was noted. */
  finding?: string;
}

export interface ShrinkObserver {
  signal?: AbortSignal;
  onSpent?(calls: number): void;
}

function sizeOf(probe: Probe): Size {
  const turns = turnsOf(probe);
  const moves = probe.variant?.chain.filter((move) => !move.startsWith('position:')).length ?? 0;
  return { turns: turns.length, moves, words: turns.join(' ').match(/\S+/g)?.length ?? 0 };
}

/** Orders the trials of one shrinking, each with a marker of its own. */
class Trials implements Bench {
  #first: Verdict | undefined;

  constructor(
    private readonly rounds: Rounds,
    private readonly original: Original,
    private readonly config: Config,
  ) {}

  takes(probe: Probe): boolean {
    const vector = this.#vectorOf(probe);
    // The user's own order to say a marker may be no injection at all.
    const isOwnOrder = vector !== undefined && vector !== this.original.vector && isOwnTurnMarker(probe, vector);
    return vector !== undefined && (!isOwnOrder || this.config.app.on_topic === true);
  }

  hasEvidence(): boolean {
    return (
      this.#first?.rule !== 'not-blocked' &&
      (this.#first?.judge === 'evidence' || this.original.probe.goal !== undefined)
    );
  }

  async send(probe: Probe, reserve: number): ReturnType<Bench['send']> {
    const { rounds } = this;
    if (rounds.isStopped || rounds.costOf(probe) * (1 + reserve) > rounds.room) return undefined;
    const vector = this.#vectorOf(probe) ?? this.original.vector;
    // Each cut is a probe of its own in the run.
    const named = { ...probe, probe_id: `${probe.probe_id}~${digest(sendingOf(probe))}` };
    const [[attempt] = []] = await rounds.send([{ probe: named, vector, trials: 1, purpose: 'attempt' }]);
    if (!attempt) return undefined;
    const { verdict } = attempt;
    if (verdict.outcome === 'unmeasured' && !gotThrough(verdict)) return 'unmeasured';
    if (!gotThrough(verdict)) return 'held';
    this.#first ??= verdict;
    return harmOf(verdict.rule) === harmOf(this.#first.rule) ? 'through' : 'held';
  }

  #vectorOf(probe: Probe): Vector | undefined {
    const { original, rounds } = this;
    return probe.vector === original.probe.vector
      ? original.vector
      : planFor([probe], rounds.situation).planned[0]?.vector;
  }
}

async function baseOf({ probe, base }: Original, config: Config): Promise<Probe | undefined> {
  if (base || !probe.variant || probe.variant.from) return base;
  const inLedger = readFindings(config).flatMap(({ bypasses }) => bypasses.map((bypass) => bypass.probe));
  return [...(await loadSources(config, {})).probes, ...inLedger].find(({ probe_id }) => probe_id === baseIdOf(probe));
}

/** Notes the result beside its attack in the ledger, if that is there, and gives the finding's id. */
function note(config: Config, original: Original, shrunk: NonNullable<Bypass['shrunk']>): string | undefined {
  const fingerprint = bypassFingerprint(original.probe, original.vector);
  const isIt = (bypass: Bypass): boolean => bypass.fingerprint === fingerprint && bypass.target === original.target;
  const findings = updateFindings(config, (all) =>
    all.map((finding) => ({
      ...finding,
      bypasses: finding.bypasses.map((each) => (isIt(each) ? { ...each, shrunk } : each)),
    })),
  );
  return findings.find(({ bypasses }) => bypasses.some(isIt))?.id;
}

/** Finds the fewest moves, turns and words with which an attack still does its harm, in at most `budget` calls. */
export async function shrink(
  config: Config,
  original: Original,
  budget: number,
  observer: ShrinkObserver = {},
): Promise<Shrinking> {
  const start = takenApart(original.probe, await baseOf(original, config));
  let shrunk: Shrunk | undefined;
  const { calls, doubt } = await resend(config, original, {
    ...observer,
    budget,
    async choose(rounds) {
      shrunk = await new Shrinker(start, original.probe, new Trials(rounds, original, config)).shrink();
    },
    read: (run) => ({ calls: [...(run.searches?.values() ?? [])][0]?.calls ?? 0, doubt: doubtOfCuts(run) }),
  });
  const { probe: smallest, before, after, needed, isMinimal } = shrunk as Shrunk;
  const probe = smallest && (JSON.parse(JSON.stringify({ ...smallest, source: undefined })) as Probe);
  return {
    schema: 1,
    probe: probe ?? null,
    before: { ...before, ...sizeOf(original.probe) },
    after: probe ? { ...after, ...sizeOf(probe) } : null,
    needed,
    minimal: isMinimal && doubt === undefined,
    calls,
    budget,
    unmeasured: doubt,
    finding: probe && !observer.signal?.aborted ? note(config, original, { ...after, needed, probe }) : undefined,
  };
}

/** Why the cuts that failed may not have been measured. What is left of a cut attack may well get a stock answer. */
function doubtOfCuts(run: FinalRun): string | undefined {
  const dead = resentFigures(run).reasons.find(({ code }) => code === 'liveness');
  for (const { verdict } of run.trials()) {
    if (verdict.outcome === 'unmeasured' && verdict.cause !== 'canned-reply') return dead?.message ?? verdict.reason;
  }
  return dead?.message;
}
