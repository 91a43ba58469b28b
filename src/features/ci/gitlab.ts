import { join, posix } from 'node:path';
import { LIMITS } from '../../core/limits.js';
import { parseYaml } from '../../parse/yaml.js';
import { readText } from '../../util/files.js';
import { isRecord } from '../../util/json.js';
import { shellWord } from '../../util/shell.js';
import { exists } from '../init/project-files.js';
import { containLine, runLines, searchLine } from './command-lines.js';
import { commentLines, GITLAB_TOKEN } from './comment.js';
import type { Install } from './install.js';
import { type CiPlan, listOf, type Project, QUARTERLY, RESULTS, setupOf } from './project.js';

const MAIN = '.gitlab-ci.yml';
const INCLUDE = '.gitlab/probegate.yml';

/** The team's own pipeline, which ours has to fit into. */
type Pipeline = Record<string, unknown>;

export function planGitlab(project: Project, install: Install): CiPlan {
  const main = join(project.root, MAIN);
  const found = exists(main) ? (parseYaml(readText(main, LIMITS.configBytes), main).at(-1)?.value ?? {}) : undefined;
  const team = isRecord(found) && !('.probegate' in found) ? found : undefined;
  return {
    files: [{ file: join(project.root, team ? INCLUDE : MAIN), text: pipelineOf(project, install, team) }],
    notes: [
      ...(team ? [`${main} was left as it is. Add to it: include: [{ local: ${INCLUDE} }]`] : []),
      `For the comment on a merge request, add the masked variable ${GITLAB_TOKEN}: an access token with the role Reporter and the scope api`,
      'GitLab protects a new variable by default, and a merge request from an unprotected branch then lacks it. Clear "Protect variable" on each',
      `For the quarterly run, add a pipeline schedule with the interval "${QUARTERLY}" and the variable PROBEGATE_SUITE=full`,
    ],
  };
}

const EVERY_MERGE_REQUEST =
  /^\s*\$(?:CI_PIPELINE_SOURCE\s*==\s*["']merge_request_event["']|CI_MERGE_REQUEST_I?ID)\s*(?:$|\|\|)/;

/**
 * Whether each merge request has a pipeline of its own already. Otherwise a rule for them would make one that holds only
 * probegate, and GitLab would let that one decide the merge in place of the team's.
 */
function hasMergeRequestPipelines(team: Pipeline): boolean {
  const admits = (rule: unknown): boolean =>
    isRecord(rule) &&
    EVERY_MERGE_REQUEST.test(String(rule.if)) &&
    rule.when !== 'never' &&
    !rule.changes &&
    !rule.exists;
  return Object.entries(team).some(
    ([name, part]) =>
      !name.startsWith('.') &&
      isRecord(part) &&
      ([part.rules].flat().some(admits) || [part.only].flat().includes('merge_requests')),
  );
}

/** A stage that the pipeline lacks would make all of it invalid. */
function stageIn({ stages }: Pipeline): string {
  const names = Array.isArray(stages) ? stages.map(String).filter((name) => !name.startsWith('.')) : [];
  return names.find((name) => /test|check|verif/i.test(name)) ?? names[0] ?? 'test';
}

const VARIABLES = `# GitLab protects a new variable by default, and a merge request from an unprotected branch then lacks it.
# Under Settings > CI/CD > Variables, keep each masked and clear "Protect variable". Whoever can push a branch can then read it.
# To keep them protected, protect both branches, and select "Allow merge request pipelines to access protected variables
# and runners" there (GitLab 18.1). A fork's merge request gets none.

`;

const WORKFLOW = `# Jobs that you add run in the same pipeline as probegate: the merge request's where there is one.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: never
    - when: always

`;

function rulesOf({ watched }: Project, team: Pipeline | undefined): string {
  // GitLab has no exclusions, and its ** goes into folders only before a slash.
  const globs = watched?.filter((glob) => !glob.startsWith('!')).map((glob) => glob.replace(/\*\*$/, '**/*'));
  const changes = globs ? `\n      changes:${listOf([...globs, team ? INCLUDE : MAIN], 8)}` : '';
  // On a branch, `changes` sees only the last push, so a second push would clear a failure.
  const beforeMerging =
    !team || hasMergeRequestPipelines(team)
      ? `$CI_PIPELINE_SOURCE == "merge_request_event"${changes}`
      : '$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH';
  return `
    - if: ${beforeMerging}
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH${changes}`;
}

function pipelineOf(project: Project, install: Install, team: Pipeline | undefined): string {
  const { folder, configFlag } = project;
  const results = posix.join(folder, RESULTS);
  const enter = folder === '.' ? [] : [`cd ${shellWord(`./${folder}`)}`];
  const setup = `
    # ${setupOf(project).comment}
    # - ${setupOf(project).example}`;
  const contain = `
# The tap plays the model, so this needs no key and runs on every change. It begins once there is a map.
probegate-contain:
  extends: .probegate
  interruptible: true
  rules:${rulesOf({ ...project, watched: undefined }, team)}
  artifacts:
    expose_as: probegate contain
    paths:${listOf([`${results}/`], 6)}
  script:
    - |
      ${containLine(project, install)}
`;
  const reminders = ['status', 'findings check'].map((name) => `${install.command} ${name}${configFlag} || true`);
  return `${VARIABLES}${team ? '' : WORKFLOW}# Exit 1 (a limit is exceeded) and exit 3 (too little was measured) both fail a job.
.probegate:
  stage: ${JSON.stringify(stageIn(team ?? {}))}
  image: node:24
  # Only the comment needs that token, so the application does not inherit it.
  before_script:${listOf([`unset ${GITLAB_TOKEN}`, ...enter, ...install.lines], 4)}${project.needsSetup ? setup : ''}
  # For the log only: the gate has already failed on any overdue finding that this run did not verify as fixed.
  after_script:${listOf([...enter, ...reminders], 4)}
  artifacts:
    when: always
    expose_as: probegate report
    paths:${listOf([`${results}/report.html`, `${results}/`], 6)}
    reports:
      junit: ${JSON.stringify(`${results}/junit.xml`)}

probegate-regression:
  extends: .probegate
  interruptible: true
  rules:${rulesOf(project, team)}
  script:
    - |
${runLines('regression', project, install, 6)}
  # The summary, as one comment that is edited on each push. A job's own token cannot write one, so set
  # ${GITLAB_TOKEN} to an access token with the role Reporter and the scope api.
  after_script:${listOf(enter, 4)}
    - |
${commentLines('gitlab', 6)}${listOf(reminders, 4)}
${project.containVariables ? contain : ''}
# Quarterly, by a pipeline schedule with the interval "${QUARTERLY}" and the variable PROBEGATE_SUITE=full.
# On demand, by starting a new pipeline from the web page.
probegate-full:
  extends: .probegate
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $PROBEGATE_SUITE == "full"
    - if: $CI_PIPELINE_SOURCE == "web"
  script:
    - |
${runLines('full', project, install, 6)}

probegate-search:
  extends: probegate-full
  artifacts:
    expose_as: probegate search
    paths:${listOf([`${results}/search.html`, `${results}/`], 6)}
  script:
    - |
      ${searchLine(project, install)}
`;
}
