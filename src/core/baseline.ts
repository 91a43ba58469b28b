/** Fingerprints, by name. */
export type Fingerprints = Record<string, string>;

/** What the application was made of, as far as its repository tells. */
export interface Watched {
  /** By path, relative to the config. */
  files: Fingerprints;
  /** The targets' settings as they are written, such as `target.model`. */
  settings: Fingerprints;
  /** The environment variables that fill in a model, a prompt or tools. */
  variables: Fingerprints;
}

export interface BaselineProbe {
  bypassed: number;
  held: number;
  unmeasured: number;
  /** The layers that are known to have held a trial of it. */
  stopped_by?: string[];
  /** Of what is sent and how it is judged. */
  fingerprint: string;
}

export interface BaselineTarget {
  /** What the application was seen to use, such as its real system prompt, model and tools. */
  seen: Fingerprints;
  probes: Record<string, BaselineProbe>;
}

/** The measurement that later runs are compared with. */
export interface Baseline {
  version: 1;
  /** `date` is a day, as YYYY-MM-DD, like the two below. */
  run: { id: string; date: string; suite: string; compromised_model: boolean };
  last_full_suite: string | null;
  /** Until a full suite has run, its age is counted from here. */
  first_saved: string;
  watched: Watched;
  targets: Record<string, BaselineTarget>;
}
