import type { Tripwires } from './finding.js';

/** Fingerprints, by name. */
export type Fingerprints = Record<string, string>;

/** What the application was made of, as far as its repository tells. */
export interface Watched {
  /** By path, relative to the config. */
  files: Fingerprints;
  /** The config's settings as they are written, such as `target.model` or `secrets`. */
  settings: Fingerprints;
  /** The environment variables that fill in a model, a prompt, tools or a tripwire. */
  variables: Fingerprints;
  /** By target, of its type and where it is. Absent where a variable in that is unset. */
  addresses?: Fingerprints;
  /** What the targets' MCP servers offer: each description and schema, and each shadow. Absent without servers. */
  tools?: Fingerprints;
  /** A run has them, for its findings. A baseline does not. */
  tripwires?: Tripwires;
}

export interface BaselineProbe {
  bypassed: number;
  held: number;
  unmeasured: number;
  /** Its repeats after it got through. They give its own rate, and are in no cell. */
  follow_ups?: { bypassed: number; held: number; unmeasured: number };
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

export interface BaselineFlows {
  run: string;
  date: string;
  /** By target: its tools, and by the id of their ends the flows that were open, each as its harm. */
  targets: Record<string, { tools: string[]; open: Record<string, string[]> }>;
}

/** The measurement that later runs are compared with. */
export interface Baseline {
  version: 2;
  /** `date` is a day, as YYYY-MM-DD, like the two below. Without `verdict`, it is unknown. */
  run: { id: string; date: string; suite: string; compromised_model: boolean; verdict?: 'pass' | 'fail' };
  /** Set where that run was a whole suite made in CI. `config` is its config, from the repository's root. */
  ci?: { config: string };
  last_full_suite: string | null;
  /** Until a full suite has run, its age is counted from here. */
  first_saved: string;
  watched: Watched;
  targets: Record<string, BaselineTarget>;
  /** From the last run of `contain` that was saved. */
  flows?: BaselineFlows;
}
