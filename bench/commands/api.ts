// The project's probes through `runSuite`, against a function. It runs in the project's folder.
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../src/util/package.js';
import { proseFor, SECRET } from '../cost/work.js';

// The bundle is what users import.
const { runSuite }: typeof import('../../src/index.js') = await import(
  pathToFileURL(packagePath('dist/bundle/index.js')).href
);
let answered = 0;
const { verdict } = await runSuite({
  target: () => proseFor(answered++),
  probes: ['probes'],
  secrets: [SECRET],
  proofs: { answers: 'assumed', secret: 'assumed' },
});
if (verdict !== 'pass') throw new Error(`The verdict is ${verdict}`);
