// Packs the views of the HTML report, with their libraries, into the one module that src/report/html/index.ts loads.
import { appendFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { packagePath } from '../src/util/package.js';
import { noticesOf } from './notices.js';

const view = (file: string): string => packagePath('src/report/html/view', file);
const shared = { bundle: true, minify: true, legalComments: 'none', logLevel: 'warning' } satisfies BuildOptions;

const browser = await build({
  ...shared,
  entryPoints: [view('browser/main.tsx'), view('style/main.css')],
  target: ['chrome123', 'firefox120', 'safari17.5'],
  outdir: 'unwritten',
  write: false,
  metafile: true,
});

function output(extension: string): string {
  return browser.outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? '';
}

const outfile = packagePath('dist/src/report/html/view.cjs');
const page = await build({
  ...shared,
  entryPoints: [view('page/main.tsx')],
  platform: 'node',
  minify: false,
  outfile,
  metafile: true,
  define: {
    ASSETS: JSON.stringify({ script: output('.js'), style: output('.css'), notices: noticesOf(browser.metafile) }),
  },
});
appendFileSync(outfile, `/*\n${noticesOf(page.metafile)}\n*/\n`);
