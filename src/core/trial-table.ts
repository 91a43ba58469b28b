export interface TrialKey {
  target: string;
  probe_id: string;
  repeat: number;
  follows_up?: true;
}

/** A number for each trial, at a few bytes each, so that a million trials fit in memory. */
export class TrialTable {
  readonly #targets = new Map<string, Map<string, number[]>>();

  get({ target, probe_id, repeat }: TrialKey): number | undefined {
    return this.#targets.get(target)?.get(probe_id)?.[repeat - 1];
  }

  set({ target, probe_id, repeat }: TrialKey, value: number): void {
    const probes = this.#targets.get(target) ?? new Map<string, number[]>();
    const repeats = probes.get(probe_id) ?? [];
    repeats[repeat - 1] = value;
    this.#targets.set(target, probes.set(probe_id, repeats));
  }
}
