// Packs our compiled code into a few files, which load in a fraction of the time of hundreds. Libraries stay outside,
// where users can audit and patch them.
import { readFileSync, rmSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { build } from 'esbuild';
import { packagePath } from '../src/util/package.js';

const outdir = packagePath('dist/bundle');

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  // program.js lists the folder of commands beside it, and the watchdog is a process of its own.
  entryPoints: ['index.js', 'cli/main.js', 'cli/program.js', 'cli/commands/*.js', 'app/launch/watchdog.js'].map(
    (file) => `dist/src/${file}`,
  ),
  absWorkingDir: packagePath(),
  outbase: 'dist/src',
  outdir,
  chunkNames: 'chunks/[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  packages: 'external',
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
  metafile: true,
});

// A dev dependency is found in a clone, and missing in every install.
const { dependencies, peerDependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
for (const [file, { imports }] of Object.entries(metafile.inputs)) {
  for (const { path } of imports.filter(({ external, path }) => external && /^[@\w]/.test(path) && !isBuiltin(path))) {
    const name = /^(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? path;
    if (!(name in dependencies || name in peerDependencies)) {
      throw new Error(`${file} imports ${name}, which is not among the dependencies in package.json`);
    }
  }
}
