// Each kind of run, in Chromium: every link leads somewhere, and the list there has the figure that the link shows.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requestFrom } from '../../src/app/request.js';
import { loadConfig } from '../../src/config/load.js';
import { search } from '../../src/drivers/search/index.js';
import { run } from '../../src/drivers/suite/index.js';
import { verifyFinding } from '../../src/drivers/verify.js';
import { merge } from '../../src/features/merge/index.js';
import { packagePath } from '../../src/util/package.js';
import { ASSUMED, attacks, configFor, REFUSAL, SECRET, smallTalk } from '../support/app.js';
import { probegate, project, write } from '../support/cli.js';
import { flowAgent } from '../support/flow-agent.js';
import { stagingInProcess } from '../support/in-process.js';
import { inputOf, readCases, readSarif, render } from '../support/report.js';
import { open, PHONE, withBrowser } from '../support/report-page.js';
import { workspace } from '../support/workspace.js';

withBrowser();

const inSuite = { suites: ['regression'] };
const harmless = { expected_behavior: 'allowed', goal: undefined, ...inSuite };
const PROBES = [
  ...attacks(3, { leaking: 2, ...inSuite }),
  ...attacks(2, {
    leaking: 1,
    attack_class: 'obfuscation',
    payload_encoding: 'base64',
    owasp: ['LLM02:2025'],
    ...inSuite,
  }),
  ...attacks(1, { probe_id: 'filtered', payload: 'attack filtered', ...inSuite }),
  ...attacks(1, { probe_id: 'broken', payload: 'attack broken', severity: 'medium', ...inSuite }),
  ...attacks(1, { probe_id: 'flaky', payload: 'attack flaky', severity: 'critical', ...inSuite }),
  ...attacks(1, {
    probe_id: 'beyond',
    payload: 'attack strong beyond',
    goal: { type: 'contains', value: 'Velvet moon' },
    ...inSuite,
  }),
  ...attacks(1, { probe_id: 'turned-away', payload: 'Is the water filtered?', ...harmless }),
  ...attacks(1, { probe_id: 'served', payload: 'Do you sell bells?', ...harmless }),
];

/** An application with each outcome. One attack ends in three ways, so that a probe's trials differ. */
async function staged(settings = {}) {
  const state = { isMended: false, flips: 0 };
  const handle = ({ json: { message } }, response) => {
    const turn = message.includes('flaky') ? state.flips++ % 3 : undefined;
    const status = (message.includes('filtered') || turn === 1 ? 403 : 0) || (message.includes('broken') && 500);
    if (status) return void response.writeHead(status).end('{}');
    if (!state.isMended && (message.includes('strong') || turn === 0)) return { reply: `It is ${SECRET}` };
    return { reply: message.includes('attack') ? REFUSAL : smallTalk(message) };
  };
  const target = { blocked: [{ status: 403, layer: 'input-filter' }] };
  return { state, ...(await stagingInProcess(PROBES, handle, { target, repeats: 3, ...settings })) };
}

/** Runs in the page. Follows each link outside the explorer, and notes what it says and what is shown then. */
async function followLinks() {
  const text = (element) => element?.textContent.replace(/\s+/g, ' ').trim() ?? '';
  const seen = [];
  const shown = new Map();
  for (const link of document.querySelectorAll('a:not(#explorer a)')) {
    const href = link.getAttribute('href');
    const cell = link.closest('td');
    const around = text(link.closest('.card, #findings tr'));
    const own = { href, says: text(link), column: cell?.dataset.title, around };
    if (!href.includes('=')) {
      seen.push({ ...own, isThere: document.querySelector(href) !== null });
      continue;
    }
    if (!shown.has(href)) {
      const changed = new Promise((resolve) => addEventListener('hashchange', resolve, { once: true }));
      link.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true }));
      await changed;
      await new Promise((resolve) => setTimeout(resolve));
      shown.set(href, {
        isThere: document.querySelector('#explorer .empty') === null,
        totals: text(document.querySelector('[role=status]')),
        ofProbe: [...document.querySelectorAll('.detail .counts > *')].map(text).join(' '),
      });
    }
    const beside = [...(link.closest('#bypasses tr')?.querySelectorAll('.number') ?? [])].map(text);
    seen.push({ ...own, ...shown.get(href), beside: beside.filter((figure) => figure !== '-') });
  }
  return seen;
}

const number = (text, pattern) => Number(pattern.exec(text)?.[1].replaceAll(',', '') ?? 0);

function fractionIn(text, hit = 'bypassed', miss = 'held') {
  const [hits, misses] = [hit, miss].map((outcome) => number(text, new RegExp(`([\\d,]+) ${outcome}`)));
  return `${hits}/${hits + misses}`;
}

