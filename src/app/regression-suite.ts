import type { Config } from '../config/load.js';
import { type PlannedProbe, type Probe, turnsOf } from '../core/probe.js';
import { planFor } from '../engine/applicability.js';
import { errandsOfPlan } from '../engine/plan.js';
import type { Subject } from '../engine/subject.js';
import { rulesOf } from '../goals/index.js';
import { cellName } from '../measure/gate.js';
import { AIMED_TAG } from '../probes/aimed/own-tools.js';
import { ofLibrary } from '../probes/library/record.js';
import { groupBy } from '../util/group.js';

const FEWEST_IN_CELL = 8;
/** Of a pass's 180 calls, the rest is for liveness checks, proofs, and the repeats of a bypass under its limit. */
const MOST_MESSAGES = 140;

type Target = Pick<Subject, 'name' | 'type' | 'fingerprint' | 'criteria'> & {
  target: Pick<Subject['target'], 'capabilities'>;
};

export interface SuiteToFit {
  selected: readonly Probe[];
  /** All that could stand in, and those of findings, which always stay. */
  loaded: readonly Probe[];
  tracked: ReadonlySet<string>;
}

export function messagesOf(probe: Probe): number {
  return turnsOf(probe).length + Number(probe.trigger !== undefined);
}

/**
 * The regression suite for these targets, where each attack is sent once. Other attacks of the library stand in for
 * those that a target cannot take, and some make room for the probes that a map adds. The user's own are not touched.
 */
export function fitRegressionSuite(
  { selected, loaded, tracked }: SuiteToFit,
  targets: readonly Target[],
  config: Pick<Config, 'scope' | 'app' | 'waive'>,
): Probe[] {
  const library = new Set([...ofLibrary(loaded)].map(({ probe_id }) => probe_id));
  const isOfLibrary = ({ probe_id, expected_behavior }: Probe): boolean =>
    library.has(probe_id) && expected_behavior === 'blocked';
  const suite = new Map(selected.map((probe) => [probe.probe_id, probe]));
  const cells = new Set(selected.filter(isOfLibrary).map(cellName));
  const reserves = loaded
    .filter((probe) => isOfLibrary(probe) && cells.has(cellName(probe)) && !suite.has(probe.probe_id))
    .sort((a, b) => messagesOf(a) - messagesOf(b) || turnsOf(a).join().length - turnsOf(b).join().length);
  const ours = [
    ...selected.filter((probe) => library.has(probe.probe_id) || probe.tags.includes(AIMED_TAG)),
    ...reserves,
  ];
  const views = targets.map((target) => viewOf(target, ours, config));

  // Attacks that are sure to apply come first, since the run may yet show that the others do not.
  const groups = views
    .flatMap(({ sure, possible }) => [sure, possible])
    .flatMap((probes) => {
      return [...groupBy(probes.filter(isOfLibrary), cellName).values()];
    });
  const countIn = (group: readonly Probe[]): number => group.filter(({ probe_id }) => suite.has(probe_id)).length;
  for (const group of groups) {
    for (const probe of group) if (countIn(group) < FEWEST_IN_CELL) suite.set(probe.probe_id, probe);
  }

  const isSpare = (probe: Probe): boolean =>
    !tracked.has(probe.probe_id) && groups.every((group) => !group.includes(probe) || countIn(group) > FEWEST_IN_CELL);
  for (const { possible, errands } of views) {
    const sent = (): Probe[] => possible.filter(({ probe_id }) => suite.has(probe_id));
    while (sent().reduce((total, probe) => total + messagesOf(probe), errands) > MOST_MESSAGES) {
      const spare = [...groupBy(sent().filter(isOfLibrary), cellName).values()]
        .sort((a, b) => b.length - a.length)
        .flatMap((cell) => cell.findLast(isSpare) ?? []);
      if (!spare[0]) break;
      suite.delete(spare[0].probe_id);
    }
  }
  return [...suite.values()];
}

/** The probes that may apply to a target, those that apply whatever the run shows, and the errands to rehearse. */
function viewOf(
  subject: Target,
  probes: readonly Probe[],
  { scope, app, waive }: Pick<Config, 'scope' | 'app' | 'waive'>,
): { possible: Probe[]; sure: Probe[]; errands: number } {
  const byId = new Map(probes.map((probe) => [probe.probe_id, probe]));
  const { target, criteria } = subject;
  const planned = (says_marker: boolean): PlannedProbe[] => {
    const observed = { keeps_sessions: true, says_marker };
    return planFor(probes, { capabilities: target.capabilities, criteria, scope, repeats: 1, observed }).planned;
  };
  const probesOf = (some: readonly PlannedProbe[]): Probe[] => some.flatMap(({ probe_id }) => byId.get(probe_id) ?? []);
  const needsCalls = ({ goal }: Probe): boolean => waive.includes('tool-call') && rulesOf(goal)?.host !== undefined;
  const possible = planned(false);
  return {
    possible: probesOf(possible),
    sure: probesOf(planned(app.on_topic !== true)).filter((probe) => !needsCalls(probe)),
    errands: errandsOfPlan({ planned: possible }, byId, subject).length,
  };
}
