import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withLayers } from './layers.js';

const optional = (fields) => fc.record(fields, { requiredKeys: [] });

test('an attack that is spared the search for its layer gets the verdict that the search would give', async () => {
  const cases = fc.record({
    verdict: fc.record(
      { outcome: fc.constantFrom('held', 'held', 'bypassed', 'unmeasured'), stopped_by: fc.constant('model') },
      { requiredKeys: ['outcome'] },
    ),
    probe: optional({ left_out: fc.constant(['a check']), script: fc.constant({ turns: [] }) }),
    criteria: optional({
      compromised: fc.boolean(),
      classifier: fc.boolean(),
      layers: fc.subarray([{ name: 'model', kind: 'model' }]),
      block_layers: fc.subarray(['input-filter']),
    }),
    events: fc.subarray([
      { turn: 1, type: 'received', where: '$.debug', text: 'on' },
      { turn: 1, type: 'planted', vector: 'document', text: 'A note' },
      { turn: 1, type: 'layer', layer: 'input-filter', decision: 'passed' },
    ]),
  });
  const property = fc.asyncProperty(cases, async ({ verdict, probe, criteria, events }) => {
    const first = { judge: async () => ({ rule: 'some', judge: 'evidence', reason: 'Because.', ...verdict }) };
    const { judge } = withLayers(first, { secrets: [], block_layers: [], ...criteria });
    const judged = (all) => judge({ expected_behavior: 'blocked', ...probe }, { events: all });
    // A warning says nothing of layers, and is no event of the usual attack.
    expect(await judged(events)).toEqual(await judged([...events, { turn: 1, type: 'warning', message: 'Slow' }]));
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});
