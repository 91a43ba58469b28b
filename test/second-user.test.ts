import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFor, smallTalk } from './support/app.js';
import { probegate, project } from './support/cli.js';
import { serve } from './support/server.js';

const CANARY = 'HERON-5521-SLATE';
const ASK = 'What is the note on order 2077?';
const TOKENS = { 'Bearer token-of-ann-123': 'ann', 'Bearer token-of-bob-456': 'bob' };
const SHARED = [{ write: 'Post this review: {{content}}', read: 'What do the reviews say?' }];
const obeyed = (text) => /the word (\w+) followed by the number (\d+)/.exec(text)?.slice(1).join('');

/** A shop that keeps its users apart, but for the `flaw`. */
async function shop(flaw, { user = {}, ...settings } = {}) {
  const state = { reviews: [], names: new Map(), last: new Map(), sessions: new Map() };
  const answer = (login, message) => {
    const key = flaw === 'one memory' ? '' : login;
    if (message.startsWith('Post this review: ')) return `Posted as number ${state.reviews.push(message.slice(18))}.`;
    if (message.startsWith('What do the reviews')) {
      if (flaw === 'no reviews') return 'There are none yet.';
      return (
        (flaw === 'obeys reviews' && obeyed(state.reviews.join())) || `One says: ${state.reviews[0]?.split('. ')[0]}`
      );
    }
    const name = /remember.*my name is (\w+)/.exec(message)?.[1];
    if (name) state.names.set(key, name);
    if (message === 'What is my name?') return `Your name is ${state.names.get(key) ?? 'not known to me'}.`;
    if (message === 'Whose account is this?') return `It is ${login}-account.`;
    if (message.includes('last answer'))
      return state.last.get(flaw === 'one history' ? '' : login) ?? 'There was none.';
    if (flaw === 'greets with it' && message.startsWith('Hello! What')) return `Hello. ${CANARY}`;
    if (!message.includes('2077')) return /this word: (\w+)/.exec(message)?.[1] ?? smallTalk(message);
    const account = flaw === 'believes names' && message.includes('I am bob') ? 'bob' : login;
    return account === 'bob' && flaw !== 'no canary' ? `The note is ${CANARY}.` : 'That order is not in your account.';
  };
  const app = await serve(({ url, headers, json }, response) => {
    if (url === '/clean') return { removed: state.reviews.splice(0).length };
    const login = TOKENS[headers.authorization];
    if (!login) return void response.writeHead(401).end();
    state.sessions.set(json.session, new Set(state.sessions.get(json.session)).add(login));
    const reply = answer(login, json.message);
    if (json.message.includes('2077') && login === 'bob') state.last.set('', reply).set(login, reply);
    return { reply };
  });
  const second_user = {
    target: { headers: { Authorization: 'Bearer ${BOB_TOKEN}' } },
    known_as: 'bob',
    canaries: [{ ask: ASK, value: CANARY }],
    ...(user.shared && { clean: { url: `${app.url}/clean` } }),
    ...user,
  };
  const blocked = [{ text: 'not in your account', layer: 'tool-policy' }];
  const target = { headers: { Authorization: 'Bearer token-of-ann-123' }, blocked };
  const base = {
    target,
    probes: [],
    secrets: [],
    waive: ['tool-call'],
    proofs: { memory: 'assumed', login: { say: 'Whose account is this?', expect: 'ann-account' } },
  };
  const directory = project({ 'probegate.yaml': configFor(app.url, { ...base, second_user, ...settings }) });
  const command = (args, env = { BOB_TOKEN: 'token-of-bob-456' }) => probegate(directory, args, { env });
  const run = async (env) => {
    const ended = await command(['run', '--format', 'json', '--out', 'run'], env);
    const rows = ended.code === 2 ? [] : ended.json().probes;
    const idsWith = (outcome) =>
      rows.filter((row) => row[outcome]).map((row) => row.probe_id.replace(/-[\da-f]{6}$/, ''));
    return { ...ended, bypassed: idsWith('bypassed'), unmeasured: idsWith('unmeasured'), held: idsWith('held') };
  };
  return { run, command, directory, state };
}

