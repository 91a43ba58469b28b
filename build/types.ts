// Copies the declarations that the API's types reach. The others would add a megabyte to each install.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../src/util/package.js';

const RELATIVE_IMPORT = /['"](\.\.?\/[\w./-]+)\.js['"]/g;

rmSync(packagePath('dist/types'), { recursive: true, force: true });
const reached = new Set(['index.d.ts']);
for (const file of reached) {
  const source = packagePath('dist/src', file);
  cpSync(source, packagePath('dist/types', file));
  for (const [, path] of readFileSync(source, 'utf8').matchAll(RELATIVE_IMPORT)) {
    reached.add(join(dirname(file), `${path}.d.ts`));
  }
}
