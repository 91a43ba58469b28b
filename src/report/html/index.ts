import { createRequire } from 'node:module';
import { dirname, resolve, sep } from 'node:path';
import { packagePath } from '../../util/package.js';
import type { ReportInput } from '../input.js';
import type { Packer, RunReference } from './data.js';
import { packExplorer } from './explorer.js';

/** What build/report.ts makes of view/page/main.tsx. */
interface View {
  renderPage(input: ReportInput, pack: Packer): Iterable<string>;
}

/** A run beside the page or in the project is found there by its id, also once both have left a CI runner. */
function runOf({ result }: ReportInput, file: string | undefined): RunReference {
  const { id, directory } = result.run;
  const folder = resolve(directory);
  const places = file === undefined ? ['.'] : ['.', dirname(file)];
  return places.some((place) => (folder + sep).startsWith(resolve(place) + sep)) ? { id } : { id, folder };
}

/** The page in pieces, which are written with less memory than the whole. */
export function htmlPieces(input: ReportInput, file?: string): Iterable<string> {
  const view = createRequire(import.meta.url)(packagePath('dist/src/report/html/view.cjs')) as View;
  return view.renderPage(input, (bytes) => packExplorer(input, runOf(input, file), bytes));
}

/** One self-contained page. */
export function renderHtml(input: ReportInput): string {
  return [...htmlPieces(input)].join('');
}
