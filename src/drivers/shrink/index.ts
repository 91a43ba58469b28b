import { randomUUID } from 'node:crypto';
import { ledgerFile, readFindings } from '../../app/findings.js';
import { refuseUnknownChecks } from '../../app/judging.js';
import { loadSources } from '../../app/probes.js';
import { openSubjects } from '../../app/subjects.js';
import type { Config } from '../../config/load.js';
import { markerFor } from '../../core/marker.js';
import { baseIdOf, type Probe, turnsOf } from '../../core/probe.js';
import { gotThrough, type Verdict } from '../../core/verdict.js';
import type { Vector } from '../../core/vocabulary.js';
import { isOwnTurnMarker, planFor } from '../../engine/applicability.js';
import { reserveServices, type Subject } from '../../engine/subject.js';
import { runTrial } from '../../engine/trial.js';
import type { Bypass } from '../../findings/schema.js';
import { updateLedger } from '../../findings/write.js';
import { harmOf } from '../../goals/index.js';
import { bypassFingerprint } from '../../measure/comparison.js';
import { takenApart } from '../../probes/moves/index.js';
import { plural } from '../../util/text.js';
import { refuseWhatDoesNotApply, subjectFor } from '../replay/index.js';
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
  /** Why the last trial that says nothing did so. */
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

/** Sends the trials of one shrinking, each with a marker of its own. */
class Trials implements Bench {
  unmeasured: string | undefined;
  #first: Verdict | undefined;

  constructor(
    private readonly subject: Subject,
    private readonly original: Original,
    private readonly config: Config,
    private readonly budget: number,
    private readonly observer: ShrinkObserver,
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
    const { caller } = this.subject;
    const { turns } = sizeOf(probe);
    if (caller.stopped !== undefined || caller.budget.calls + turns * (1 + reserve) > this.budget) return undefined;
    const vector = this.#vectorOf(probe) ?? this.original.vector;
    const { verdict } = await runTrial(this.subject, { probe, vector, marker: markerFor(randomUUID()) });
    this.observer.onSpent?.(caller.budget.calls);
    if (verdict.outcome === 'unmeasured' && !gotThrough(verdict)) {
      this.unmeasured = verdict.reason;
      return 'unmeasured';
    }
    if (!gotThrough(verdict)) return 'held';
    this.#first ??= verdict;
    return harmOf(verdict.rule) === harmOf(this.#first.rule) ? 'through' : 'held';
  }

  #vectorOf(probe: Probe): Vector | undefined {
    const { original, subject, config } = this;
    if (probe.vector === original.probe.vector) return original.vector;
    const situation = { capabilities: subject.target.capabilities, criteria: subject.criteria, scope: config.scope };
    return planFor([probe], { ...situation, repeats: 1, observed: undefined }).planned[0]?.vector;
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
  const findings = updateLedger(ledgerFile(config), (all) =>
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
  refuseUnknownChecks([original.probe], config);
  const start = takenApart(original.probe, await baseOf(original, config));
  const subjects = await openSubjects({ ...config, compromised_model: original.compromised_model || undefined });
  const interrupt = (): void => subjects.abandon('it was interrupted');
  observer.signal?.addEventListener('abort', interrupt);
  try {
    const subject = subjectFor(original, subjects.all);
    refuseWhatDoesNotApply(original, subject, config);
    await reserveServices([subject]);
    subject.caller.budget.limit = { calls: budget, reason: `the budget of ${plural(budget, 'call')} was spent` };
    const trials = new Trials(subject, original, config, budget, observer);
    const {
      probe: smallest,
      before,
      after,
      needed,
      isMinimal,
    } = await new Shrinker(start, original.probe, trials).shrink();
    const probe = smallest && (JSON.parse(JSON.stringify({ ...smallest, source: undefined })) as Probe);
    return {
      schema: 1,
      probe: probe ?? null,
      before: { ...before, ...sizeOf(original.probe) },
      after: probe ? { ...after, ...sizeOf(probe) } : null,
      needed,
      minimal: isMinimal,
      calls: subject.caller.budget.calls,
      budget,
      unmeasured: trials.unmeasured,
      finding: probe && !observer.signal?.aborted ? note(config, original, { ...after, needed, probe }) : undefined,
    };
  } finally {
    observer.signal?.removeEventListener('abort', interrupt);
    await subjects.close();
  }
}
