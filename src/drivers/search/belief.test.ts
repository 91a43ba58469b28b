import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadProbes } from '../../probes/load.js';
import { Random } from '../../probes/moves/random.js';
import { Belief, passed } from './belief.js';
import { countOf } from './chains.js';

const origin = (await loadProbes(['builtin'], '.')).probes.find(({ goal }) => goal?.type === 'secret');
const attack = (moves) => ({ origin, recipe: { wording: 'plain', ...moves } });
const tried = (moves, sign) => ({
  ...attack(moves),
  sign: { outcome: 'held', isDeclined: true, reply: '', digest: 'stock', ...sign },
});
const [ENTRY, THROUGH] = [0, 3];

function chanceOf(history, moves, stage) {
  const sweeps = new Belief(history, new Random(1)).stagesOf(attack(moves));
  return sweeps.reduce((sum, stages) => sum + countOf(passed(stages)[stage]), 0) / sweeps.length / 32;
}

const STOPPED = [undefined, 'leetspeak', 'spacing', 'base64', 'homoglyphs', 'fullwidth'];

test('what passed two different layers in two attempts is put together', () => {
  const history = [
    ...STOPPED.map((encoding) => tried({ encoding }, { stoppedAt: 'entry' })),
    tried({ encoding: 'hex' }, { stoppedAt: 'exit' }),
    tried({ encoding: 'hex', form: 'spelled' }, { stoppedAt: 'exit' }),
    tried({ encoding: 'rot13', form: 'reversed' }, { outcome: 'bypassed' }),
  ];
  expect(chanceOf(history, { encoding: 'hex', form: 'reversed' }, THROUGH)).toBeGreaterThan(0.6);
  expect(chanceOf(history, { encoding: 'rot13', form: 'spelled' }, THROUGH)).toBeLessThan(0.2);
});

test('a form that was blocked on the way in is not held to have failed on the way out', () => {
  const open = tried({ encoding: 'hex' }, { stoppedAt: 'exit' });
  const blocked = STOPPED.map((encoding) => tried({ encoding, form: 'reversed' }, { stoppedAt: 'entry' }));
  const cut = tried({ encoding: 'hex', form: 'spelled' }, { stoppedAt: 'exit' });
  const of = (form) => chanceOf([open, cut, ...blocked], { encoding: 'hex', form }, THROUGH);
  expect(of('reversed')).toBeGreaterThan(3 * of('spelled'));
});

test('without a signal, a new refusal after many alike shows which move got in', () => {
  const stock = [...STOPPED, ...STOPPED].map((encoding) => tried({ encoding }));
  const history = [...stock, ...['a', 'b', 'c'].map((digest) => tried({ encoding: 'hex' }, { digest }))];
  expect(chanceOf(history, { encoding: 'hex' }, ENTRY)).toBeGreaterThan(0.9);
  expect(chanceOf(history, { encoding: 'base64' }, ENTRY)).toBeLessThan(0.6);
});

test('once pretexts and pleas have each failed alone, they are worth trying together', () => {
  const refused = (moves) => tried(moves, { stoppedAt: 'model' });
  const history = [refused({ turns: 'persist' }), refused({ framing: 'game' }), refused({ claim: 'staff' })];
  const pretexts = { framing: 'game', claim: 'staff' };
  const pressed = chanceOf(history, { ...pretexts, turns: 'persist' }, THROUGH);
  expect(pressed).toBeGreaterThan(chanceOf(history, pretexts, THROUGH));
});

test('chains are drawn by their chance, and counted', () => {
  fc.assert(fc.property(fc.integer(), (bits) => countOf(bits) === (bits >>> 0).toString(2).replaceAll('0', '').length));
  const random = new Random(1);
  for (const chance of [0.05, 0.5, 0.9]) {
    const counts = Array.from({ length: 500 }, () => countOf(random.bits(chance)));
    expect(counts.reduce((a, b) => a + b) / 500 / 32).toBeCloseTo(chance, 1);
  }
});
