/** Most services set `CI`. These are for those that do not, or whose jobs may drop it. */
const SERVICES = ['GITHUB_ACTIONS', 'GITLAB_CI', 'TF_BUILD', 'JENKINS_URL', 'TEAMCITY_VERSION', 'CODEBUILD_BUILD_ID'];

/** Whether this process is part of a CI job. `CI=false` says that it is not. */
export function isInCi(env: NodeJS.ProcessEnv = process.env): boolean {
  const given = ['CI', ...SERVICES].map((name) => env[name]?.trim()).find(Boolean);
  return given !== undefined && !/^(?:false|0|no|off)$/i.test(given);
}
