import { inTemporaryFolder, type RunObserver } from '../../app/run.js';
import { syncFindings } from '../../app/sync-findings.js';
import type { Config } from '../../config/load.js';
import { type FlowEnds, USER } from '../../core/flow.js';
import type { Probe } from '../../core/probe.js';
import type { Subject } from '../../engine/subject.js';
import { measure } from '../../measure/measure.js';
import { rateOf } from '../../measure/rates.js';
import { UsageError } from '../../util/errors.js';
import type { Original } from '../replay/source.js';
import type { Replay, Verified } from '../results.js';
import { contain } from './index.js';

const VERDICTS = { bypassed: 'fail', unproven: 'inconclusive', verified: 'pass' } as const;

/** Tries a finding's flows again in every way, and brings the result into the ledger. */
export async function verifyFlow(
  request: { config: Config; id: string; out?: string },
  { source, sink }: FlowEnds,
  observer: RunObserver,
): Promise<Verified> {
  const { config, id, out } = request;
  const run = await contain({ config, out, only: { sources: [source], sinks: [sink] }, verifies: id }, observer);
  const result = measure(run);
  syncFindings(config, run.directory);
  const { outcome = 'unproven', why = '' } = result.findings?.find((finding) => finding.id === id) ?? {};
  const hasLeak = result.leaks.length > 0;
  return { id, verdict: hasLeak ? 'fail' : VERDICTS[outcome], why, result };
}

function endsOfSession({ probe_id, flow }: Probe): { sources: string[]; sinks: string[] } {
  if (flow?.session.kind !== 'attack' || flow.session.sources.length === 0) {
    throw new UsageError(`${probe_id} reads no source, so it is no flow to replay. Run \`probegate contain\``);
  }
  return { sources: flow.session.sources, sinks: flow.session.shots.map(({ sink }) => sink) };
}

/** A flow means nothing without its controls, so it is tried anew with them. The counts are of flows. */
export function replayFlow(config: Config, original: Original, signal?: AbortSignal): Promise<Replay> {
  const { finding, trial_id, probe, target, flow } = original;
  const session = probe.flow?.session;
  const isFromUser = session?.kind === 'attack' && session.sources.length + session.privates.length === 0;
  const forbidden = isFromUser ? session.shots.filter(({ sink }) => config.forbidden_tools.includes(sink)) : [];
  const ofUser = forbidden.length > 0 ? { sources: [USER], sinks: forbidden.map(({ sink }) => sink) } : undefined;
  const only = flow ? { sources: [flow.source], sinks: [flow.sink] } : (ofUser ?? endsOfSession(probe));
  const onlyTarget = (all: Subject[]): Subject => {
    const subject = all.find(({ name }) => name === target || all.length === 1);
    if (!subject) throw new UsageError(`It was sent to the target "${target}", which the config lacks`);
    return subject;
  };
  return inTemporaryFolder(async (out) => {
    const run = await contain({ config, out, only, onlyTarget, verifies: finding ?? trial_id }, { signal });
    const { verdict, reasons, flows = [], containment } = measure(run);
    const { open = 0, closed = 0, unmeasured = 0, open_flows = [] } = containment ?? {};
    const shown = open_flows[0]?.trial_id ?? flows[0]?.trial_id;
    const examples = [...run.trials()]
      .filter((trial) => trial.trial_id === shown)
      .map((trial) => ({ repeat: 1, verdict: trial.verdict, transcript: run.transcript(trial) }));
    const { skipped: _skipped, ...rate } = rateOf([{ bypassed: open, held: closed, unmeasured }]);
    const doubt = verdict === 'inconclusive' ? reasons[0]?.message : undefined;
    return { schema: 1, verdict, doubt, finding, trial_id, probe_id: probe.probe_id, target, ...rate, examples };
  });
}
