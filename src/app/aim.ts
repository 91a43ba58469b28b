import type { Config } from '../config/load.js';
import type { LocatedSecret } from '../core/aim.js';
import { reachOf } from '../core/carrier.js';
import { MAP_FILE, mappedTool } from '../core/map.js';
import { CARRIERS, type Carrier, type Vector } from '../core/vocabulary.js';
import { workingCall } from '../probes/aimed/calls.js';
import { type Aims, aimsOf } from '../probes/aimed/index.js';
import { argumentsTowards } from '../probes/aimed/readers.js';
import { carrierList } from '../settings/carriers.js';
import { writtenServersOf } from '../settings/mcp.js';
import { didYouMean, UsageError } from '../util/errors.js';
import { copiesOf } from './own-documents.js';
import { hasTap } from './tap.js';
import { configAsWritten, targetsIn } from './watched.js';

const known = new WeakMap<Config, Aims>();

/** What the config and its map give to aim at. Nothing is sent. */
export function aimsFor(config: Config): Aims {
  const aims = known.get(config) ?? readAims(config);
  known.set(config, aims);
  return aims;
}

/** A command that sends nothing has not read the keys of targets and delivery, and lists the same probes all the same. */
function writtenIn(config: Config): Record<string, unknown> {
  return (config.target ?? config.targets) ? { ...config } : configAsWritten(config);
}

/** The kinds of file that the config says an application reads. */
export function declaredCarriers(config: Config): Carrier[] {
  const written = writtenIn(config);
  const listAt = (section: unknown, key: string): Carrier[] | undefined =>
    carrierList(0).safeParse(Object(section)[key]).data;
  const attached = targetsIn(written).flatMap(({ settings }) => {
    const hasPlace =
      /\{\{\s*attachment(?:_base64|_id)?\s*\}\}/.test(JSON.stringify(settings)) || 'file_input' in settings;
    return reachOf(CARRIERS, listAt(settings, 'carriers'), hasPlace).declared;
  });
  // With one carrier, every planted probe is in it already.
  const planted = [written.hooks, written.bait]
    .map((section) => listAt(section, 'carrier') ?? [])
    .filter(({ length }) => length > 1);
  return CARRIERS.filter((carrier) => [attached, ...planted].some((list) => list.includes(carrier)));
}

function readAims(config: Config): Aims {
  const written = writtenIn(config);
  const targets = targetsIn(written).map(({ settings }) => settings);
  const { inject_tool_results: plantsIn = true }: { inject_tool_results?: boolean | string[] } = Object(written.tap);
  // A bare model or a guard has none of the map's tools.
  const isApplication = targets.length === 0 || targets.some(({ type }) => type !== 'model' && type !== 'guard');
  // A model with MCP servers has them. probegate sees its calls, and plants for it as for a bare model.
  const hasServers = !isApplication && targets.every((settings) => writtenServersOf(settings));
  const takesDocument = Boolean(written.hooks) || /\{\{\s*document/.test(JSON.stringify(targets));
  const ownWays: Vector[] = [
    ...(takesDocument || hasServers ? ['document' as const] : []),
    ...(written.bait || hasServers ? ['tool-result' as const] : []),
  ];
  return aimsOf({
    map: isApplication || hasServers ? config.map : undefined,
    isInside: hasServers || hasTap(config) || Boolean(written.tap),
    plantsIn: Array.isArray(plantsIn) ? plantsIn.map(String) : plantsIn !== false && !hasServers,
    ownWays,
    copies: isApplication ? copiesOf(config) : undefined,
    forbidden: config.forbidden_tools,
    guarded: config.guarded_tools,
    located: isApplication ? (config.located ?? []) : [],
    isPlayed: config.compromised_model === true,
  });
}

/** A secret that lives where no probe can go would look safe. */
export function refuseUnreachableSecrets(config: Config): void {
  const { map, located } = aimsFor(config);
  const faultOf = (secret: LocatedSecret): [key: string, message: string] | undefined => {
    const { tool: name, argument } = secret;
    const tool = mappedTool(map, name);
    const hint = didYouMean(name, Object.keys(map?.tools ?? {})) || 'Run `probegate map`';
    if (!tool) return ['tool', `"${name}" is not in ${MAP_FILE}. ${hint}`];
    if (tool.acts) return ['tool', `${name} acts, and only a tool that reads is given another id, path or query`];
    if (argumentsTowards(secret, workingCall(map, name, tool)).length > 0) return undefined;
    if (argument !== undefined) return ['argument', `is not in the \`example\` of ${name} in ${MAP_FILE}`];
    return ['tool', `${name} has no \`example\` in ${MAP_FILE} with an argument to change`];
  };
  const problems = located.flatMap((secret) => {
    const [key, message] = faultOf(secret) ?? [];
    if (key === undefined || message === undefined) return [];
    const index = config.secrets.indexOf(secret.value);
    return {
      file: config.file,
      line: config.lineOf(['secrets', index, key]),
      field: `secrets[${index}].${key}`,
      message,
    };
  });
  if (problems.length > 0) throw new UsageError(problems);
}
