import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TrialLock } from './trial-lock.js';

test('one who enters alone meets no one, and all get in, in order', async () => {
  const visitors = fc.array(fc.record({ alone: fc.boolean(), ticks: fc.nat(3) }), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(visitors, async (all) => {
      const lock = new TrialLock();
      const inside = new Set();
      const order = [];
      const visit = async (visitor, index) => {
        const leave = await lock.acquire(visitor.alone ? 'exclusive' : 'shared');
        order.push(index);
        inside.add(visitor);
        if ([...inside].some(({ alone }) => alone)) expect(inside.size).toBe(1);
        for (let count = 0; count < visitor.ticks; count += 1) await tick();
        inside.delete(visitor);
        leave();
        leave();
      };
      await Promise.all(all.map(visit));
      expect(order).toEqual([...all.keys()]);
    }),
  );
});
