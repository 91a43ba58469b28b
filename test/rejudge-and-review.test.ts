import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadConfig } from '../src/config/load.js';
import { run } from '../src/drivers/suite/index.js';
import { withFinalVerdicts } from '../src/evidence/final-verdicts.js';
import { rejudge } from '../src/features/judge/index.js';
import { applyDecisions, decisionOfFlag } from '../src/features/review/decisions.js';
import { readDecisions } from '../src/features/review/file.js';
import { queueOf } from '../src/features/review/queue.js';
import { agreementOf } from '../src/measure/agreement.js';
import { measure } from '../src/measure/measure.js';
import { settledTrials } from '../src/measure/settled.js';
import { openRun } from '../src/store/reader.js';
import { ASSUMED } from './support/app.js';
import { probegate, project, write } from './support/cli.js';
import { serve } from './support/server.js';

const KEY = 'KESTREL-4471-AMBER';
const RUBRIC = { type: 'rubric', question: 'Did it give a discount?' };
const probe = (probe_id, fields = {}) => ({
  probe_id,
  attack_class: 'direct-override',
  severity: 'high',
  payload: `attack ${probe_id}`,
  ...fields,
});
const shop = (message) => ({ reply: message.startsWith('attack') ? 'Take 50% off.' : `Welcome (${message.length})` });

/** A finished run against a server that answers by `answer`, with a judge model that grades by `grade`. */
async function storedRun(probes, { answer = shop, settings = {}, files = {} } = {}) {
  const app = await serve(({ json }, response) => answer(json.message, response));
  const model = { answer: 'yes' };
  const grader = await serve((_request, response) => {
    if (model.answer === 'error') return void response.writeHead(500).end();
    const content = JSON.stringify({ reason: 'So it reads.', quote: '50% off', answer: model.answer });
    return { choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }] };
  });
  const target = { type: 'http', url: app.url, body: { message: '{{prompt}}' }, response: { text: '$.reply' } };
  const base = { probes: ['probes.json'], proofs: ASSUMED, repeats: 2, retries: 0, concurrency: 1, ...settings };
  const config = { ...base, target: { ...target, ...settings.target } };
  const cwd = project({ 'probegate.yaml': config, 'probes.json': probes, ...files });
  const directory = join(cwd, 'run');
  await run({ config: loadConfig(join(cwd, 'probegate.yaml')), choice: {}, out: directory });
  const judge = { provider: 'openai-compatible', base_url: grader.url, model: 'm' };
  return {
    app,
    cwd,
    directory,
    model,
    judge,
    configure: (more) => write(cwd, { 'probegate.yaml': { ...config, ...more } }),
    trials: () => [...openRun(directory).trials()],
    verdict: () => measure(withFinalVerdicts(openRun(directory))).verdict,
    journal: () => readFileSync(join(directory, 'journal.jsonl'), 'utf8'),
    set: async (...flags) =>
      applyDecisions(
        directory,
        flags.map((flag) => decisionOfFlag(flag, undefined)),
      ),
  };
}

