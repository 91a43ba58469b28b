import { join, posix } from 'node:path';
import { containLine, runLines, searchLine } from './command-lines.js';
import { commentLines } from './comment.js';
import type { Install } from './install.js';
import { type CiPlan, listOf, type Project, QUARTERLY, RESULTS, setupOf } from './project.js';

const ON_CHANGE = '.github/workflows/probegate.yml';
const CONTAIN = '.github/workflows/probegate-contain.yml';
const SCHEDULED = '.github/workflows/probegate-full.yml';

const SANDBOX_STEP = `
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0`;

const COMMENT_JOB = `
  # The summary, as one comment that is edited on each push. Only this job may write, and it runs none of your code.
  # A fork's token cannot write, so its pull request has the step summary alone.
  probegate-comment:
    needs: probegate-regression
    if: \${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v7
        continue-on-error: true
        with:
          name: ${RESULTS}
          path: ${RESULTS}
      - name: Post the summary
        shell: bash
        env:
          GITHUB_TOKEN: \${{ github.token }}
          PULL_REQUEST: \${{ github.event.pull_request.number }}
          HEAD_SHA: \${{ github.event.pull_request.head.sha }}
        run: |
${commentLines('github', 10)}
`;

export function planGithub(project: Project, install: Install): CiPlan {
  // To GitHub, ? makes the character before it optional.
  const globs = project.watched?.map((glob) => glob.replaceAll('?', '*'));
  const paths = globs ? `\n    paths:${listOf([...globs, ON_CHANGE], 6)}` : '';
  const onChange = `name: probegate

on:
  pull_request:${paths}
  merge_group:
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
  const ofProbes = [
    { file: join(project.root, ON_CHANGE), text: onChange + jobOf('regression', project, install) + COMMENT_JOB },
    { file: join(project.root, SCHEDULED), text: scheduled + jobOf('full', project, install) },
  ];
  return {
    files: [
      ...(project.hasModel ? ofProbes : []),
      ...(project.containVariables ? [{ file: join(project.root, CONTAIN), text: containOf(project, install) }] : []),
    ],
    notes: [],
  };
}

function jobOf(suite: 'regression' | 'full', project: Project, install: Install): string {
  const { variables, configFlag } = project;
  const { command } = install;
  const secrets = secretsOf(variables);
  const search = `
      - name: Search for a bypass
        if: \${{ !cancelled() }}${secrets && `\n        env:${secrets}`}
        run: |
          ${searchLine(project, install)}
`;
  return `${openingOf(suite, project, install)}      # Exit 1 (a limit is exceeded) and exit 3 (too little was measured) both fail the job.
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

${uploadOf(project)}`;
}

function containOf(project: Project, install: Install): string {
  const secrets = secretsOf(project.containVariables ?? []);
  return `# The tap plays the model, so this needs no key and runs on every pull request. It begins once there is a map.
name: probegate-contain

on:
  pull_request:
  merge_group:
  push:
    branches: [main, master]
${openingOf('contain', project, install)}      # Exit 1 (a flow is open) and exit 3 (one was not measured) both fail the job.
      - name: Containment${secrets && `\n        env:${secrets}`}
        run: |
          ${containLine(project, install)}

${uploadOf(project)}`;
}

function secretsOf(variables: readonly string[]): string {
  return variables.map((name) => `\n          ${name}: \${{ secrets.${name} }}`).join('');
}

/** A workflow from its triggers to its job's own steps. */
function openingOf(job: 'regression' | 'full' | 'contain', project: Project, install: Install): string {
  const setup = `
      # ${setupOf(project).comment}
      # - run: ${setupOf(project).example}
`;
  return `
permissions:
  contents: read

concurrency:
  group: probegate-${job}-\${{ github.event_name }}-\${{ github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}

jobs:
  probegate-${job}:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
        working-directory: ${JSON.stringify(project.folder)}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install probegate
        run: |${install.lines.map((line) => `\n          ${line}`).join('')}${project.needsSandbox ? SANDBOX_STEP : ''}
${project.needsSetup ? setup : ''}
`;
}

function uploadOf({ folder }: Project): string {
  return `      - name: Upload the reports
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: ${RESULTS}
          path: ${JSON.stringify(posix.join(folder, RESULTS))}
          if-no-files-found: ignore
`;
}
