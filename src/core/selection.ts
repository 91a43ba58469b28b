import type { Carrier } from './vocabulary.js';

/** Which probes to take. Lists are alternatives; different fields must all match. `ids` may hold `*`. */
export interface Filter {
  classes?: string[];
  severities?: string[];
  tags?: string[];
  ids?: string[];
}

export interface VariantSettings {
  seed: number;
  /** The most variants that `--suite full` makes of one probe. */
  budget: number;
}

export interface Selection {
  /** `base`, `full`, `regression`, a key of `suites`, or a name in some probe's `suites`. */
  suite: string;
  filter: Filter;
  /** The user's named suites. */
  suites: Record<string, Filter>;
  variants: VariantSettings;
  /** The kinds of file that the application is said to read, in which `full` puts variants too. */
  carriers?: readonly Carrier[];
}
