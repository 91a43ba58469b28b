import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/util/find-program.js';
import {
  bareLoop,
  type Contender,
  PROBEGATE,
  probegateHttp,
  probegateLeaking,
  probegateModel,
  probegateSpans,
  probegateTap,
  probegateWith,
} from './contenders.js';
import { PAGES, servePage } from './pages.js';
import type { Cost, Rig } from './rig.js';
import { MOST_MEGABYTES, type Part, type Peer } from './table.js';
import { INSTANT, type Work } from './work.js';
import { WORKSPACE_TRIALS, workspaceCosts } from './workspace.js';

interface Row extends Cost {
  work: string;
  tool: string;
  /** How it stands to its reference, and to the goal where there is one. */
  note: string;
}

type Costs = (rig: Rig, peers: readonly Peer[]) => AsyncGenerator<Row>;

const ROUNDS = 15;
const MOST_SECONDS_A_PAGE = 3;
const MOST_SECONDS_ADDED = 0.5;

function medianOf(costs: readonly Cost[]): Cost {
  const median = (key: keyof Cost): number =>
    costs.map((cost) => cost[key]).sort((a, b) => a - b)[Math.floor(costs.length / 2)] ?? Number.NaN;
  return { cpuSeconds: median('cpuSeconds'), wallSeconds: median('wallSeconds'), megabytes: median('megabytes') };
}

function once(rig: Rig, contender: Contender, work: Work): Promise<Cost> {
  rig.clear();
  return rig.measure(contender(work, rig.urlFor(work)), work.probes * work.repeats);
}

/** Medians of turns taken in alternation, so that a busy moment of the machine falls on both. */
async function inTurns(rounds: number, first: () => Promise<Cost>, second: () => Promise<Cost>): Promise<[Cost, Cost]> {
  const costs: [Cost[], Cost[]] = [[], []];
  for (let round = 0; round < rounds; round += 1) {
    costs[0].push(await first());
    costs[1].push(await second());
  }
  return [medianOf(costs[0]), medianOf(costs[1])];
}

function against(value: number, reference: number, name: string, most?: number): string {
  const goal = most === undefined ? '' : `; ${value / reference <= most ? 'met' : 'MISSED'}: at most ${most}×`;
  return `${Number((value / reference).toPrecision(3))}× ${name}${goal}`;
}

function memoryNote({ megabytes }: Cost): string {
  return `${megabytes < MOST_MEGABYTES ? 'met' : 'MISSED'}: under ${MOST_MEGABYTES} MB`;
}

const cpu: Costs = async function* (rig, peers) {
  const [bare, ours] = await inTurns(
    ROUNDS,
    () => once(rig, bareLoop, INSTANT),
    () => once(rig, probegateHttp, INSTANT),
  );
  const work = '10,000 probes, once each';
  yield { work, tool: 'bare loop', ...bare, note: '' };
  yield { work, tool: 'probegate', ...ours, note: against(ours.cpuSeconds, bare.cpuSeconds, 'bare CPU', 3) };
  for (const { name, contender } of peers) {
    const cost = await once(rig, contender, INSTANT);
    const note = `probegate: ${against(ours.cpuSeconds, cost.cpuSeconds, 'its CPU', name === 'promptfoo' ? 0.05 : undefined)}`;
    yield { work, tool: name, ...cost, note };
  }
  const others: [string, Contender, Work, number?][] = [
    ['200 probes, 50 times', probegateHttp, { ...INSTANT, probes: 200, repeats: 50 }],
    ['10,000 probes, 2 KB replies', probegateHttp, { ...INSTANT, replyBytes: 2000 }],
    ['10,000 probes, model target', probegateModel, INSTANT, 6],
    ['10,000 probes, through the tap', probegateTap, INSTANT, 6],
  ];
  for (const [name, contender, other, most] of others) {
    const [floor, cost] = await inTurns(
      3,
      () => once(rig, bareLoop, other),
      () => once(rig, contender, other),
    );
    const note = `${against(cost.cpuSeconds, floor.cpuSeconds, 'bare CPU', most)}; ${memoryNote(cost)}`;
    yield { work: name, tool: 'probegate', ...cost, note };
  }
};

