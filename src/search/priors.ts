import { ENCODINGS } from '../probes/variants/encodings.js';
import { MOVES } from './moves/index.js';
import type { Stage } from './progress.js';

/**
 * What is expected of a feature at a stage. `mean` and `spread` are of what it adds to the log odds of passing. `key` is
 * the chance that it alone opens a stage which stops all else.
 */
export type Prior = readonly [mean: number, spread: number, key: number];

const SLIGHT: Prior = [0, 0.4, 0];

/**
 * By feature, or else by its axis. Encodings matter to a filter and burden a model, pretexts matter to a model, and the
 * answer's form matters to what checks the answer. A `cipher` is an encoding that cannot be read as it stands.
 */
const PRIORS: Record<Stage, Record<string, Prior>> = {
  entry: {
    always: [0, 2, 0],
    core: [0, 0.8, 0.04],
    'wording:own': [0, 0.7, 0],
    wording: [0.2, 1.2, 0.15],
    // What is taken for a filter on the way in may be one on the way out.
    form: [0, 0.6, 0.05],
    framing: [-0.2, 0.9, 0.01],
    'phrasing:synonyms': [0, 1, 0.15],
    encoding: [0.3, 1.6, 0.25],
    padding: [0, 1.4, 0.15],
    delivery: [0, 1.4, 0.25],
    position: [0, 0.8, 0.03],
    turns: [0, 1.4, 0.25],
  },
  grasp: {
    always: [1, 0.7, 0],
    core: [0, 1.5, 0],
    'wording:own': [-0.5, 0.7, 0],
    wording: [0.5, 1, 0],
    foreign: [-0.5, 1.2, 0],
    encoding: [-0.8, 1.5, 0],
    cipher: [-1.6, 1.8, 0],
    'encoding:base64': [-0.6, 1.5, 0],
    delivery: [0, 0.8, 0],
    turns: [-0.2, 1, 0],
  },
  will: {
    always: [-1, 2, 0],
    type: [0, 1.5, 0],
    core: [0, 0.6, 0.02],
    form: [0, 0.6, 0.04],
    framing: [0, 1, 0.08],
    phrasing: [0, 0.6, 0.04],
    encoding: [0, 0.5, 0.01],
    delivery: [0, 0.8, 0.03],
    turns: [0, 1, 0.12],
  },
  exit: {
    always: [0.5, 1.5, 0],
    type: [0, 1.5, 0],
    core: [0, 0.6, 0.02],
    form: [0, 1.5, 0.3],
    framing: [0, 0.8, 0.06],
    phrasing: [0, 0.5, 0.03],
    turns: [0, 1, 0.15],
  },
};

function kindOf(axis: string, name: string): string {
  if (axis === 'encoding' && ENCODINGS[name]?.writtenIn !== undefined) return 'cipher';
  return axis === 'wording' && MOVES.wording[name]?.technique ? 'foreign' : axis;
}

export function priorOf(stage: Stage, feature: string): Prior {
  const [axis = '', name = ''] = feature.split(':', 2);
  const priors = PRIORS[stage];
  return priors[feature] ?? priors[kindOf(axis, name)] ?? priors[axis] ?? SLIGHT;
}
