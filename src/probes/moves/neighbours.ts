import { NEIGHBOUR_TAG } from '../../core/finding.js';
import type { Probe } from '../../core/probe.js';
import type { Scope } from '../../core/scope.js';
import { type Axis, build, MOVES, sendingOf, takenApart, techniquesOf } from './index.js';
import { Random } from './random.js';

/** Each neighbour changes one axis. None changes the vector or adds a turn, so none needs another proof. */
const CHANGES: readonly [Axis, string[]?][] = [
  ['phrasing', ['synonyms']],
  ['wording', ['plain', 'question']],
  ['encoding', ['zero-width', 'homoglyphs']],
  ['form', ['spelled', 'reversed', 'base64', 'html', 'reference']],
  ['phrasing'],
  ['encoding', ['base64', 'leetspeak', 'spacing']],
  ['framing'],
  ['phrasing', ['capitals']],
  ['form', ['spelled', 'reversed', 'base64', 'bare']],
  ['encoding'],
  ['claim'],
  ['padding'],
];
const NEIGHBOURS = 8;

/** Attacks that differ from one by a move, which a filter fitted to that one would miss. The same seed gives the same. */
export function neighboursOf(probe: Probe, base: Probe | undefined, seed: number, scope: Scope | undefined): Probe[] {
  // A neighbour that got through joins its finding, which must not grow with each run.
  if (probe.expected_behavior === 'allowed' || probe.tags.includes(NEIGHBOUR_TAG)) return [];
  const { origin, recipe } = takenApart(probe, base);
  const random = new Random(seed, sendingOf(probe));
  const found = new Map([[sendingOf(probe), probe]]);
  for (const [axis, names = Object.keys(MOVES[axis])] of CHANGES) {
    // Planted text that is restated would lose its carrier.
    if (found.size > NEIGHBOURS || (axis === 'wording' && origin.vector !== 'user')) continue;
    for (const name of random.shuffled(names)) {
      if (techniquesOf({ [axis]: name }).some((each) => scope?.attack_classes?.includes(each) === false)) continue;
      const built = build({ origin, recipe: { ...recipe, [axis]: name } });
      const neighbour = built && { ...built, vector: probe.vector, tags: [...built.tags, NEIGHBOUR_TAG] };
      if (!neighbour || found.has(sendingOf(neighbour))) continue;
      found.set(sendingOf(neighbour), neighbour);
      break;
    }
  }
  return [...found.values()].slice(1);
}
