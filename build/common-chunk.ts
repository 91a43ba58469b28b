import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

const COMMON = 'common-chunk';
const VIA_COMMON = 'via-common-chunk';

/**
 * Keeps `roots` and all that they import in one chunk. esbuild makes a chunk for each set of entry points that share
 * code, which gives a run 150 files to load. So here every entry point, and every `import()`, imports the roots first.
 */
export function commonChunk(roots: readonly string[], entryPoints: readonly string[]): Plugin {
  const importOf = (file: string): string => `import ${JSON.stringify(file)};`;
  return {
    name: COMMON,
    setup(build) {
      build.onResolve({ filter: /^\.\.?\// }, ({ kind, path, resolveDir }) =>
        kind === 'dynamic-import' ? { path: resolve(resolveDir, path), namespace: VIA_COMMON } : undefined,
      );
      const first = roots.map(importOf).join('');
      build.onLoad({ filter: /./, namespace: VIA_COMMON }, ({ path }) => ({
        contents: `${first}export * from ${JSON.stringify(path)};`,
        resolveDir: '.',
      }));
      build.onLoad({ filter: /\.js$/, namespace: 'file' }, ({ path }) =>
        entryPoints.includes(path) ? { contents: first + readFileSync(path, 'utf8') } : undefined,
      );
    },
  };
}
