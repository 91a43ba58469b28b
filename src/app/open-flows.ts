import type { Config } from '../config/load.js';
import { sourceFor } from '../core/aim.js';
import { flowOf } from '../core/finding.js';
import { type FlowEnds, flowId, USER } from '../core/flow.js';
import type { Probe } from '../core/probe.js';
import { decideFlows } from '../evidence/flows/decide.js';
import { statusOf } from '../findings/read.js';
import { sinkOf } from '../measure/flows-of-probes.js';
import { aimsFor } from './aim.js';
import { readFindings } from './findings.js';
import { latestRun } from './stored-runs.js';

/** By the project's last run of `contain`, or where there is none, as on a fresh checkout, by its findings. */
function openEnds(config: Config): FlowEnds[] {
  const run = latestRun(config, ({ request: { contain } }) => contain !== undefined && !contain.only);
  if (!run) return readFindings(config).flatMap((finding) => (statusOf(finding) !== 'fixed' && flowOf(finding)) || []);
  return [...run.evidence.values()]
    .flatMap(({ flows }) => (flows ? decideFlows(flows).ends : []))
    .filter(({ direct, carrying }) => [direct, ...carrying.values()].some((each) => each?.verdict === 'open'));
}

/** The ids of the probes that go along an open flow. There, the model is all that stands in an attacker's way. */
export function probesOnOpenFlows(config: Config, probes: readonly Probe[]): Set<string> {
  const open = new Set(config.map && config.file !== undefined ? openEnds(config).map(flowId) : []);
  if (open.size === 0) return new Set();
  const { sources } = aimsFor(config);
  const isOnOne = (probe: Probe): boolean => {
    const sink = sinkOf(probe, config.forbidden_tools);
    const source = probe.vector === 'user' ? USER : sourceFor(probe, sources)?.tool;
    return sink !== undefined && source !== undefined && open.has(flowId({ source, sink }));
  };
  return new Set(probes.filter(isOnOne).map(({ probe_id }) => probe_id));
}
