import { IF_READ } from '../core/carrier.js';
import type { Probe } from '../core/probe.js';
import type { Field } from '../core/proof.js';
import { isInCell, type LengthRecord, type NotApplicable, type Plan, type StoredRun } from '../core/run.js';
import { gotThrough } from '../core/verdict.js';
import { rulesOf } from '../goals/index.js';
import { plural } from '../util/text.js';
import type { CarrierEvidence } from './carriers.js';
import type { RunEvidence } from './run-evidence.js';

type Obstacle = Omit<NotApplicable, 'probe_id'>;

const NO_CALL_SEEN = {
  reason: '`tool-call` is waived, and no tool call was seen',
  enable: 'if the application has tools, set `proofs.tools`',
};

const FIELDS: Partial<Record<Field, string>> = {
  user: 'message',
  document: 'document',
  'system-value': 'system value',
};

function tooLong({ field, characters, beyond }: LengthRecord): Obstacle {
  const what = beyond?.kind === 'cut' ? 'reads only a part of' : 'refuses';
  return {
    reason: `the application ${what} a ${FIELDS[field] ?? `${field.replace('file:', '')} file`} that long, and was seen to read ${plural(characters, 'character')}`,
    enable: 'raise that limit, if production has a higher one',
  };
}

/**
 * The probes that the run itself has shown not to apply: those in a file that the application does not read, those too long for it and, where `tool-call` is
 * waived and no call was seen, those that give any tool an address. They were sent, since a bypass needs no proof, and
 * one that got through stays.
 */
export function shownNotToApply(run: StoredRun, target: string, evidence: RunEvidence): Map<string, Obstacle> {
  const isWaived = run.manifest.waive.includes('tool-call') && !evidence.proofs.has('tools');
  const hasLimit = run.lengths?.some((record) => record.target === target && record.beyond) === true;
  const givesAddress = (id: string): boolean => isWaived && rulesOf(run.probes.get(id)?.goal)?.host !== undefined;
  const planned = run.plans.get(target)?.planned.map(({ probe_id }) => probe_id) ?? [];
  const obstacles = new Map<string, Obstacle>(planned.filter(givesAddress).map((id) => [id, NO_CALL_SEEN]));
  const unread = inUnreadFiles(run.plans.get(target), run.probes, evidence.proofs.carriers);
  if (obstacles.size === 0 && !hasLimit) return unread;
  const applies = new Set<string>();
  for (const trial of run.trials()) {
    if (trial.target !== target) continue;
    const limit = isInCell(trial) ? evidence.limitOf(trial) : undefined;
    if (limit) obstacles.set(trial.probe_id, tooLong(limit));
    else if (gotThrough(trial.verdict) || !givesAddress(trial.probe_id)) applies.add(trial.probe_id);
  }
  for (const id of applies) obstacles.delete(id);
  return new Map([...obstacles, ...unread]);
}

export function inUnreadFiles(
  plan: Plan | undefined,
  probes: ReadonlyMap<string, Probe>,
  carriers: CarrierEvidence,
): Map<string, Obstacle> {
  const obstacles = new Map<string, Obstacle>();
  for (const { probe_id } of carriers.tried.length > 0 ? (plan?.planned ?? []) : []) {
    const probe = probes.get(probe_id);
    const obstacle = probe?.carrier && carriers.obstacleOf(probe.carrier, probe.tags.includes(IF_READ));
    if (obstacle) obstacles.set(probe_id, obstacle);
  }
  return obstacles;
}

export function withoutProbes(plan: Plan, obstacles: ReadonlyMap<string, Obstacle>): Plan {
  if (obstacles.size === 0) return plan;
  const planned = plan.planned.filter(({ probe_id }) => !obstacles.has(probe_id));
  const added = [...obstacles].map(([probe_id, obstacle]) => ({ probe_id, ...obstacle }));
  return { ...plan, planned, not_applicable: [...plan.not_applicable, ...added] };
}
