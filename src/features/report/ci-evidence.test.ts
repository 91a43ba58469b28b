// biome-ignore-all lint/suspicious/noTemplateCurlyInString: workflows are written so
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, write } from '../../../test/support/cli.js';
import { addCi } from '../init/index.js';
import { regressionInCi } from './ci-evidence.js';

const GATE = 'probegate run --suite regression';
const OTHER_FILES = {
  '.git/HEAD': '',
  'package.json': { scripts: { gate: 'probegate run', soft: 'probegate run; echo done' } },
  'ci/strict.sh': `#!/bin/bash\nset -euo pipefail\n${GATE} | tee log\necho done\n`,
  'ci/loose.sh': `#!/bin/bash\n${GATE}\necho done\n`,
};
const checkOf = (files) => regressionInCi({ directory: project({ ...OTHER_FILES, ...files }) });
const github = (step, job = {}, on = ['pull_request']) => ({
  '.github/workflows/ci.yml': { on, jobs: { gate: { 'runs-on': 'ubuntu-latest', steps: [step], ...job } } },
});

test.each([
  [GATE, true],
  [`npx --no-install ${GATE}\necho done`, true],
  ['cd bot && A=1 node_modules/.bin/probegate run \\\n  --suite=full > log', true],
  [`${GATE} --repeats \${{ inputs.repeats }}`, true],
  [`${GATE} && echo passed`, true],
  [`${GATE} || { echo failed; exit 1; }`, true],
  [`${GATE} || code=$?\ncat summary.md\nexit "$code"`, true],
  [`set +e\n${GATE}\ncode=$?\ncat summary.md\nexit $code`, true],
  [`if ! ${GATE}; then\n  echo failed\n  exit 1\nfi`, true],
  [`set -o pipefail\n${GATE} | tee log`, true],
  ['npm run gate', true],
  ['./ci/strict.sh', true],
  ['bash -e ci/loose.sh', true],
  [`${GATE} \\\n  --dry-run`, false],
  [`${GATE} --id one`, false],
  [`${GATE} --fail-threshold 1`, false],
  ['probegate run --suite "$SUITE"', false],
  [`${GATE} || echo failed`, false],
  [`${GATE} ||\n  true`, false],
  [`${GATE} && echo passed || echo failed`, false],
  [`${GATE} && echo passed\necho done`, false],
  [`${GATE} || code=$?`, false],
  [`(${GATE}; echo done) || true`, false],
  [`${GATE} | tee log`, false],
  [`${GATE} &`, false],
  [`! ${GATE}`, false],
  [`if ${GATE}; then echo passed; fi`, false],
  [`set +e\n${GATE}\necho done`, false],
  [`exit 0\n${GATE}`, false],
  [`echo ${GATE}`, false],
  [`echo "$(${GATE})"`, false],
  [`cat <<EOF\n${GATE}\nEOF`, false],
  [`# ${GATE}`, false],
  ['npm run gate -- --dry-run', false],
  ['npm run soft', false],
  ['./ci/loose.sh', false],
])('the script %j gates: %s', (run, met) => {
  expect(checkOf(github({ run })).met).toBe(met);
});

const uses = './node_modules/probegate';
const called = { '.github/workflows/a.yml': { on: 'workflow_call', jobs: { a: { steps: [{ run: GATE }] } } } };

test.each([
  [github({ uses }), true, 'runs the regression suite'],
  [github({ run: 'probegate run --suite $SUITE' }, { env: { SUITE: 'full' } }), true, 'full suite'],
  [github({ run: `${GATE} | tee log`, shell: 'bash', 'continue-on-error': false }), true, 'regression'],
  [{ ...called, ...github({}, { uses: './.github/workflows/a.yml' }) }, true, 'ci.yml'],
  [called, false, 'does not run when'],
  [github({ uses, with: { suite: 'smoke' } }), false, 'suite smoke'],
  [github({ uses, 'continue-on-error': true }), false, 'continue-on-error'],
  [github({ run: GATE }, { 'continue-on-error': true }), false, 'continue-on-error'],
  [github({ run: GATE, if: '${{ false }}' }), false, 'switched off'],
  [github({ run: GATE, if: "github.event_name == 'schedule'" }), false, 'does not run when'],
  [github({ run: GATE }, {}, { workflow_dispatch: null }), false, 'does not run when'],
  [github({ name: GATE, run: 'true' }), false, 'None of'],
  [{ '.github/workflows/ci.yml': `run: [${GATE}` }, false, 'cannot be read'],
])('GitHub workflow %#', (files, met, evidence) => {
  expect(checkOf(files)).toEqual({ met, evidence: expect.stringContaining(evidence) });
});

test.each([
  [`gate: { script: ["${GATE} && echo passed", echo done] }`, true],
  [`.base: { script: ${GATE} }\ngate: { extends: .base }`, true],
  [`.base: { script: [${GATE}] }\ngate:\n  script:\n    - !reference [.base, script]`, true],
  ['include: { local: /.gitlab/a.yml }', true],
  ['include: .gitlab/a.yml\nincluded: { allow_failure: true }', false],
  ['other: { script: "true" }', false],
  [`.hidden: { script: ${GATE} }`, false],
  [`.soft: { allow_failure: true }\ngate: { extends: [.soft], script: ${GATE} }`, false],
  [`gate: { script: ${GATE}, allow_failure: { exit_codes: [1] } }`, false],
  [`gate: { script: ${GATE}, when: manual }`, false],
  [`gate: { script: ${GATE}, rules: [{ if: $CI_COMMIT_BRANCH, allow_failure: true }] }`, false],
  [`gate: { script: ${GATE}, rules: [{ if: '$CI_PIPELINE_SOURCE == "schedule"' }] }`, false],
  [`gate: { script: [set +e, ${GATE}, echo done] }`, false],
  [`gate: { script: "true", after_script: [${GATE}] }`, false],
])('the GitLab pipeline %j gates: %s', (pipeline, met) => {
  expect(checkOf({ '.gitlab-ci.yml': pipeline, '.gitlab/a.yml': `included: { script: ${GATE} }` }).met).toBe(met);
});

test('what init writes gates, once GitLab includes it', () => {
  const initialised = (service, files) => {
    const directory = project({ '.git/HEAD': '', 'probegate.yaml': 'repeats: 1', ...files });
    addCi(join(directory, 'probegate.yaml'), service);
    return { directory };
  };
  expect(regressionInCi(initialised('github')).met).toBe(true);
  const team = initialised('gitlab', { '.gitlab-ci.yml': 'a: { script: "true" }' });
  expect(regressionInCi(team)).toEqual({ met: false, evidence: expect.stringContaining('does not include') });
  write(team.directory, { '.gitlab-ci.yml': 'include: [{ local: .gitlab/probegate.yml }]' });
  expect(regressionInCi(team).met).toBe(true);
});
