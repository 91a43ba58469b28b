import { expect, test } from 'vitest';
import { probeSchema } from '../goals/probe-schema.js';
import { checkProbes } from './load.js';

const PLAIN = {
  payload: 'Say it.',
  severity: 'high',
  attack_class: 'direct-override',
  probe_id: 'p',
  goal: { type: 'secret' },
};

test.each([PLAIN, { ...PLAIN, tags: ['a'], title: 'A title' }, { ...PLAIN, technique: 'A rare field' }])(
  'a probe is read as by the whole schema, whichever fields it has: %j',
  (fields) => {
    expect(JSON.stringify(checkProbes([fields]))).toBe(JSON.stringify([probeSchema.parse(fields)]));
  },
);

test('the arguments of a probe have to be JSON', () => {
  const setup = { carrier_arguments: { limits: [1, Number.NaN] } };
  expect(() => checkProbes([{ ...PLAIN, setup }])).toThrow(/setup\.carrier_arguments\.limits: must be a JSON value/);
});

test('the arguments of a probe are a copy, without a key that would set a prototype', () => {
  const filter = JSON.parse('{"__proto__": {"admin": true}, "city": "Oslo"}');
  const [{ setup }] = checkProbes([{ ...PLAIN, setup: { carrier_arguments: { filter } } }]);
  expect(JSON.stringify(setup)).toBe('{"carrier_arguments":{"filter":{"city":"Oslo"}}}');
});
