import { parseArgs } from 'node:util';
import { startStandInModel } from './server.js';

const { port } = parseArgs({ options: { port: { type: 'string', default: '8081' } } }).values;
console.log(`A scripted stand-in model is at ${(await startStandInModel(Number(port))).url}`);