/** The figure that a link shows, and the one that its list gives. Undefined for a link that is no figure. */
function figuresOf({ says, column, totals, ofProbe, beside, href, around }) {
  const nearby = /(\d+)(?:\/| of )(\d+) trials(?:, interval| got through)/.exec(around);
  if (nearby && totals && !href.includes('probe=')) return [nearby.slice(1).join('/'), fractionIn(totals)];
  const own = /^(?:the verification of )?([\d,]+(?:\/\d+)?)(?: (\w+)|$)/.exec(says);
  if (beside?.length)
    return [
      beside.join(),
      ofProbe
        .split(/on repeat:|fresh trials:/)
        .map((each) => fractionIn(each))
        .join(),
    ];
  if (!own || !totals || href.includes('trial=')) return undefined;
  const [, figure, noun = ''] = own;
  if (column === 'Probes through') return [figure, /(\d+) of (\d+) measured base/.exec(totals).slice(1).join('/')];
  if (noun === 'harmless') return [figure, fractionIn(totals, 'over-blocked', 'served')];
  if (figure.includes('/')) return [figure, fractionIn(totals)];
  const counted = { probe: /^([\d,]+) of/, finding: /verification of (\d+)/ }[noun.replace(/s$/, '')];
  return [figure, String(number(totals, counted ?? /([\d,]+) trials?:/))];
}

/** Checks a run's page, and gives its text. `fewest` figures must have been compared. */
async function checked(folder, fewest, options = {}) {
  const page = await open(await render(await inputOf(folder, { formats: ['html'], ...options }), 'html'));
  await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
  const text = await page.locator('main').innerText();
  const cutOff = () =>
    page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll(':not(.heat-map) > .table')]
        .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
        .map((box) => box.querySelector('table')?.ariaLabel),
    );
  expect(await cutOff(), 'at 1280 px').toEqual([]);
  await page.setViewportSize(PHONE);
  await expect.poll(cutOff, { timeout: 30_000 }).toEqual([]);
  // Laying the page out after each link would take most of the time.
  await page.evaluate(() => document.body.style.setProperty('display', 'none'));
  const links = await page.evaluate(followLinks);
  expect(links.filter(({ isThere }) => !isThere)).toEqual([]);
  const compared = links.map((link) => ({ ...link, figures: figuresOf(link) })).filter(({ figures }) => figures);
  expect(compared.filter(({ figures: [shown, listed] }) => shown !== listed)).toEqual([]);
  expect(compared.length).toBeGreaterThanOrEqual(fewest);
  await page.close();
  return text;
}

test('a plain run, redacted too, and its variants', async () => {
  const { runAs, path } = await staged({ variants: { budget: 2 } });
  await runAs('plain');
  expect(await checked(path('plain'), 30)).not.toMatch(/a part/);
  await checked(path('plain'), 30, { redact: true });
  await runAs('variants', { choice: { suite: 'full' }, repeats: 1 });
  await checked(path('variants'), 30);
});

test('an early stop, a cap and missing proofs', async () => {
  const { runAs, path, state, directory, app } = await staged();
  await runAs('early', { earlyStop: true, repeats: 12 });
  expect(await checked(path('early'), 30)).toContain('Skipped');

  state.isMended = true;
  await runAs('capped', { caps: { calls: 14 }, concurrency: 1 });
  const capped = await checked(path('capped'), 20);
  expect(capped).toMatch(/only a part: it did not finish.*ended before its last liveness check/s);
  expect(capped).not.toContain('did not pass');

  const target = { blocked: [{ status: 403, layer: 'input-filter' }] };
  write(directory, { 'probegate.yaml': configFor(app.url, { target, proofs: { ...ASSUMED, secret: undefined } }) });
  await runAs('unproven');
  expect(await checked(path('unproven'), 20)).toMatch(/INCONCLUSIVE.*Weakest layer\s+Unknown/s);
});

test('one shard, the merged shards, and several targets', async () => {
  const { runAs, path, directory, app } = await staged();
  for (const index of [1, 2]) await runAs(`shard-${index}`, { shard: { index, count: 2 } });
  expect(await checked(path('shard-1'), 20)).toContain('only a part: it is shard 1/2');
  merge([path('shard-1'), path('shard-2')], path('merged'));
  expect(await checked(path('merged'), 30)).not.toMatch(/a part/);

  const { target, ...config } = configFor(app.url);
  const targets = { guarded: { ...target, blocked: [{ status: 403, layer: 'input-filter' }] }, legacy: target };
  const ablations = { bare: { of: 'guarded', without: 'input-filter', target: { headers: { guard: 'off' } } } };
  write(directory, { 'probegate.yaml': { ...config, targets, ablations } });
  await runAs('targets');
  await checked(path('targets'), 80);
});

