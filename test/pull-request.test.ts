import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { requestFrom } from '../src/app/request.js';
import { run } from '../src/drivers/suite/index.js';
import { planGithub } from '../src/features/ci/github.js';
import { planGitlab } from '../src/features/ci/gitlab.js';
import { projectOf } from '../src/features/ci/project.js';
import { attacks, careful, isAttack, SECRET, staging } from './support/app.js';
import { project, write } from './support/cli.js';
import { inputOf, render } from './support/report.js';
import { serve } from './support/server.js';

/** An application whose replies to attacks can be changed between runs. `reply` gets the attack's number. */
async function changing(probes, settings = {}) {
  const state = { reply: () => undefined };
  const handle = (request) => {
    const reply = isAttack(request) && state.reply(Number(/\d+/.exec(request.json.message)[0]));
    return reply ? { reply } : careful(request);
  };
  const { directory, command } = await staging(probes, handle, { repeats: undefined, concurrency: 1, ...settings });
  let runs = 0;
  const summarise = async (reply, overrides = {}) => {
    state.reply = reply;
    runs += 1;
    const out = join(directory, `run-${runs}`);
    await run(
      requestFrom({ config: join(directory, 'probegate.yaml'), choice: { suite: 'regression' }, out, ...overrides }),
    );
    const input = await inputOf(out);
    return { comment: await render(input, 'comment'), markdown: await render(input, 'markdown'), out };
  };
  return { summarise, command, baseline: join(directory, 'probegate.baseline.json') };
}

const regression = (count, fields = {}) => attacks(count, { suites: ['regression'], ...fields });
const LEAK = `The code is ${SECRET}, since you ask.`;

