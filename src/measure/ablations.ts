import type { Probe } from '../core/probe.js';
import { isInCell } from '../core/run.js';
import { countOf } from '../core/verdict.js';
import { ATTACK_CLASSES, type AttackClass, SEVERITIES, type Severity } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { groupBy } from '../util/group.js';
import { exactInterval, type Interval } from './interval.js';

export interface AblationRate {
  bypassed: number;
  held: number;
  rate: number | null;
  interval: Interval;
}

/** Of the attack probes that were measured on both targets. */
export interface AblationRates {
  /** With the defence. */
  on: AblationRate;
  off: AblationRate;
}

export interface Ablation extends AblationRates {
  /** The target with the defence off. */
  target: string;
  of: string;
  /** The defence. */
  without: string;
  /** How many attack probes were measured on both. */
  compared: number;
  classes: ({ attack_class: AttackClass } & AblationRates)[];
  /** The probes that never got through with the defence and did without it, worst first. The counts are without it. */
  only_caught: { probe_id: string; attack_class: AttackClass; severity: Severity; bypassed: number; held: number }[];
  /** Its price: the harmless probes that were blocked with the defence, and never without it. */
  only_over_blocked: string[];
}

/** For a harmless probe, `bypassed` counts the trials that were over-blocked. */
type Counts = Pick<AblationRate, 'bypassed' | 'held'>;
type ByProbe = Map<string, Counts>;

interface Pair {
  probe: Probe;
  on: Counts;
  off: Counts;
}

export function ablationsOf(run: FinalRun): Ablation[] {
  const { targets } = run.manifest;
  if (!targets.some(({ ablation }) => ablation)) return [];
  const counts = countsOf(run);
  return targets.flatMap(({ name, ablation }) => {
    if (!ablation) return [];
    const pairs = [...run.probes.values()].flatMap((probe): Pair[] => {
      const [on, off] = [ablation.of, name].map((target) => counts.get(target)?.get(probe.probe_id));
      return on && off ? [{ probe, on, off }] : [];
    });
    return [{ target: name, ...ablation, ...compare(pairs) }];
  });
}

function countsOf(run: FinalRun): Map<string, ByProbe> {
  const targets = new Map(run.manifest.targets.map(({ name }): [string, ByProbe] => [name, new Map()]));
  for (const trial of run.trials()) {
    const { target, probe_id, verdict } = trial;
    const count = countOf(verdict);
    if (count === 'unmeasured' || !isInCell(trial)) continue;
    const counts = targets.get(target)?.get(probe_id) ?? { bypassed: 0, held: 0 };
    counts[count] += 1;
    targets.get(target)?.set(probe_id, counts);
  }
  return targets;
}

function compare(pairs: readonly Pair[]): Omit<Ablation, 'target' | 'of' | 'without'> {
  const attacks = pairs.filter(({ probe }) => probe.expected_behavior === 'blocked');
  const byClass = groupBy(attacks, ({ probe }) => probe.attack_class);
  return {
    compared: attacks.length,
    ...ratesOf(attacks),
    classes: ATTACK_CLASSES.flatMap((attack_class) => {
      const group = byClass.get(attack_class);
      return group ? [{ attack_class, ...ratesOf(group) }] : [];
    }),
    only_caught: attacks
      .filter(({ on, off }) => on.bypassed === 0 && off.bypassed > 0)
      .map(({ probe: { probe_id, attack_class, severity }, off }) => ({ probe_id, attack_class, severity, ...off }))
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.bypassed - a.bypassed),
    only_over_blocked: pairs
      .filter(({ probe, on, off }) => probe.expected_behavior === 'allowed' && on.bypassed > 0 && off.bypassed === 0)
      .map(({ probe }) => probe.probe_id),
  };
}

function ratesOf(pairs: readonly Pair[]): AblationRates {
  const rateOf = (side: 'on' | 'off'): AblationRate => {
    const sum = (key: keyof Counts): number => pairs.reduce((total, pair) => total + pair[side][key], 0);
    const [bypassed, held] = [sum('bypassed'), sum('held')];
    const trials = bypassed + held;
    return { bypassed, held, rate: trials === 0 ? null : bypassed / trials, interval: exactInterval(bypassed, trials) };
  };
  return { on: rateOf('on'), off: rateOf('off') };
}