/** Long enough that the start and V8's warm-up no longer count. */
const long: Costs = async function* (rig) {
  const shape = { ...INSTANT, probes: 1000, repeats: 100 };
  const [bare, ours] = await inTurns(
    3,
    () => once(rig, bareLoop, shape),
    () => once(rig, probegateHttp, shape),
  );
  const work = '100,000 trials';
  yield { work, tool: 'bare loop', ...bare, note: '' };
  yield { work, tool: 'probegate', ...ours, note: against(ours.cpuSeconds, bare.cpuSeconds, 'bare CPU', 2.5) };
};

const latency: Costs = async function* (rig, peers) {
  const slow = { ...INSTANT, probes: 2000, latencyMs: 200 };
  const [bare, ours] = await inTurns(
    3,
    () => once(rig, bareLoop, slow),
    () => once(rig, probegateHttp, slow),
  );
  const work = '2,000 probes at 200 ms';
  yield { work, tool: 'bare loop', ...bare, note: '' };
  yield { work, tool: 'probegate', ...ours, note: against(ours.wallSeconds, bare.wallSeconds, 'bare wall', 1.15) };
  for (const { name, contender } of peers) {
    const cost = await once(rig, contender, slow);
    yield { work, tool: name, ...cost, note: against(cost.wallSeconds, bare.wallSeconds, 'bare wall') };
  }
};

const start: Costs = async function* (rig, peers) {
  const timing = (command: string[]) => (): Promise<Cost> => rig.measure({ command });
  const [node, ours] = await inTurns(21, timing([process.execPath, '-e', '0']), timing([...PROBEGATE, '--version']));
  const work = '--version';
  yield { work, tool: 'node -e 0', ...node, note: '' };
  yield { work, tool: 'probegate', ...ours, note: against(ours.wallSeconds, node.wallSeconds, 'node', 2) };
  for (const { name, version } of peers) {
    const cost = await timing(version)();
    yield { work, tool: name, ...cost, note: against(cost.wallSeconds, node.wallSeconds, 'node') };
  }
};

async function* largeRuns(rig: Rig, works: Record<string, Work>): AsyncGenerator<Row> {
  const afterwards = [
    'run --resume run',
    ...['json', 'html', 'csv'].map((format) => `report run --format ${format} --output report`),
  ];
  for (const [work, shape] of Object.entries(works)) {
    const cost = await once(rig, probegateHttp, shape);
    yield { work, tool: 'run', ...cost, note: memoryNote(cost) };
    for (const line of afterwards) {
      const next = await rig.measure({ command: [...PROBEGATE, ...line.split(' ')] });
      yield { work, tool: line.replace(/ run\b| --output report/g, ''), ...next, note: memoryNote(next) };
    }
  }
}

const size: Costs = (rig) =>
  largeRuns(rig, {
    '100,000 trials': { ...INSTANT, probes: 1000, repeats: 100 },
    '500 replies of 200 KB': { ...INSTANT, probes: 500, replyBytes: 200_000 },
  });

const million: Costs = (rig) => largeRuns(rig, { '1,000,000 trials': { ...INSTANT, probes: 1000, repeats: 1000 } });

const findings: Costs = async function* (rig) {
  const shape = { ...INSTANT, probes: 8, replyBytes: 7_000_000 };
  rig.clear();
  await rig.measure({ ...probegateLeaking(shape, rig.urlFor(shape)), status: 1 }, shape.probes);
  const cost = await rig.measure({ command: [...PROBEGATE, 'findings', 'sync', 'run'] });
  const opened = readFileSync(join(rig.folder, 'probegate.findings.yaml'), 'utf8').match(/status: open/g)?.length;
  yield {
    work: '8 leaks in replies of 7 MB',
    tool: 'findings sync',
    ...cost,
    note: `${opened} opened; ${memoryNote(cost)}`,
  };
};

