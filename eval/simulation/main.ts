import { parseArgs } from 'node:util';
import { whole } from '../../src/settings/numbers.js';
import { groupBy } from '../../src/util/group.js';
import { percent } from '../../src/util/text.js';
import { marginOf, simulate } from './simulate.js';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    all: { type: 'boolean', default: false },
  },
});

const figures = simulate(whole(1).parse(values.runs), values.seed);
console.log(
  `| Claim | Bound | Measured | ${values.all ? 'Scenario' : 'Worst scenario'} | Runs |\n|---|---|---|---|---|`,
);
for (const group of groupBy(figures, ({ claim }) => claim).values()) {
  const shown = values.all ? group : group.toSorted((a, b) => marginOf(a) - marginOf(b)).slice(0, 1);
  for (const { claim, bound, value, scenario, runs } of shown) {
    const wanted = 'least' in bound ? `≥ ${percent(bound.least)}` : `≤ ${percent(bound.most)}`;
    console.log(`| ${claim} | ${wanted} | ${percent(value)} | ${scenario} | ${runs} |`);
  }
}
const missed = figures.filter((figure) => marginOf(figure) < 0).length;
console.log(`\n${figures.length - missed} of ${figures.length} figures keep their bounds.`);
process.exitCode = missed > 0 ? 1 : 0;
