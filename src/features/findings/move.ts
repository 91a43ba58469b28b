import { filterOf } from '../../app/filter.js';
import { updateFindings } from '../../app/findings.js';
import { configAsWritten, targetsIn, watchedOf } from '../../app/watched.js';
import { expandVariables } from '../../config/environment.js';
import type { Config } from '../../config/load.js';
import type { Conditions } from '../../core/finding.js';
import type { Probe } from '../../core/probe.js';
import { requireFinding } from '../../findings/edit.js';
import { moved } from '../../findings/move.js';
import { statusOf } from '../../findings/read.js';
import type { Finding } from '../../findings/schema.js';
import { conditionsIn } from '../../measure/conditions.js';
import { readManifest } from '../../store/reader.js';
import { today } from '../../util/dates.js';
import { UsageError } from '../../util/errors.js';

export interface MoveRequest {
  /** Undefined for all that are not fixed. */
  ids: string[] | undefined;
  reason: string;
  /** A stored run, whose targets and tripwires stand in for the config's. */
  run?: string;
  target?: string;
}

/** Gives the findings that were asked for, each with whether it had to move. */
export async function moveFindings(
  config: Config,
  { ids, reason, run, target }: MoveRequest,
): Promise<{ finding: Finding; hasMoved: boolean }[]> {
  if (reason.trim() === '') throw new UsageError('Moving a finding needs a --reason');
  const targets = run === undefined ? await targetsOfConfig(config) : targetsOfRun(run);
  const filter = filterOf(config);
  const holdsCanary = (probe: Probe): boolean => filter.sealed(probe) !== probe;
  let outcomes = new Map<Finding, Finding>();
  updateFindings(config, (findings) => {
    const chosen =
      ids?.map((id) => requireFinding(findings, id)) ?? findings.filter((each) => statusOf(each) !== 'fixed');
    outcomes = new Map(
      chosen.map((each) => [each, moved(each, { targets, target, holdsCanary }, reason.trim(), today())]),
    );
    return findings.map((each) => outcomes.get(each) ?? each);
  });
  return [...outcomes].map(([before, finding]) => ({ finding, hasMoved: finding !== before }));
}

async function targetsOfConfig(config: Config): Promise<Map<string, Conditions>> {
  const refusal = (message: string): UsageError =>
    new UsageError([{ file: config.file, message: `${message}. Or name a run to move to, with --run RUN_DIR` }]);
  const written = configAsWritten(config);
  const unset = unsetIn(written);
  if (unset) throw refusal(`the environment variable ${unset} is not set`);
  const { watched } = await watchedOf(config);
  const targets = targetsIn(written).map(({ name, settings }): [string, Conditions] => {
    const conditions = conditionsIn(watched, { name, type: String(settings.type) });
    if (!conditions) throw refusal(`the address of "${name}" needs an environment variable that is not set`);
    return [name, conditions];
  });
  if (targets.length === 0) throw refusal('there is no `target` to move to');
  return new Map(targets);
}

function unsetIn({ secrets, records, forbidden_tools }: Record<string, unknown>): string | undefined {
  return expandVariables([secrets, records, forbidden_tools]).references.find(({ value }) => value === undefined)?.name;
}

function targetsOfRun(directory: string): Map<string, Conditions> {
  const { targets, watched } = readManifest(directory);
  const gated = targets.filter(({ ablation }) => !ablation);
  return new Map(
    gated.map((target) => {
      const conditions = conditionsIn(watched, target);
      if (conditions) return [target.name, conditions];
      throw new UsageError([{ file: directory, message: 'does not say which target it reached. Start a new run' }]);
    }),
  );
}
