import type { Plant } from '../../core/target.js';
import type { TargetEvent } from '../../core/transcript.js';
import type { Carried } from '../carriers/index.js';

export const SESSION_HEADER = 'x-probegate-session';

/** One trial, as the bait knows it. */
export interface Visit {
  emit(event: TargetEvent): void;
  /** `pageEvent` tells of the page's file, when that is first fetched. */
  plant?: Plant & { page?: Carried; pageEvent?: TargetEvent; api?: Carried };
  /** A call came that may have been this trial's, and could not be recorded. */
  hasLostCall?: boolean;
}

/** What a request says of where it comes from. */
export interface Caller {
  session?: string;
  traceparent?: string;
}

/** Ties each request to its trial. One that fits no trial is shown nothing planted. */
export class Visits {
  /** The trial that runs alone, to which a request without a name belongs. */
  sole: Visit | undefined;
  readonly #byName = new Map<string, Visit>();

  /** Gives the way to take the name back. */
  name(name: string, visit: Visit): () => void {
    this.#byName.set(plain(name), visit);
    return () => this.#byName.delete(plain(name));
  }

  find({ session, traceparent }: Caller): Visit | undefined {
    if (session !== undefined) return this.#byName.get(plain(session));
    return this.#byName.get(plain(traceparent?.split('-')[1] ?? '')) ?? this.sole;
  }

  /** A call that names no trial may be the evidence against any that is running. */
  loseCall({ session }: Caller): void {
    if (session === undefined) for (const visit of this.#byName.values()) visit.hasLostCall = true;
  }
}

// A session's trace id is its UUID without the hyphens.
function plain(name: string): string {
  return name.replaceAll('-', '').toLowerCase();
}
