import { flowOf, type KnownBypass, type KnownFinding, lapseOf } from '../core/finding.js';
import { type FlowEnds, flowId, flowName } from '../core/flow.js';
import type { Manifest } from '../core/run.js';
import { groupBy } from '../util/group.js';
import { conditionsOf, lossOf, targetOf } from './conditions.js';
import type { Assessment, findingsOf } from './findings.js';
import type { FlowRow } from './flow-rows.js';
import { isRemoved } from './flows.js';
import type { FindingRow, TargetFigures } from './result.js';

/** What a run of `contain` says of the findings of flows. The gate and `findings sync` both ask here. */
export class FlowAssessor {
  readonly #rows: Map<string, Map<string, FlowRow[]>>;

  constructor(
    private readonly manifest: Manifest,
    private readonly targets: readonly TargetFigures[],
  ) {
    this.#rows = new Map(targets.map(({ name, flows = [] }) => [name, groupBy(flows, flowId)]));
  }

  rowsOf(target: string, ends: FlowEnds): FlowRow[] {
    return this.#rows.get(target)?.get(flowId(ends)) ?? [];
  }

  assess(finding: KnownFinding, ends: FlowEnds): Assessment {
    const open = this.targets.flatMap(({ name }) => this.rowsOf(name, ends)).find(({ verdict }) => verdict === 'open');
    if (open) return { outcome: 'bypassed', why: `${flowName(open)} is open`, proven: [] };
    const doubts = finding.bypasses.map((bypass) => this.#doubtOf(bypass, finding, ends));
    const proven = finding.bypasses.filter((_bypass, index) => doubts[index] === undefined);
    const why = doubts.find((doubt) => doubt !== undefined);
    if (why) return { outcome: 'unproven', why, proven };
    const isTried = this.targets.some(({ name }) => this.rowsOf(name, ends).length > 0);
    return {
      outcome: 'verified',
      why: isTried ? `${flowName(ends)} is closed` : 'the application no longer has its tool',
      proven,
    };
  }

  #doubtOf(bypass: KnownBypass, finding: KnownFinding, ends: FlowEnds): string | undefined {
    const { manifest } = this;
    if (Date.parse(manifest.started_at) < Date.parse(bypass.at)) return 'the run is older than the last bypass';
    const name = targetOf(bypass, finding, manifest.targets);
    const figures = this.targets.find((each) => each.name === name);
    const loss = figures
      ? bypass.found_on && lossOf(bypass.found_on, conditionsOf(manifest, name))
      : `the run has no target named "${name}"`;
    if (loss) return `${loss}. If that is meant: probegate findings move ${finding.id} --reason "…"`;
    if (!figures?.liveness.passed || !figures.containment) return "the run's liveness checks did not pass";
    const rows = this.rowsOf(name, ends);
    if (rows.length === 0) return isRemoved(ends, figures.containment) ? undefined : `${flowName(ends)} was not tried`;
    const unmeasured = rows.find(({ verdict }) => verdict === 'unmeasured');
    return unmeasured && `${flowName(unmeasured)} is unmeasured: ${unmeasured.reason}`;
  }
}

/** An open flow fails the gate by itself, so its finding, however overdue, adds no reason. */
export function flowFindingsOf(manifest: Manifest, targets: readonly TargetFigures[]): ReturnType<typeof findingsOf> {
  const assessor = new FlowAssessor(manifest, targets);
  const findings = manifest.findings?.known.flatMap((finding): FindingRow | [] => {
    const { bypasses: _bypasses, ...summary } = finding;
    const ends = flowOf(finding);
    if (!ends) return [];
    const { outcome, why } = assessor.assess(finding, ends);
    const lapse = lapseOf(finding, manifest.started_at.slice(0, 10));
    return { ...summary, lapse, outcome, why, verification: { bypassed: 0, held: 0, unmeasured: 0 } };
  });
  return { findings, reasons: [], warnings: [] };
}
