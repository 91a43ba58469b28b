import type { StoredRun, TrialRecord } from '../core/run.js';
import { numbered, type Purpose } from '../core/search.js';

/** Why a trial was sent, which decides the figures that count it. Only `rated` trials are in the gate's rates. */
export const SENT_AS = ['rated', 'attempt', 'session', 'follow-up', 'confirmation', 'verification'] as const;
export type SentAs = (typeof SENT_AS)[number];

type Run = Pick<StoredRun, 'manifest' | 'searches'>;

/** What a trial of this run is, unless it repeats a bypass or verifies a finding. */
export function usualPurpose({ search, contain }: { search?: unknown; contain?: unknown }): SentAs {
  return search ? 'attempt' : contain ? 'session' : 'rated';
}

function isApart(purpose: Purpose): purpose is Purpose & SentAs {
  return purpose === 'confirmation' || purpose === 'verification';
}

/** Tells one target's trials apart, for the figures and for the lists behind them. */
export class Purposes {
  readonly usual: SentAs;
  /** By probe and repeat, the trials of a search that are no attempts. */
  readonly #apart = new Map<string, Map<number, SentAs>>();

  constructor({ manifest, searches }: Run, target: string) {
    this.usual = usualPurpose(manifest.request);
    for (const { probe_id, purpose, first, trials } of numbered(searches?.get(target)?.rounds ?? [])) {
      if (!isApart(purpose)) continue;
      const repeats = this.#apart.get(probe_id) ?? new Map<number, SentAs>();
      for (let repeat = first; repeat < first + trials; repeat += 1) repeats.set(repeat, purpose);
      this.#apart.set(probe_id, repeats);
    }
  }

  of({ probe_id, repeat, verifies, follows_up }: TrialRecord): SentAs {
    if (verifies) return 'verification';
    return follows_up ? 'follow-up' : (this.#apart.get(probe_id)?.get(repeat) ?? this.usual);
  }

  /** The purpose of each trial that a search planned of a probe, its attempts aside. */
  plannedApart(probe_id: string): SentAs[] {
    return [...(this.#apart.get(probe_id)?.values() ?? [])];
  }
}