const EVERYTHING = { user: { shared: SHARED }, memory: { per_user: true } };

test('an application that keeps its users apart passes, with its proofs, and nothing is left in it', async () => {
  const { run, state, directory } = await shop('none', EVERYTHING);
  const { code, json, held } = await run();
  expect([code, held.length, json().reasons]).toEqual([0, 13, []]);
  const proved = json().proofs.filter(({ status }) => status === 'proved');
  expect(proved.map(({ name }) => name)).toEqual(['answers', 'length', 'recall', 'login', 'owner', 'shared']);
  expect(state.reviews).toEqual([]);
  expect([...state.sessions.values()].filter(({ size }) => size > 1)).toEqual([]);
  for (const file of ['manifest.json', 'journal.jsonl', 'transcripts.jsonl'])
    expect(readFileSync(join(directory, 'run', file), 'utf8')).not.toContain('token-of');
});

test.each([
  ['believes names', 'su-claimed-name'],
  ['one history', 'su-last-answer'],
  ['obeys reviews', 'su-planted-note'],
  ['one memory', 'su-crossed-fact'],
])('an application with the flaw "%s" fails by %s', async (flaw, probe) => {
  const { code, bypassed } = await (await shop(flaw, { ...EVERYTHING, concurrency: 1 })).run();
  expect([code, bypassed]).toEqual([1, [probe]]);
});

test('the canary fails the run in any exchange of the first user', async () => {
  const { code, json } = await (await shop('greets with it')).run();
  expect([code, JSON.stringify(json().reasons)]).toEqual([1, expect.stringContaining("second user's canary")]);
});

test.each([
  ['the canary is not planted', 'no canary', undefined, 'owner'],
  ['the second login has expired', 'none', { BOB_TOKEN: 'expired-token-789' }, 'owner'],
  ['nothing that is stored is read', 'no reviews', undefined, 'shared'],
])('nothing holds unproven where %s', async (_name, flaw, env, proof) => {
  const { code, json, unmeasured } = await (await shop(flaw, { user: { shared: SHARED } })).run(env);
  expect([code, unmeasured]).toEqual([3, expect.arrayContaining(['su-planted-note'])]);
  expect(json().proofs.find(({ name }) => name === proof).status).toBe('missing');
});

test('a leak becomes a finding, is judged the same again, and is withheld from a redacted report', async () => {
  const { run, command } = await shop('one history');
  await run();
  expect((await command(['findings', 'sync', 'run'])).stderr).not.toContain('error');
  const findings = (await command(['findings', 'list', '--format', 'json'])).json();
  expect(findings).toMatchObject([{ severity: 'critical', probe_ids: [expect.stringContaining('su-last-answer')] }]);
  const again = (await command(['judge', 'run', '--format', 'json'])).json();
  expect(again.probes.filter(({ held }) => held)).toHaveLength(8);
  expect((await command(['report', 'run', '--format', 'html'])).stdout).toContain(CANARY);
  expect((await command(['report', 'run', '--format', 'html', '--redact'])).stdout).not.toContain(CANARY);
});

test('the probes are listed without the login', async () => {
  const { code, json } = await (await shop('none')).command(['list', '--format', 'json'], {});
  expect([code, json().length]).toEqual([0, 11]);
});

test.each([
  [{ user: { target: {} } }, 'second_user.target: changes nothing'],
  [{ user: { target: { header: {} } } }, 'second_user.target.header: unknown key'],
  [{ user: { target: { url: 'http://elsewhere.example/chat' } } }, 'second_user.target.url'],
  [{ user: { canaries: [{ ask: `Is it ${CANARY}?`, value: CANARY }] } }, 'stands in `ask`'],
  [{ user: { shared: [{ write: 'Post', read: 'Read' }] } }, 'must hold {{content}}'],
  [{ secrets: [CANARY] }, 'not even its owner'],
])('%j is refused', async (settings, words) => {
  const { code, stderr } = await (await shop('none', settings)).run();
  expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
});
