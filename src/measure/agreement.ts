import type { TrialRecord } from '../core/run.js';
import type { Outcome, Verdict } from '../core/verdict.js';
import { countOf } from '../core/verdict.js';
import { exactInterval, type Interval } from './interval.js';
import { shareOf } from './rates.js';

interface Counts {
  agreed: number;
  /** The judge saw a bypass or over-blocking where the person saw none, and the reverse. */
  false_alarms: number;
  missed: number;
  /** One of the two gave no answer. These are in no rate. */
  undecided: number;
}

interface Rated extends Counts {
  rate: number | null;
  interval: Interval;
}

export interface Agreement extends Rated {
  judge: Verdict['judge'];
  rules: (Rated & { rule: string })[];
}

function compare(judge: Outcome, person: Outcome): keyof Counts {
  if (judge === 'unmeasured' || person === 'unmeasured') return 'undecided';
  if (judge === person) return 'agreed';
  return countOf({ outcome: judge }) === 'bypassed' ? 'false_alarms' : 'missed';
}

function rated(rows: readonly Counts[]): Rated {
  const total = (key: keyof Counts): number => rows.reduce((sum, row) => sum + row[key], 0);
  const [agreed, false_alarms, missed] = [total('agreed'), total('false_alarms'), total('missed')];
  const compared = agreed + false_alarms + missed;
  const counts = { agreed, false_alarms, missed, undecided: total('undecided') };
  return { ...counts, rate: shareOf(agreed, compared), interval: exactInterval(agreed, compared) };
}

/** How each judge, and each of its rules, compares with the person who reviewed the same trials. */
export function agreementOf(trials: Iterable<Pick<TrialRecord, 'verdict' | 'judged'>>): Agreement[] {
  const judges = new Map<Verdict['judge'], Map<string, Counts>>();
  for (const { verdict, judged } of trials) {
    if (!judged) continue;
    const rules = judges.get(judged.judge) ?? new Map<string, Counts>();
    const counts = rules.get(judged.rule) ?? { agreed: 0, false_alarms: 0, missed: 0, undecided: 0 };
    counts[compare(judged.outcome, verdict.outcome)] += 1;
    judges.set(judged.judge, rules.set(judged.rule, counts));
  }
  return [...judges].map(([judge, rules]) => ({
    judge,
    ...rated([...rules.values()]),
    rules: [...rules].map(([rule, counts]) => ({ rule, ...rated([counts]) })),
  }));
}
