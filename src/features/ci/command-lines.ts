import { BASELINE_FILE } from '../../baseline/file.js';
import { MAP_FILE } from '../../core/map.js';
import type { Install } from './install.js';
import { type Project, RESULTS } from './project.js';

/** A POSIX shell line that runs `contain` once the project has a map. It fails as a run does. */
export function containLine({ configFlag }: Project, { command }: Install): string {
  return `if [ -f ${MAP_FILE} ]; then mkdir -p ${RESULTS} && ${command} contain${configFlag} --out ${RESULTS}/contain; fi`;
}

/** A POSIX shell line that searches for a bypass, with another seed each day. It fails as a run does. */
export function searchLine({ configFlag }: Project, { command }: Install): string {
  const reports = `--report html=${RESULTS}/search.html --report markdown=${RESULTS}/search.md`;
  return `mkdir -p ${RESULTS} && ${command} search${configFlag} --budget 1000 --seed "$(date +%Y%m%d)" --out ${RESULTS}/search ${reports}`;
}

/** POSIX shell lines that run a suite. Any exit but 0 fails them, so an inconclusive run fails too. */
export function runLines(suite: string, { configFlag }: Project, { command }: Install, indent: number): string {
  const reports = {
    html: 'report.html',
    markdown: 'summary.md',
    ...(suite === 'regression' && { comment: 'comment.md' }),
    junit: 'junit.xml',
    sarif: 'results.sarif',
  };
  const lines = [
    `mkdir -p ${RESULTS}`,
    `if [ -f ${BASELINE_FILE} ]; then set -- --baseline ${BASELINE_FILE}; else set --; fi`,
    `${command} run --suite ${suite}${configFlag} --out ${RESULTS}/run "$@" \\`,
    Object.entries(reports)
      .map(([format, name]) => `  --report ${format}=${RESULTS}/${name}`)
      .join(' \\\n'),
  ];
  return lines.join('\n').replace(/^/gm, ' '.repeat(indent));
}