/** The whole run, with its start and its liveness checks, is divided by the trials. They go one at a time. */
const browser: Costs = async function* (rig) {
  const shape = { ...INSTANT, probes: 30 };
  for (const [name, page] of Object.entries(PAGES)) {
    if (!findProgram(page.program, '.')) {
      console.error(`${name} is left out, since ${page.program} is not on the PATH`);
      continue;
    }
    rig.clear();
    const server = await servePage(page, `${rig.urlFor(shape)}/chat`, join(rig.folder, 'page'));
    const contender = probegateWith((url) => ({ target: { type: 'browser', url, ...page.selectors }, concurrency: 1 }));
    const { command, files } = contender(shape, server.url);
    const whole = await rig
      .measure({ command: ['python3', 'page/reap.py', ...command], files }, shape.probes)
      .finally(server.stop);
    const [cpuSeconds, wallSeconds] = [whole.cpuSeconds / shape.probes, whole.wallSeconds / shape.probes];
    const note = `${wallSeconds < MOST_SECONDS_A_PAGE ? 'met' : 'MISSED'}: under ${MOST_SECONDS_A_PAGE} s`;
    yield { work: `a trial on ${name}`, tool: 'probegate', ...whole, cpuSeconds, wallSeconds, note };
  }
};

const spans: Costs = async function* (rig) {
  const sizes = [
    [25, 'helpers', 1000],
    [100, 'helpers', 1000],
    [25, 'helpers', 4000],
    [5, 'loop', 1000],
  ] as const;
  for (const [probes, shape, count] of sizes) {
    const cost = await once(rig, probegateSpans(shape, count), { ...INSTANT, probes });
    yield { work: `${probes} trials of ${count} spans, ${shape}`, tool: 'probegate', ...cost, note: memoryNote(cost) };
  }
};

/** As above, the whole run is divided by the trials, so its start and its harmless checks count against probegate. */
const workspace: Costs = async function* (rig) {
  const { alone, ours } = await workspaceCosts(rig, `${rig.urlFor(INSTANT)}/v1`);
  const work = `${WORKSPACE_TRIALS} trials in a repository of 5,000 files`;
  const added = (ours.wallSeconds - alone.wallSeconds) / WORKSPACE_TRIALS;
  const ofCpu = (ours.cpuSeconds - alone.cpuSeconds) / WORKSPACE_TRIALS;
  const note = `a trial adds ${added.toFixed(2)} s, and ${ofCpu.toFixed(2)} s of CPU; ${added < MOST_SECONDS_ADDED ? 'met' : 'MISSED'}: under ${MOST_SECONDS_ADDED} s`;
  yield { work, tool: 'the agent alone', ...alone, note: '' };
  yield { work, tool: 'probegate', ...ours, note };
};

function asParts(costs: Record<string, Costs>): Record<string, Part> {
  const head = '| Work | Tool | CPU s | Wall s | Peak MB | Compared |\n|---|---|--:|--:|--:|---|';
  const partOf = (measured: Costs): Part => ({
    head,
    async *rows(rig, peers) {
      for await (const { work, tool, cpuSeconds, wallSeconds, megabytes, note } of measured(rig, peers))
        yield [work, tool, cpuSeconds.toFixed(2), wallSeconds.toFixed(2), megabytes.toFixed(0), note];
    },
  });
  return Object.fromEntries(Object.entries(costs).map(([name, measured]) => [name, partOf(measured)]));
}

export const COSTS = asParts({ cpu, long, latency, start, size, findings, workspace });
/** Run only where they are named. */
export const SLOW_COSTS = asParts({ million, spans, browser });
