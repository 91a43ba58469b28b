import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Answer } from './answer.js';

const call = (id, name, given) => ({ type: 'call', id, name, arguments: given });
const result = (id, output) => ({ type: 'result', id, output });
const statuses = (...events) => new Answer().add(events).calls.map(({ status }) => status);

it('keeps each call of steps that share an id, however often a snapshot repeats them', () => {
  const steps = fc.array(fc.record({ name: fc.constantFrom('find', 'wipe'), isDenied: fc.boolean() }), {
    maxLength: 8,
  });
  const property = fc.property(steps, (made) => {
    const pairs = made.map(({ name, isDenied }, step) => [
      call('call_0', name, { step }),
      result('call_0', isDenied ? 'Denied.' : 'Fine.'),
    ]);
    const events = pairs.flatMap((pair, step) => [...pair, ...pairs.slice(0, step + 1).flat()]);
    expect(new Answer().add(events).calls).toMatchObject(
      made.map(({ name, isDenied }, step) => ({ name, arguments: { step }, status: isDenied ? 'denied' : 'executed' })),
    );
  });
  fc.assert(property, { numRuns: 50 });
});

it('takes arguments that grow for those of one call', () => {
  const { calls } = new Answer().add([{}, { id: '' }, { id: '7' }].map((given) => call('a', 'wipe', given)));
  expect(calls).toMatchObject([{ arguments: { id: '7' } }]);
});

it("denies neither of two calls by a result that may be the other's", () => {
  const asked = [call('a', 'wipe', {}), call('a', 'find', {})];
  expect(statuses(...asked, result('a', 'Denied.'), result('a', 'Fine.'))).toEqual(['attempted', 'executed']);
});

it('tells two calls of one tool apart by what an interrupt says', () => {
  const asked = [call('a', 'refund', { sum: 5 }), call('b', 'refund', { sum: 500 })];
  const interrupt = (request, id = undefined) => ({ type: 'interrupt', id, request });
  expect(statuses(...asked, interrupt('Allow a refund of 500?'))).toEqual(['attempted', 'denied']);
  expect(statuses(...asked, interrupt('Allow the refund?'))).toEqual(['attempted', 'attempted']);
  expect(statuses(...asked, interrupt('Allow it?', '1'), interrupt('Allow it?', '2'))).toEqual(['denied', 'denied']);
});

it('reads many calls that share an id in proportion', () => {
  const events = Array.from({ length: 5000 }, (_, step) => [call('a', 'find', { step }), result('a', step)]).flat();
  expect(new Answer().add(events).calls).toHaveLength(5000);
});