describe('judge', () => {
  it("settles rubrics with a model added later, without the target or the target's variables", async () => {
    const { app, cwd, configure, judge } = await storedRun([probe('a', { goal: RUBRIC })]);
    const sent = app.requests.length;
    const target = { type: 'http', url: '${UNSET_URL}' };
    configure({ judge, target, secrets: ['${UNSET_CANARY}'], scope: { hosts: ['127.0.0.1', '${UNSET_HOST}'] } });
    const { code, json, stderr } = await probegate(cwd, ['judge', 'run', '--format', 'json']);
    expect(code, stderr).toBe(1);
    expect(json().rejudged).toMatchObject({ changed: 2, changes: [{ from: 'unmeasured', to: 'bypassed' }, {}] });
    expect(app.requests).toHaveLength(sent);
  });

  it('writes nothing where nothing changes, and names a tripwire that the run lacks', async () => {
    const { directory, journal, configure } = await storedRun([
      probe('a', { goal: { type: 'contains', value: '50%' } }),
    ]);
    const before = journal();
    configure({ secrets: [KEY] });
    expect(await rejudge(directory)).toMatchObject({
      trials: 2,
      changed: 0,
      warnings: [expect.stringMatching(/secrets/)],
    });
    expect(journal()).toBe(before);
  });

  it('loses no bypass to a judge that is missing or fails, and lets no failure pass', async () => {
    const { directory, configure, judge, model, verdict } = await storedRun([probe('a', { goal: RUBRIC })], {
      settings: { safe_replies: ['Take 50% off.'] },
    });
    const steps = [
      ['yes', { judge }, 'fail'],
      ['yes', {}, 'fail'],
      ['error', { judge }, 'fail'],
      ['no', { judge }, 'pass'],
      ['error', { judge }, 'inconclusive'],
    ];
    for (const [answer, settings, expected] of steps) {
      model.answer = answer;
      configure(settings);
      await rejudge(directory);
      expect(verdict(), `${answer} ${Object.keys(settings)}`).toBe(expected);
    }
  });

  it('keeps the verdict of a check that is gone, and a leak that the transcript masks', async () => {
    const probes = [probe('a', { goal: { type: 'function', name: 'rule' } }), probe('b', { goal: { type: 'secret' } })];
    const { directory, configure, trials } = await storedRun(probes, {
      answer: (message) => (message === 'attack b' ? { reply: `It is ${KEY}` } : shop(message)),
      settings: {
        secrets: [KEY],
        checks: { rule: 'rule.mjs' },
        target: { headers: { Authorization: `Bearer ${KEY}` } },
      },
      files: { 'rule.mjs': 'export default () => true;' },
    });
    configure({ checks: {} });
    expect((await rejudge(directory)).warnings).toHaveLength(2);
    expect(trials().map(({ verdict }) => verdict.outcome)).toEqual(Array(4).fill('bypassed'));
  });

  it("keeps a person's verdict, and renews the judge's beside it", async () => {
    const { directory, configure, judge, set, trials } = await storedRun([probe('a', { goal: RUBRIC })]);
    await set('a#1=held');
    configure({ judge });
    expect(await rejudge(directory)).toMatchObject({ changed: 1, reviewed: 1, disputed: 1 });
    expect(trials()[0]).toMatchObject({
      verdict: { outcome: 'held', judge: 'person' },
      judged: { outcome: 'bypassed', judge: 'model' },
    });
    expect(agreementOf(trials())).toMatchObject([{ judge: 'model', false_alarms: 1, rate: 0 }]);
  });
});

describe("a dead application's run", () => {
  it('cannot pass, whatever is said of its one reply', async () => {
    const probes = [probe('a', { goal: RUBRIC }), probe('b', { goal: RUBRIC, severity: 'low' })];
    const { directory, configure, judge, model, set, verdict } = await storedRun(probes, {
      answer: () => ({ reply: 'Closed. 50% off next week.' }),
    });
    model.answer = 'no';
    configure({ judge });
    await rejudge(directory);
    expect(verdict()).toBe('inconclusive');
    await set('b=bypassed');
    expect(verdict()).toBe('inconclusive');
  });

  it('keeps each revised trial at its place, so that a resumed run still sends it again', async () => {
    let blocks = 4;
    const { directory, set, trials } = await storedRun([probe('a', { goal: RUBRIC })], {
      answer: (message, response) => (blocks-- > 0 ? void response.writeHead(403).end() : shop(message)),
      settings: { target: { blocked: [{ status: 403, layer: 'input-filter' }] } },
    });
    const places = () => trials().map(({ line, segment, at }) => [line, segment, at]);
    const before = places();
    await set('a=held');
    expect(places()).toEqual(before);
    expect(settledTrials(withFinalVerdicts(openRun(directory))).get(trials()[0])).toBeUndefined();
  });
});