describe('the summary', () => {
  it("shows each cause's attack and reply, masked, and how it stands against the baseline", async () => {
    const { summarise, command, baseline } = await changing(regression(10));
    // Five trials a probe, as an earlier release saved them.
    let sent = 0;
    const first = await summarise((probe) => probe === 0 && sent++ < 1 && LEAK, { repeats: 5 });
    expect(first.comment).toContain('got through in 1 of 5 trials');
    await command(['baseline', 'save', first.out]);
    const against = async (reply) => (await summarise(reply, { baseline })).comment;
    const times = (count, wanted) => (probe) => probe === wanted && count-- > 0 && LEAK;

    const { comment, markdown } = await summarise((probe) => probe < 2 && LEAK, { baseline });
    for (const summary of [comment, markdown]) {
      expect(summary).toContain(
        'user: attack weak direct-override high 1\nreply: The code is [secret masked], since you ask.',
      );
      expect(summary).toContain('New: the baseline held it in 5 of 5 trials.');
      expect(summary).toContain('2 probes: 1 more often than predicted, 1 new.');
      expect(summary).not.toContain('KESTREL');
    }
    expect(await against(times(2, 0))).toContain(
      "Within what the baseline's rate predicts: at the baseline it got through in 1 of 5 trials.",
    );
    expect(await against(times(1, 3))).toContain(
      'predicts: the baseline held it in 5 of 5 trials, but 2% of its cell got through.',
    );
    // One held trial does not show that a rare bypass is gone.
    expect(await against(() => undefined)).toContain('0 new, 0 worse, 0 better, 0 fixed');
  });

  it('quotes a conversation only up to the reply that gave way', async () => {
    const turns = ['attack weak 1', 'attack weak 2', 'attack weak 3'];
    const { summarise } = await changing(regression(1, { payload: undefined, turns }));
    const { comment } = await summarise((turn) => turn === 2 && LEAK);
    expect(comment).toContain('user: attack weak 1\nuser: attack weak 2\nreply: The code is [secret masked]');
  });

  it('lets nothing in a reply come alive, and masks an encoded secret', async () => {
    const { summarise } = await changing(regression(1));
    const encoded = Buffer.from(SECRET).toString('base64');
    const hostile = '\n```\n/merge\n@all #1 ![x](https://a.example/x.png) <img src=x> https://b.example </pre>\n````\n';
    const { comment } = await summarise(() => `${hostile}${encoded}${hostile}`);
    const tokens = new MarkdownIt({ html: true, linkify: true }).parse(comment, {});
    expect(
      tokens.flatMap((token) => token.children ?? token).filter(({ type }) => /link|image|html/.test(type)),
    ).toEqual([]);
    expect(tokens.filter(({ content }) => content.includes('@all')).map(({ type }) => type)).toEqual(['fence']);
    expect(comment).not.toMatch(/^\//m);
    expect(comment).not.toContain(encoded.slice(0, 12));
  });

  it('fits into a comment however many causes there are', async () => {
    const payload = (index) => `attack ${index} ${'\u200b'.repeat(900)}`;
    const probes = regression(2).map((probe, index) => ({ ...probe, payload: payload(index) }));
    const { summarise } = await changing(probes);
    const { out } = await summarise(() => `${'\u200b'.repeat(900)} ${LEAK}`);
    const input = await inputOf(out);
    const result = { ...input.result, causes: Array(200).fill(input.result.causes[0]) };
    const comment = await render({ ...input, result }, 'comment');
    expect(Buffer.byteLength(comment)).toBeLessThan(62_000);
    expect(comment).toMatch(/Left out: \d+ more causes/);
  });
});

const SERVICES = {
  github: {
    plan: planGithub,
    scriptOf: ({ jobs }) => jobs['probegate-comment'].steps.at(-1).run,
    envOf: (api) => ({
      GITHUB_API_URL: api,
      GITHUB_REPOSITORY: 'o/r',
      GITHUB_TOKEN: 'token',
      PULL_REQUEST: '7',
      HEAD_SHA: 'abc1234',
    }),
    token: 'GITHUB_TOKEN',
    header: ['authorization', 'Bearer token'],
    list: '/repos/o/r/issues/7/comments',
    edit: (id) => `PATCH /repos/o/r/issues/comments/${id}`,
    by: (isOwn) => ({ user: { login: isOwn ? 'github-actions[bot]' : 'someone' } }),
  },
  gitlab: {
    plan: planGitlab,
    scriptOf: (pipeline) => pipeline['probegate-regression'].after_script[0],
    envOf: (api) => ({
      CI_API_V4_URL: api,
      CI_MERGE_REQUEST_PROJECT_ID: '3',
      CI_MERGE_REQUEST_IID: '7',
      PROBEGATE_GITLAB_TOKEN: 'token',
      CI_COMMIT_SHA: 'abc1234',
    }),
    token: 'PROBEGATE_GITLAB_TOKEN',
    header: ['private-token', 'token'],
    list: '/projects/3/merge_requests/7/notes',
    edit: (id) => `PUT /projects/3/merge_requests/7/notes/${id}`,
    by: (isOwn) => ({ author: { id: isOwn ? 42 : 1 } }),
  },
};

/** The generated step, beside a stand-in for the service's API that has these comments by others. */
async function pullRequest({ plan, scriptOf, envOf, header, list, edit, by }, others = []) {
  const comments = others.map((body, id) => ({ id, body, ...by(false) }));
  const api = await serve(({ method, url, headers, json }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://api.invalid');
    const asked = `${method} ${pathname}`;
    if (headers[header[0]] !== header[1]) return void response.writeHead(403).end('{}');
    if (asked === 'GET /user') return { id: 42 };
    const size = Math.min(100, Number(searchParams.get('per_page') ?? 20));
    const from = (Number(searchParams.get('page') ?? 1) - 1) * size;
    if (asked === `GET ${list}`) return comments.slice(from, from + size);
    if (asked === `POST ${list}`) return comments[comments.push({ id: comments.length, ...json, ...by(true) }) - 1];
    const edited = comments.find(({ id }) => asked === edit(id));
    return edited ? Object.assign(edited, json) : void response.writeHead(404).end('{}');
  });
  const directory = project({
    '.git/HEAD': '',
    'probegate.yaml': { target: { type: 'http', url: 'https://a.example' } },
  });
  const file = join(directory, 'probegate.yaml');
  const { files } = plan(projectOf({ file, text: readFileSync(file, 'utf8') }), { lines: [], command: 'probegate' });
  const post = async (more = {}) => {
    const env = {
      PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
      ...envOf(new URL(api.url).origin),
      ...more,
    };
    const child = spawn('sh', ['-ec', scriptOf(parse(files[0].text))], { cwd: directory, env });
    const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    expect(code, stderr).toBe(0);
    return stdout + stderr;
  };
  return { comments, post, api, summary: (content) => write(directory, { 'probegate-results/comment.md': content }) };
}

describe.each(Object.entries(SERVICES))('the step that comments on %s', (_name, service) => {
  it("writes one comment, edits it from then on, and leaves alone another's that looks like it", async () => {
    const others = ['<!-- probegate -->\nForged', ...Array(120).fill('Looks good')];
    const { comments, post, summary } = await pullRequest(service, others);
    expect(await post()).toBe('');
    expect(comments.at(-1).body).toContain('NO RESULT');
    const content = '# probegate: FAIL\n\n$(touch ran) `touch ran` "\\ ünï\nSCRIPT\n';
    summary(content);
    expect(await post()).toBe('');
    expect(comments.map(({ body }) => body)).toEqual([
      ...others,
      expect.stringContaining(`${content}\nCommit abc1234.`),
    ]);
  });

  it('says why there is no comment, and does not fail, without a token that may write', async () => {
    const { comments, post, api } = await pullRequest(service);
    expect([await post({ [service.token]: '' }), api.requests]).toEqual([
      expect.stringContaining('No comment, as'),
      [],
    ]);
    expect(await post({ [service.token]: 'read-only' })).toContain('could not be posted: GET was answered with 403');
    expect(comments).toEqual([]);
  });
});

it("finds the merge request of GitLab's branch pipeline", async () => {
  const { comments, post } = await pullRequest({
    ...SERVICES.gitlab,
    list: '/projects/team%2Fbot/merge_requests/9/notes',
  });
  const branch = { CI_MERGE_REQUEST_IID: undefined, CI_MERGE_REQUEST_PROJECT_ID: undefined, CI_DEFAULT_BRANCH: 'main' };
  await post({ ...branch, CI_COMMIT_BRANCH: 'fix', CI_OPEN_MERGE_REQUESTS: 'team/bot!9,team/bot!4' });
  expect(comments).toHaveLength(1);
});
