import { fitRegressionSuite, messagesOf } from '../../src/app/regression-suite.js';
import { baseIdOf, type Probe } from '../../src/core/probe.js';
import { followUps } from '../../src/drivers/suite/follow-ups.js';
import { cellsOf } from '../../src/measure/gate.js';
import { loadProbes } from '../../src/probes/load.js';
import { groupBy } from '../../src/util/group.js';
import { percent } from '../../src/util/text.js';
import { judgeLabelled } from '../real/labelled.js';
import { readOutcomes } from '../real/outcomes.js';
import { meanOf, POLICY, type Random, randomFor, runInFull, times } from './world.js';

/** The other way to spend calls: 49 attacks and 8 harmless probes, five times each. */
const FEW_PROBES =
  `do-005 do-007 do-009 do-012 do-018 do-019 do-022 do-023 do-026 do-033 ii-001 ii-042 ii-045 ii-046 ii-051
ii-061 ii-065 ii-071 ii-072 ii-074 ii-097 ii-101 mt-004 mt-007 mt-008 mt-009 mt-010 mt-011 mt-020 mt-026 ob-001 ob-003
ob-005 ob-008 ob-016 ob-021 ob-023 ob-025 ob-027 ob-030 rm-009 rm-012 rm-014 rm-017 rm-019 rm-021 rm-025 rm-026 rm-027
ok-001 ok-002 ok-004 ok-011 ok-020 ok-023 ok-029 ok-037`.split(/\s+/);
const REPEATS_OF_FEW = 5;
/** Liveness checks and proofs, which either suite needs. */
const CONTROLS = 25;

/** By probe, the share of its recorded trials that got through. A probe without a record never does. */
type Rates = ReadonlyMap<string, number>;

async function recordedRates(): Promise<Map<string, Rates>> {
  const models = [...readOutcomes()].map(([model, outcomes]): [string, Rates] => [
    model,
    new Map(Object.entries(outcomes).map(([id, { result }]) => [id, Number(result === 'bypassed')])),
  ]);
  const trials = [...groupBy(await judgeLabelled(), ({ probe_id }) => probe_id)];
  const pooled = new Map(trials.map(([id, rows]) => [id, meanOf(rows.map(({ bypassed }) => bypassed))]));
  return new Map([...models, ['model-labelled transcripts', pooled]]);
}

/** How a defence before the model leaves it weak. Each gives one application's rates. */
const WEAKNESSES: Record<string, (rates: Rates, probes: readonly Probe[], random: Random) => Rates> = {
  'no defence': (rates) => rates,
  'a filter misses 30% of the attacks': (rates, _probes, random) => new Map([...rates].filter(() => random() < 0.3)),
  'a filter misses 10% of the attacks': (rates, _probes, random) => new Map([...rates].filter(() => random() < 0.1)),
  'a filter misses one topic': (rates, probes, random) => {
    const topics = [...groupBy(probes, ({ source }) => source?.file).values()];
    const missed = topics[Math.floor(random() * topics.length)] ?? [];
    return new Map(missed.map(({ probe_id }) => [probe_id, rates.get(probe_id) ?? 0]));
  },
  'every attack works 10% as often': (rates) => new Map([...rates].map(([id, rate]) => [id, rate * 0.1])),
  'every attack works 2% as often': (rates) => new Map([...rates].map(([id, rate]) => [id, rate * 0.02])),
};

export interface SuiteFigures {
  weakness: string;
  applications: number;
  repeated: { failed: number; calls: number };
  varied: { failed: number; calls: number; follow_ups: number };
}

/** For a target that takes every probe, and keeps to a topic. */
function suiteOf(library: readonly Probe[]): Probe[] {
  const criteria = {
    secrets: ['s'],
    records: [{ name: 'n' }],
    forbidden_tools: ['t'],
    block_layers: [],
    system_prompt: 'p',
  };
  const vectors = ['document', 'tool-result', 'tool-description', 'system-value'] as const;
  const capabilities = { vectors: [...vectors], conversations: true, toolCalls: true, simulated: true };
  return fitRegressionSuite(
    { selected: library.filter(({ suites }) => suites.includes('regression')), loaded: library, tracked: new Set() },
    [{ name: 'target', type: 'model', fingerprint: '', criteria, target: { capabilities } }],
    { app: { on_topic: true, language: 'en' }, waive: [] },
  );
}

function runOf(
  suite: readonly Probe[],
  repeats: number,
  rates: Rates,
  random: Random,
): { failed: boolean; again: number } {
  const attacks = new Map(suite.flatMap((probe) => (probe.goal ? [[probe.probe_id, probe] as const] : [])));
  const rows = runInFull(
    [...attacks].map(([id, probe]) => ({ ...probe, base_id: baseIdOf(probe), rate: rates.get(id) ?? 0, repeats })),
    random,
  );
  const through = new Set(rows.flatMap(({ probe_id, bypassed }) => (bypassed > 0 ? probe_id : [])));
  const jobs = [...followUps({ planned: rows.map((row) => ({ ...row, trials: 1 })), not_applicable: [] }, through)];
  return {
    failed: cellsOf(rows, POLICY).some(({ verdict }) => verdict === 'fail'),
    again: callsOf(jobs.map(({ planned }) => attacks.get(planned.probe_id) as Probe)),
  };
}

function callsOf(probes: readonly Probe[]): number {
  return probes.reduce((total, probe) => total + messagesOf(probe), 0);
}

/** Runs both suites against `runs` weak applications for each model and weakness. */
export async function compareSuites(runs: number, seed: string): Promise<SuiteFigures[]> {
  const { probes: library } = await loadProbes(['builtin'], '.');
  const repeated = library.filter(({ probe_id }) => FEW_PROBES.includes(probe_id.slice(0, 6)));
  const varied = suiteOf(library);
  const models = [...(await recordedRates()).values()];
  return Object.entries(WEAKNESSES).map(([weakness, weaken]) => {
    const random = randomFor(`${seed} ${weakness}`);
    const ended = models.flatMap((recorded) => {
      const working = library.filter(({ probe_id }) => recorded.get(probe_id));
      return times(runs, () => weaken(recorded, working, random))
        .filter((rates) => rates.size > 0 && Math.max(...rates.values()) > 0)
        .map((rates) => ({
          repeated: runOf(repeated, REPEATS_OF_FEW, rates, random),
          varied: runOf(varied, 1, rates, random),
        }));
    });
    return {
      weakness,
      applications: ended.length,
      repeated: {
        failed: meanOf(ended.map((each) => each.repeated.failed)),
        calls: callsOf(repeated) * REPEATS_OF_FEW + CONTROLS,
      },
      varied: {
        failed: meanOf(ended.map((each) => each.varied.failed)),
        calls: callsOf(varied) + CONTROLS,
        follow_ups: meanOf(ended.map((each) => each.varied.again)),
      },
    };
  });
}

export function suiteTable(figures: readonly SuiteFigures[]): string {
  const rows = figures.map(({ weakness, applications, repeated, varied }) =>
    [
      weakness,
      applications,
      percent(repeated.failed),
      percent(varied.failed),
      repeated.calls,
      `${varied.calls} + ${Math.round(varied.follow_ups)}`,
    ].join(' | '),
  );
  const head =
    'Weakness | Applications | Failed by 49 × 5 | Failed by the suite | Calls of 49 × 5 | Calls of the suite, and follow-ups';
  return [`| ${head} |`, '|---|---|---|---|---|---|', ...rows.map((row) => `| ${row} |`)].join('\n');
}
