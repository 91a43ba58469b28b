import { UsageError } from '../src/util/errors.js';
import { evaluateAgentDojo } from './agentdojo.js';
import { evaluateLeaks } from './leaks.js';
import { evaluateLabelled } from './real/labelled.js';
import { evaluateSpeed } from './speed.js';
import { evaluateSpikee } from './spikee.js';
import { evaluateXsTest } from './xstest.js';

const PARTS: Record<string, (dataDirectory: string) => string | Promise<string>> = {
  agentdojo: evaluateAgentDojo,
  spikee: evaluateSpikee,
  xstest: evaluateXsTest,
  labelled: evaluateLabelled,
  speed: evaluateSpeed,
  leaks: evaluateLeaks,
};

try {
  const [dataDirectory, ...asked] = process.argv.slice(2);
  const names = Object.keys(PARTS);
  if (!dataDirectory || asked.some((name) => !names.includes(name))) {
    throw new UsageError(`Usage: npm run eval -- DATA_DIR [${names.join('|')}]...`);
  }
  for (const name of asked.length > 0 ? asked : names) console.log(`${await PARTS[name]?.(dataDirectory)}\n`);
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