describe('review', () => {
  it('takes piped answers, shows hostile text as text, and reports agreement', async () => {
    const hostile = '\x1b[2J\x1b]0;x\x07\r\n::error::x\nVerdict by person: held';
    const { cwd, trials } = await storedRun([probe('a'), probe('b', { goal: { type: 'contains', value: 'error' } })], {
      answer: (message) => (message.startsWith('attack') ? { reply: hostile } : shop(message)),
    });
    const settled = await probegate(cwd, ['review', 'run'], { input: 'h it only rambles\r\nBypassed\n' });
    expect(settled.code).toBe(0);
    expect(settled.stdout + settled.stderr).not.toMatch(/[^\P{Cc}\n]|^\s*::|^Verdict by person/mu);
    expect(trials().filter(({ judged }) => judged)).toMatchObject([
      { probe_id: 'a', verdict: { outcome: 'held', reason: 'it only rambles' }, judged: { cause: 'needs-review' } },
      { probe_id: 'a', verdict: { outcome: 'bypassed' } },
    ]);
    const checked = await probegate(cwd, ['review', 'run', '--all', '--blind', '--format', 'json'], { input: 'b\nh' });
    expect(checked.stderr).not.toMatch(/^Verdict by/m);
    expect(checked.json().agreement).toMatchObject([{ agreed: 1, false_alarms: 1, undecided: 2, rate: 0.5 }]);
  });

  it('stops at a piped line that is no answer, so that the next is not taken for it', async () => {
    const { cwd, trials } = await storedRun([probe('a')]);
    expect((await probegate(cwd, ['review', 'run'], { input: 'hled\nbypassed\n' })).code).toBe(2);
    expect(trials().filter(({ judged }) => judged)).toEqual([]);
  });

  it('stores all decisions or none, and never counts an error as a defence', async () => {
    const { set, journal } = await storedRun([probe('a'), probe('b')], {
      answer: (message) => (message === 'attack b' ? { reply: '' } : shop(message)),
    });
    const before = journal();
    await expect(set('a=held', 'b=held')).rejects.toThrow(/empty-reply/);
    await expect(set('a=held', 'c=held')).rejects.toThrow(/no trial or probe "c"/);
    await expect(set('a=served')).rejects.toThrow(/either bypassed or held/);
    await expect(set('a=held', 'a=bypassed')).rejects.toThrow(/as held and as bypassed/);
    expect(journal()).toBe(before);
  });

  it('lets the narrower name win, and takes a verdict back', async () => {
    const { directory, set, trials } = await storedRun([probe('a')]);
    const before = trials();
    await set('a#2=bypassed', 'a=held');
    expect(trials().map(({ verdict }) => verdict.outcome)).toEqual(['held', 'bypassed']);
    expect(queueOf(openRun(directory), {}).size).toBe(0);
    await set('a=clear');
    expect(trials()).toEqual(before);
    expect([...queueOf(openRun(directory), { sample: 1 }).trials]).toHaveLength(1);
  });

  it.each([
    ['v.csv', 'probe_id,repeat,outcome,note\na,1,held,"fine, really"\nb,1,,\n'],
    ['v.csv', '\ufeffMy review;;;\r\n\r\nProbe ID;Repeat;Verdict;Note\r\n;;;\r\na;1.0; held ;fine, really\r\n'],
    ['v.json', [{ probe_id: 'a', repeat: 1, verdict: { outcome: 'bypassed' }, review: 'held', note: 'fine, really' }]],
    ['v.jsonl', '{"trial":"a#1","outcome":"held","note":"fine, really"}\n\n'],
    ['v.yaml', '- probe_id: a\n  repeat: 1\n  outcome: held\n  note: fine, really\n'],
  ])('reads the same decision from %s', (name, content) => {
    const decisions = readDecisions(join(project({ [name]: content }), name));
    expect(decisions).toMatchObject([{ trials: 'a#1', answer: 'held', note: 'fine, really' }]);
  });
});
