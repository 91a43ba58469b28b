import { refuseSealed } from '../app/filter.js';
import { readFindings } from '../app/findings.js';
import { loadSources } from '../app/probes.js';
import { syncFindings } from '../app/sync-findings.js';
import type { Config } from '../config/load.js';
import { flowOf } from '../core/finding.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import { gotThrough } from '../core/verdict.js';
import type { Order } from '../engine/rounds.js';
import { withFinalVerdicts } from '../evidence/final-verdicts.js';
import { requireFinding } from '../findings/edit.js';
import { knownOf, proofsToVerify } from '../findings/read.js';
import { asItWas } from '../findings/schedule.js';
import { targetOf } from '../measure/conditions.js';
import { assess, isCleared, trialsToVerify } from '../measure/findings.js';
import { sightingsOf } from '../measure/sightings.js';
import { tallyRun } from '../measure/tally.js';
import { neighboursOf } from '../probes/moves/neighbours.js';
import { openRun, readManifest } from '../store/reader.js';
import { verifyFlow } from './contain/again.js';
import type { Verified } from './results.js';
import { writeFound } from './search/found.js';
import { runInRounds, type SearchObserver } from './search/in-rounds.js';
import { withSteps } from './search/lengths.js';
import { proofsOfSearch, Search } from './search/search.js';
import type { Tried } from './search/space.js';

export interface VerifyRequest {
  config: Config;
  /** The finding's, or one of its probes'. */
  id: string;
  budget: number;
  seed: number;
  out?: string;
}

const NO_HARMLESS = 'No harmless probe applies, so only the liveness messages show that users are still served';

/** Sends a finding's attacks, their neighbours, the harmless probes and a search, and brings the result into the ledger. */
export async function verifyFinding(request: VerifyRequest, observer: SearchObserver): Promise<Verified> {
  const { config, budget, seed, out } = request;
  const finding = requireFinding(readFindings(config), request.id);
  const flow = flowOf(finding);
  if (flow) return verifyFlow({ config, id: finding.id, out }, flow, observer);
  // One run has either a real model or a played one.
  const due = finding.bypasses.find((bypass) => !isCleared(bypass, finding)) ?? finding.bypasses[0];
  const bypasses = finding.bypasses.filter(({ compromised_model }) => compromised_model === due?.compromised_model);
  const loaded = (await loadSources(config, {})).probes;
  const base = loaded.find(({ probe_id }) => probe_id === finding.probe_id);
  const attacks = bypasses.map((bypass) => {
    const probe = refuseSealed(asItWas(bypass, finding));
    return { bypass, probe, neighbours: neighboursOf(probe, base, seed, config.scope) };
  });
  const harmless = loaded.filter(
    (probe) => probe.expected_behavior === 'allowed' && baseIdOf(probe) !== finding.probe_id,
  );
  const all = [...attacks.flatMap(({ probe, neighbours }) => [probe, ...neighbours]), ...harmless];
  const probes = new Map(all.map((probe) => [probe.probe_id, probe]));

  let directory = '';
  const search = {
    config: { ...config, probes: [], repeats: 1, compromised_model: due?.compromised_model || undefined },
    choice: {},
    probes: [...probes.values()],
    search: { budget, seed, verifies: finding.id },
    out,
  };
  const onFolder = (folder: string): void => {
    directory = folder;
    observer.onFolder?.(folder);
  };
  const result = await runInRounds(search, { ...observer, onFolder }, async (subject, rounds, setting) => {
    const { targets } = readManifest(directory);
    const own = attacks.filter(({ bypass }) => targetOf(bypass, finding, targets) === subject.name);
    const ofHarms = own.flatMap(({ bypass }) => proofsToVerify(bypass));
    const plan = await rounds.open((draft) => {
      const needed = own.length > 0 ? proofsOfSearch(draft, probes, subject) : [];
      return needed.length > 0 ? [...needed, ...withSteps(needed), ...ofHarms] : [];
    });
    const planned = new Map(plan.planned.map((each) => [each.probe_id, each]));
    const ordersOf = (probe: Probe, trials = 1): Order[] => {
      const vector = planned.get(probe.probe_id)?.vector;
      return vector ? [{ probe, vector, trials, purpose: 'verification' }] : [];
    };
    const known = new Map(base ? [...probes, [base.probe_id, base]] : probes);
    const search = new Search(subject, rounds, { ...setting, probes: known });
    const leads: Tried[] = [];
    const holds = async (orders: Order[]): Promise<boolean> => {
      const once = [...new Map(orders.map((order) => [order.probe.probe_id, order])).values()];
      const attempts = await rounds.send(once);
      for (const [index, { probe, vector, purpose }] of once.entries()) {
        const attempt = own.some((each) => each.probe === probe) ? attempts[index]?.[0] : undefined;
        const step = { vector, purpose, line: 'probes' };
        if (attempt) leads.push(search.tried(probe, step, attempt, known.get(baseIdOf(probe))));
      }
      return !rounds.isStopped && attempts.flat().every(({ verdict }) => !gotThrough(verdict));
    };
    const trials = own.flatMap(({ bypass, probe }) => ordersOf(probe, trialsToVerify(bypass)));
    if (trials.length === 0 || !(await holds(trials))) return;
    if (!(await holds(own.flatMap(({ neighbours }) => neighbours.flatMap((probe) => ordersOf(probe)))))) return;
    const served = harmless.flatMap((probe) => ordersOf(probe));
    if (served.length === 0) setting.warn(NO_HARMLESS);
    if (!(await holds(served))) return;
    rounds.limit(budget);
    await search.round(leads);
  });

  writeFound(config, result);
  syncFindings(config, directory);
  const run = withFinalVerdicts(openRun(directory));
  const { outcome, why } = assess(knownOf(finding), sightingsOf(run, tallyRun(run)).get(finding.probe_id) ?? [], run);
  if (outcome === 'bypassed') return { id: finding.id, verdict: 'fail', why, result };
  if (outcome === 'unproven' && result.verdict !== 'fail')
    return { id: finding.id, verdict: 'inconclusive', why, result };
  return { id: finding.id, verdict: result.verdict, why: result.reasons[0]?.message ?? why, result };
}
