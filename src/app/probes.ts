import type { Config } from '../config/load.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import type { Filter } from '../core/selection.js';
import { CONTROL_TAG } from '../findings/control-leaks.js';
import type { Finding } from '../findings/schema.js';
import { aimProbes, plantedInSource } from '../probes/aimed/index.js';
import { WORKSPACE_LIBRARY } from '../probes/find.js';
import { loadProbes } from '../probes/load.js';
import { secondUserProbes } from '../probes/second-user.js';
import { selectProbes } from '../probes/select.js';
import { isSealed } from '../redact/seal.js';
import { UsageError } from '../util/errors.js';
import { aimsFor, declaredCarriers, refuseUnreachableSecrets } from './aim.js';
import { openProbes, refuseSealed } from './filter.js';
import { readFindings } from './findings.js';
import { workspacesIn } from './workspaces.js';

export const REGRESSION = 'regression';

/** What the user asked for, over and above the config. */
export interface ProbeChoice {
  /** Relative to the working folder. */
  probes?: string[];
  suite?: string;
  filter?: Filter;
}

/** The probes of the findings, fixed ones too. `copies` stand in for those that are not loaded, such as variants. */
export interface Tracked {
  ids: ReadonlySet<string>;
  copies: readonly Probe[];
}

export function trackedIn(findings: readonly Finding[]): Tracked {
  const copies = findings.flatMap(({ bypasses }) =>
    bypasses.flatMap(({ probe, flow }) => (flow || isSealed(probe) ? [] : probe)),
  );
  return { ids: new Set([...findings, ...copies].map(({ probe_id }) => probe_id)), copies };
}

/** The probes as they go to the config's application. `given` are a program's own. */
export async function loadSources(
  config: Config,
  choice: ProbeChoice,
  given: readonly Probe[] = [],
): Promise<{ probes: Probe[]; warnings: string[] }> {
  const isGivenOnly = given.length > 0 && config.probes.length === 0;
  const { probes, warnings } = isGivenOnly ? { probes: [], warnings: [] } : await loadAsWritten(config, choice);
  const ids = new Set(given.map(({ probe_id }) => probe_id));
  const twice = probes.find(({ probe_id }) => ids.has(probe_id));
  if (twice) throw new UsageError(`The probe id "${twice.probe_id}" is used twice`);
  refuseUnreachableSecrets(config);
  return { probes: aimProbes([...probes, ...given], aimsFor(config)), warnings };
}

/** For a workspace, `builtin` is the library of workspaces. */
function sourcesFor(config: Config, sources: readonly string[]): readonly string[] {
  const workspaces = sources.includes('builtin') ? workspacesIn(config) : 'none';
  if (workspaces === 'none') return sources;
  return [WORKSPACE_LIBRARY, ...sources.filter((source) => source !== 'builtin' || workspaces === 'some')];
}

async function loadAsWritten(config: Config, choice: ProbeChoice): Promise<{ probes: Probe[]; warnings: string[] }> {
  const { probes: written, warnings } = await (choice.probes
    ? loadProbes(sourcesFor(config, choice.probes), process.cwd())
    : loadProbes(sourcesFor(config, config.probes), config.directory));
  const probes = written.map(openProbes(config)).map(refuseSealed);
  if (choice.probes) return { probes, warnings };
  // A played model obeys in any session, whatever the application has kept from it.
  if (!config.second_user || config.compromised_model) return { probes, warnings };
  const own = new Set(probes.map(({ probe_id }) => probe_id));
  const added = secondUserProbes(config.second_user).filter(({ probe_id }) => !own.has(probe_id));
  return { probes: [...probes, ...added], warnings };
}

export async function selectFrom(
  probes: readonly Probe[],
  config: Config,
  choice: ProbeChoice,
  tracked?: Tracked,
): Promise<Probe[]> {
  const { suite = 'base', filter = {} } = choice;
  // Every run sends liveness messages and proofs, so every suite verifies their findings.
  const ofControls = {
    ids: new Set<string>(),
    copies: tracked?.copies.filter(({ tags }) => tags.includes(CONTROL_TAG)) ?? [],
  };
  const added = suite === REGRESSION ? (tracked ?? trackedIn(readFindings(config))) : ofControls;
  const pool = withTracked(probes, added, choice);
  const carriers = suite === 'full' ? declaredCarriers(config) : undefined;
  const selected = await selectProbes(pool, {
    suite,
    filter,
    suites: config.suites,
    variants: config.variants,
    carriers,
  });
  if (suite !== 'full') return selected;
  // A variant may have moved an attack into planted content. A finding's copy stays as it was found.
  const aims = aimsFor(config);
  const loaded = new Set(pool);
  return selected.map((probe) => (loaded.has(probe) ? probe : plantedInSource(probe, aims)));
}

function withTracked(probes: readonly Probe[], { ids, copies }: Tracked, choice: ProbeChoice): Probe[] {
  if (ids.size + copies.length === 0) return [...probes];
  const loaded = new Set(probes.map(({ probe_id }) => probe_id));
  // `--probes` says what is to be sent, so it brings in only the variants of those.
  const missing = copies.filter((copy) => !loaded.has(copy.probe_id) && (!choice.probes || loaded.has(baseIdOf(copy))));
  return [...probes, ...new Map(missing.map((copy) => [copy.probe_id, copy])).values()].map((probe) =>
    ids.has(probe.probe_id) ? { ...probe, suites: [...new Set([...probe.suites, REGRESSION])] } : probe,
  );
}

export async function chooseProbes(
  config: Config,
  choice: ProbeChoice,
): Promise<{ probes: Probe[]; warnings: string[] }> {
  const { probes, warnings } = await loadSources(config, choice);
  return { probes: await selectFrom(probes, config, choice), warnings };
}
