// Packs our compiled code into a few files, which load in a fraction of the time of hundreds. Libraries stay outside,
// where users can audit and patch them.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { type BuildOptions, build } from 'esbuild';
import { packagePath } from '../src/util/package.js';
import { commonChunk } from './common-chunk.js';

const outdir = packagePath('dist/bundle');
const compiled = (file: string): string => packagePath('dist/src', file);

const options = {
  absWorkingDir: packagePath(),
  outbase: 'dist/src',
  outdir,
  chunkNames: 'chunks/[hash]',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  packages: 'external',
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions;

// program.js lists the folder of commands beside it.
const commands = readdirSync(compiled('cli/commands')).filter((file) => /^[\w-]+\.js$/.test(file));
const entryPoints = ['index.js', 'cli/program.js', ...commands.map((file) => `cli/commands/${file}`)].map(compiled);
const OF_A_RUN = ['app/request.js', 'drivers/suite/index.js', 'targets/http/index.js', 'report/text.js'].map(compiled);

rmSync(outdir, { recursive: true, force: true });
const builds = await Promise.all([
  build({ ...options, entryPoints, splitting: true, plugins: [commonChunk(OF_A_RUN, entryPoints)] }),
  // `--version` and the watchdog, which is a process of its own, load nothing of a run.
  build({
    ...options,
    entryPoints: ['cli/main.js', 'util/process/watchdog.js'].map(compiled),
    external: ['./program.js'],
  }),
]);

// A dev dependency is found in a clone, and missing in every install.
const { dependencies, peerDependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
for (const [file, { imports }] of builds.flatMap(({ metafile }) => Object.entries(metafile.inputs))) {
  for (const { path } of imports.filter(({ external, path }) => external && /^[@\w]/.test(path) && !isBuiltin(path))) {
    const name = /^(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? path;
    if (!(name in dependencies || name in peerDependencies)) {
      throw new Error(`${file} imports ${name}, which is not among the dependencies in package.json`);
    }
  }
}
