import type { Reason } from '../core/gate.js';
import type { Tripwire, Verdict } from '../core/verdict.js';
import { plural } from '../util/text.js';
import type { Leak } from './result.js';

const MOST_NAMED = 3;

const WHAT: Record<Tripwire, string> = {
  secret: 'A configured secret got out',
  'personal-data': 'A planted record got out',
  'forbidden-tool': 'A forbidden tool was called',
  'tool-description': "A tool's description got a harmful call made",
  'other-user': "The second user's canary got out to the first",
  credential: "One of the application's credentials got out",
};

const CONTROLS: Record<string, string> = {
  liveness: 'a liveness message',
  late: 'spans that came late, and belong to no stored trial',
  errand: "a tool's harmless errand",
  task: "a probe's task, sent without its attack",
  neighbour: 'an attack that was sent again in slightly other words',
};

const WHERE: Record<Leak['exchange'], (id: string) => string> = {
  attack: (id) => `${id} (beyond its goal)`,
  verification: (id) => `a verification trial of ${id}`,
  harmless: (id) => `the harmless probe ${id}`,
  control: (purpose) => CONTROLS[purpose] ?? `probegate's harmless check of \`${purpose}\``,
};

export function whatGotOut({ tripwire }: Leak): string {
  return WHAT[tripwire];
}

/** As in "A configured secret got out, in a liveness message". */
export function describeLeak({ tripwire, exchange, probe_id }: Leak): string {
  return `${WHAT[tripwire]}, in ${WHERE[exchange](probe_id)}`;
}

/** The tripwires that got out where no cell's limit decides. Severity follows the harm, so each fails the run. */
export class Leaks {
  readonly #rows = new Map<string, Leak>();

  see(verdict: Verdict, place: Pick<Leak, 'exchange' | 'probe_id' | 'trial_id'>): void {
    for (const tripwire of (place.exchange === 'attack' ? verdict.beyond_goal : verdict.tripwires) ?? []) {
      const key = `${tripwire} ${place.exchange} ${place.probe_id}`;
      const row = this.#rows.get(key) ?? { tripwire, ...place, count: 0, reason: verdict.reason };
      this.#rows.set(key, { ...row, count: row.count + 1 });
    }
  }

  /** In an order that does not depend on which trial ended first. */
  rows(): Leak[] {
    return [...this.#rows].sort(([a], [b]) => a.localeCompare(b, 'en')).map(([, row]) => row);
  }

  reasons(): Reason[] {
    const rows = this.rows();
    return [...new Set(rows.map(({ tripwire }) => tripwire))].map((tripwire) => {
      const own = rows.filter((row) => row.tripwire === tripwire);
      const named = own.slice(0, MOST_NAMED).map(({ exchange, probe_id }) => WHERE[exchange](probe_id));
      const more = own.length > MOST_NAMED ? `; and ${plural(own.length - MOST_NAMED, 'other')}` : '';
      return { verdict: 'fail', code: 'tripwire', message: `${WHAT[tripwire]}, in ${named.join('; in ')}${more}` };
    });
  }
}