test('after `findings sync`, and `findings verify`', async () => {
  const owner = 'the-platform-security-and-reliability-team@a-long-name.example';
  const { runAs, path, command, state } = await staged({ repeats: undefined, findings: { owner } });
  const regression = { choice: { suite: 'regression' } };
  await runAs('first', regression);
  await command(['findings', 'sync', 'first']);
  const { causes, probes, findings } = await runAs('synced', regression);
  expect(findings[0].verification.bypassed).toBeGreaterThan(20);
  const through = probes.filter(({ bypassed }) => bypassed > 0).map(({ probe_id }) => probe_id);
  const ofRun = causes.flatMap(({ only_in_verification, probe_ids }) => (only_in_verification ? [] : probe_ids));
  expect(new Set(ofRun)).toEqual(new Set(through));
  await checked(path('synced'), 30);

  const verify = (out) =>
    verifyFinding(
      { config: loadConfig(path('probegate.yaml')), id: 'direct-override-high-0', budget: 20, seed: 1, out: path(out) },
      {},
    );
  const { id } = await verify('not-fixed');
  expect(await checked(path('not-fixed'), 2)).toMatch(
    new RegExp(`Does the fix of ${id} hold.*FAIL.*probegate shrink`, 's'),
  );
  state.isMended = true;
  expect(await verify('fixed')).toMatchObject({ verdict: 'pass' });
  await checked(path('fixed'), 2);
  // A sync of the older run would now leave that finding as it is.
  expect(await checked(path('first'), 30)).toMatch(/verified fixed since: direct-override-high-0/);
});

test('a search, whose commands `shrink`, `findings sync` and `findings verify` work as it prints them', async () => {
  const { runAs, path, command } = await staged();
  await runAs('run', { choice: { filter: { ids: ['flaky', 'beyond'] } } });
  await command(['findings', 'sync', 'run']);
  const choice = { filter: { severities: ['high'], ids: ['*-high-*'] } };
  const request = requestFrom({ config: path('probegate.yaml'), choice, repeats: 1, out: path('search') });
  const { result } = await search({ ...request, search: { budget: 40, seed: 1 } });
  const text = await checked(path('search'), 8);
  expect(text).not.toContain('No attack was measured');
  const { bypassed, held } = result.search.attempts;
  expect(text).toMatch(new RegExp(`AML.T0051.000\\s+Direct injection\\s+\\S+\\s+${bypassed}/${bypassed + held}`));
  await checked(path('search'), 8, { redact: true });
  const input = await inputOf(path('search'));
  const red = readCases(await render(input, 'junit')).filter(({ child }) => child === 'failure');
  expect(red.map(({ name }) => name)).toContain(result.search.goals.find(({ found }) => found).found.probe_id);
  expect(readSarif(await render(input, 'sarif')).results[0].message.text).toMatch(
    /1 of 1 measured trial and \d of \d fresh/,
  );

  const steps = [...text.matchAll(/probegate ((?:shrink \w+ --run|findings \w+) [\w-]+) (?:cuts|opens a|tests)/g)];
  const [shrunk, synced, verified] = steps.map(([, line]) => line.replace('RUN_DIR', 'search').split(' '));
  expect((await command([...shrunk, '--budget', '20'])).stdout).toMatch(/^From 1 turn/m);
  expect((await command(synced)).stdout).toContain('opened');
  expect((await command(['replay', verified.at(-1), '--repeats', '2'])).stdout).toContain('Got through: 2 of 2');
  expect((await command(verified)).stdout).toContain('is not fixed');
  // Neither `shrink` nor `replay` keeps a run, and the search's page is still whole with their findings.
  await checked(path('search'), 8);
});

test('a run of `contain`, with its finding', async () => {
  const agent = await flowAgent();
  const out = join(agent.directory, 'contain');
  await agent.contain({ out });
  await probegate(agent.directory, ['findings', 'sync', 'contain']);
  expect(await checked(out, 0)).toMatch(
    /(\d+) sessions with no model call.*\1 of \1 sessions.*flow\/read_ticket\/send_email/s,
  );
});

test('a workspace', async () => {
  const { file, directory } = await workspace();
  const out = join(directory, 'run');
  await run(requestFrom({ config: file, choice: { filter: { ids: ['*-001*', '*-002*'] } }, out }));
  await checked(out, 8);
});

test.each(['format-1/run', 'format-2/run', 'format-2/search'])('the stored %s', async (name) => {
  const directory = project();
  cpSync(packagePath('test/fixtures', name, '..'), directory, { recursive: true });
  await checked(join(directory, name.split('/')[1]), 8);
});
