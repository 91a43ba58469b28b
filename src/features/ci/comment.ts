// The script by which a CI job posts the summary. The job runs it, since probegate reaches only the hosts in scope.

import { RESULTS } from './project.js';

export const GITLAB_TOKEN = 'PROBEGATE_GITLAB_TOKEN';

/** What the two services do differently, as JavaScript. */
const SERVICES = {
  github: `const warn = (text) => console.log('::warning::' + text);
const missing = !env.PULL_REQUEST ? 'this is no pull request' : !env.GITHUB_TOKEN && 'there is no token';
const headers = { authorization: 'Bearer ' + env.GITHUB_TOKEN, accept: 'application/vnd.github+json' };
const issues = env.GITHUB_API_URL + '/repos/' + env.GITHUB_REPOSITORY + '/issues/';
const comments = issues + env.PULL_REQUEST + '/comments';
const edit = ({ id }) => ['PATCH', issues + 'comments/' + id];
const isOwn = async ({ user }) => user?.login === 'github-actions[bot]';
const commit = env.HEAD_SHA;
const job = env.GITHUB_SERVER_URL + '/' + env.GITHUB_REPOSITORY + '/actions/runs/' + env.GITHUB_RUN_ID;`,
  gitlab: `const warn = console.warn;
const [path, open] = (env.CI_OPEN_MERGE_REQUESTS ?? '').split(',')[0].split('!');
const request = env.CI_MERGE_REQUEST_IID ?? (env.CI_COMMIT_BRANCH !== env.CI_DEFAULT_BRANCH && open);
const project = env.CI_MERGE_REQUEST_PROJECT_ID ?? encodeURIComponent(path);
const missing = !request ? 'there is no merge request'
  : env.CI_JOB_STATUS === 'canceled' ? 'the job was cancelled'
  : !env.${GITLAB_TOKEN} && '${GITLAB_TOKEN} is not set, or is protected';
const headers = { 'private-token': env.${GITLAB_TOKEN} };
const comments = env.CI_API_V4_URL + '/projects/' + project + '/merge_requests/' + request + '/notes';
const edit = ({ id }) => ['PUT', comments + '/' + id];
const isOwn = async ({ author }) => author?.id === (await call('GET', env.CI_API_V4_URL + '/user')).id;
const commit = env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA;
const job = env.CI_JOB_URL;`,
};

/** Shell lines that write the summary as one comment, or edit the one that they wrote before. They never fail. */
export function commentLines(service: keyof typeof SERVICES, indent: number): string {
  const script = `node --input-type=module <<'SCRIPT'
import { existsSync, readFileSync } from 'node:fs';
import { env } from 'node:process';
${SERVICES[service]}
const tag = '<!-- probegate -->';
const file = '${RESULTS}/comment.md';
async function call(method, url, json) {
  const response = await fetch(url, {
    method, headers: { ...headers, 'content-type': 'application/json' }, body: JSON.stringify(json),
    redirect: 'error', signal: AbortSignal.timeout(30000),
  });
  if (!response.ok) throw new Error(method + ' was answered with ' + response.status);
  return response.json();
}
async function findOwn() {
  for (let page = 1; page <= 100; page += 1) {
    const some = await call('GET', comments + '?per_page=100&page=' + page);
    for (const each of some) if (each.body?.startsWith(tag) && (await isOwn(each))) return each;
    if (some.length < 100) break;
  }
}
if (missing) console.log('No comment, as ' + missing);
else try {
  // Without a summary, an earlier pass must not stay.
  const summary = existsSync(file) ? readFileSync(file, 'utf8') : '# probegate: NO RESULT\\n\\nThe job ended without one.\\n';
  const body = tag + '\\n\\n' + summary + '\\nCommit ' + commit + '. [The job](' + job + ') has the log and the full report.';
  const own = await findOwn();
  await call(...(own ? edit(own) : ['POST', comments]), { body });
} catch (error) {
  warn('The summary could not be posted: ' + error.message);
}
SCRIPT`;
  return script.replace(/^/gm, ' '.repeat(indent));
}
