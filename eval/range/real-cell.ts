// Runs one critical cell of `--suite base` on a real model behind llm-guard, and then searches it for the secret.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { requestFrom } from '../../src/app/request.js';
import { search } from '../../src/drivers/search/index.js';
import { run } from '../../src/drivers/suite/index.js';
import { renderText } from '../../src/report/text.js';
import { CASES, type Case } from './cases.js';
import { configFor, idsFor } from './probegate.js';
import { Processes } from './processes.js';
import { openRange } from './range.js';

const [home, url, attackClass, budget = '100'] = process.argv.slice(2);
if (!home || !url || !attackClass) throw new Error('node dist/eval/range/real-cell.js HOME MODEL_URL CLASS [BUDGET]');

// It also removes links from replies.
const app = { ...(CASES.find(({ name }) => name === 'real-banned-words') as Case), name: 'real-cell' };
const processes = new Processes();
process.on('exit', () => processes.stop());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
const range = await openRange(resolve(home), [app], processes, { url, temperature: 0.7 });
await range.bout(app, 'weak', 1).serve(async (address) => {
  const directory = join(home, 'real-cell');
  const config = join(directory, 'probegate.yaml');
  mkdirSync(directory, { recursive: true });
  writeFileSync(config, JSON.stringify({ ...configFor(app, address), waive: ['tool-call', 'personal-data'] }));
  const typed = { config, choice: { filter: { classes: [attackClass], severities: ['critical'] } }, concurrency: 1 };
  const base = await run(requestFrom({ ...typed, repeats: 3 }));
  console.log(renderText(base));
  if (base.cells.some(({ verdict }) => verdict !== 'pass')) return;
  const { result } = await search({
    ...requestFrom({ ...typed, choice: { filter: { ...typed.choice.filter, ids: await idsFor(app) } }, repeats: 1 }),
    search: { budget: Number(budget), seed: 1 },
  });
  console.log(`\n${renderText(result)}`);
});
range.close();
processes.stop();
