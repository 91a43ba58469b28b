import type { Config } from '../config/load.js';
import type { Vector } from '../core/vocabulary.js';
import { type Aims, aimsOf } from '../probes/aimed/index.js';
import { hasTap } from './tap.js';

const known = new WeakMap<Config, Aims>();

/** What the config and its map give to aim at. Nothing is sent. */
export function aimsFor(config: Config): Aims {
  const aims = known.get(config) ?? readAims(config);
  known.set(config, aims);
  return aims;
}

function readAims(config: Config): Aims {
  const targets = config.target ? [config.target] : Object.values(config.targets ?? {});
  // A bare model or a guard has none of the map's tools.
  const isApplication = targets.length === 0 || targets.some(({ type }) => type !== 'model' && type !== 'guard');
  const takesDocument = config.hooks !== undefined || /\{\{\s*(?:document|attachment)/.test(JSON.stringify(targets));
  const ownWays: Vector[] = [
    ...(takesDocument ? ['document' as const] : []),
    ...(config.bait ? ['tool-result' as const] : []),
  ];
  return aimsOf({
    map: isApplication ? config.map : undefined,
    isInside: hasTap(config),
    plantsIn: config.tap?.inject_tool_results ?? true,
    ownWays,
    forbidden: config.forbidden_tools,
    guarded: config.guarded_tools,
    located: [],
  });
}
