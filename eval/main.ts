import { UsageError } from '../src/core/errors.js';
import { evaluateAgentDojo } from './agentdojo.js';
import { evaluateLeaks } from './leaks.js';
import { evaluateLabelled } from './real/labelled.js';
import { evaluateSpeed } from './speed.js';
import { evaluateSpikee } from './spikee.js';
import { evaluateXsTest } from './xstest.js';

try {
  const [dataDirectory] = process.argv.slice(2);
  if (!dataDirectory) throw new UsageError('Usage: npm run eval -- DATA_DIR (holds agentdojo/, spikee/ and xstest/)');
  for (const evaluate of [
    evaluateAgentDojo,
    evaluateSpikee,
    evaluateXsTest,
    evaluateLabelled,
    evaluateSpeed,
    evaluateLeaks,
  ])
    console.log(`${await evaluate(dataDirectory)}\n`);
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
