import { join, posix } from 'node:path';
import type { Install } from './install.js';
import {
  listOf,
  type Plan,
  type Project,
  QUARTERLY,
  RESULTS,
  runLines,
  SETUP_COMMENT,
  SETUP_EXAMPLE,
  searchLine,
} from './project.js';

const ON_CHANGE = '.github/workflows/probegate.yml';
const SCHEDULED = '.github/workflows/probegate-full.yml';

export function planGithub(project: Project, install: Install): Plan {
  // To GitHub, ? makes the character before it optional.
  const globs = project.watched?.map((glob) => glob.replaceAll('?', '*'));
  const paths = globs ? `\n    paths:${listOf([...globs, ON_CHANGE], 6)}` : '';
  const onChange = `name: probegate

on:
  pull_request:${paths}
  push:
    branches: [main, master]${paths}
`;
  const scheduled = `# GitHub may switch off a file that has a schedule after 60 days without activity, so the gate on changes is in another.
name: probegate-full

on:
  schedule:
    - cron: "${QUARTERLY}" # quarterly
  workflow_dispatch:
`;
  return {
    files: [
      { file: join(project.root, ON_CHANGE), text: onChange + jobOf('regression', project, install) },
      { file: join(project.root, SCHEDULED), text: scheduled + jobOf('full', project, install) },
    ],
    notes: [],
  };
}

function jobOf(suite: 'regression' | 'full', project: Project, install: Install): string {
  const { folder, variables, configFlag } = project;
  const { command } = install;
  const secrets = variables.map((name) => `\n          ${name}: \${{ secrets.${name} }}`).join('');
  const results = posix.join(folder, RESULTS);
  const setup = `
      # ${SETUP_COMMENT}
      # - run: ${SETUP_EXAMPLE}
`;
  const search = `
      - name: Search for a bypass
        if: \${{ !cancelled() }}${secrets && `\n        env:${secrets}`}
        run: |
          ${searchLine(project, install)}
`;
  return `
permissions:
  contents: read

concurrency:
  group: probegate-\${{ github.event_name }}-\${{ github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
        working-directory: ${JSON.stringify(folder)}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install probegate
        run: |${install.lines.map((line) => `\n          ${line}`).join('')}
${project.needsSetup ? setup : ''}
      # Exit 1 (a limit is exceeded) and exit 3 (too little was measured) both fail the job.
      - name: ${suite === 'full' ? 'Full' : 'Regression'} suite${secrets && `\n        env:${secrets}`}
        run: |
${runLines(suite, project, install, 10)}
${suite === 'full' ? search : ''}
      - name: Summary and annotations
        if: \${{ !cancelled() }}
        run: |
          if [ -f ${RESULTS}/summary.md ]; then
            cat ${RESULTS}/summary.md >> "$GITHUB_STEP_SUMMARY"
            ${command} report ${RESULTS}/run --format github
          fi${suite === 'full' ? `\n          if [ -f ${RESULTS}/search.md ]; then cat ${RESULTS}/search.md >> "$GITHUB_STEP_SUMMARY"; fi` : ''}

      # For the log only: the gate has already failed on any overdue finding that this run did not verify as fixed.
      - name: Age of the baseline, and open findings
        if: \${{ !cancelled() }}
        run: |
          ${command} status${configFlag} || true
          ${command} findings check${configFlag} || true

      - name: Upload the reports
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: ${RESULTS}
          path: ${JSON.stringify(results)}
          if-no-files-found: ignore
`;
}
