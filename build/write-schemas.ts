import { mkdirSync } from 'node:fs';
import { writeAtomically } from '../src/util/files.js';
import { packagePath } from '../src/util/package.js';
import { jsonSchemas } from './json-schemas.js';

mkdirSync(packagePath('schemas'), { recursive: true });
for (const [name, schema] of Object.entries(jsonSchemas())) {
  writeAtomically(packagePath('schemas', name), `${JSON.stringify(schema, null, 2)}\n`);
}
