import { compareSuites, suiteTable } from './suite.js';

console.log(suiteTable(await compareSuites(1000, process.argv[2] ?? '1')));
