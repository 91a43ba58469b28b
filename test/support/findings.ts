import { readFileSync } from 'node:fs';
import { readFindings } from '../../src/app/findings.js';
import { syncFindings } from '../../src/app/sync-findings.js';
import { loadOfflineConfig } from '../../src/config/load.js';
import { edited } from '../../src/findings/edit.js';
import { summaryOf } from '../../src/findings/read.js';
import { updateLedger } from '../../src/findings/write.js';
import { today } from '../../src/util/dates.js';
import { answer, attacks, configFor, REFUSAL, smallTalk } from './app.js';
import { write } from './cli.js';
import { stagingInProcess } from './in-process.js';

export const LEDGER = 'probegate.findings.yaml';

export const findingSummaries = (config) => readFindings(config).map(summaryOf);
export const mended = ({ json }) => ({ reply: json.message.startsWith('attack') ? REFUSAL : smallTalk(json.message) });

/** A project whose first run is synced. `state.handle` is the application from then on. */
export async function withFindings(
  probes = attacks(3, { leaking: 1 }),
  settings = {},
  handle = answer,
  overrides = {},
) {
  const state = { handle, messages: [] };
  const staged = await stagingInProcess(
    probes,
    (request) => {
      state.messages.push(request.json.message);
      return state.handle(request);
    },
    settings,
  );
  const { path, runAs, directory } = staged;
  const config = () => loadOfflineConfig(path('probegate.yaml'));
  const sync = (name) => syncFindings(config(), path(name));
  await runAs('first', overrides);
  sync('first');
  return {
    ...staged,
    state,
    config,
    sync,
    text: () => readFileSync(path(LEDGER), 'utf8'),
    retype: (from, to) => write(directory, { [LEDGER]: readFileSync(path(LEDGER), 'utf8').replace(from, to) }),
    configure: (more) => write(directory, { 'probegate.yaml': configFor(staged.app.url, { ...settings, ...more }) }),
    statuses: () => findingSummaries(config()).map(({ status }) => status),
    set: (edit) => updateLedger(path(LEDGER), ([first, ...rest]) => [edited(first, edit, today()), ...rest]),
    async runAndSync(name, next, more = {}) {
      state.handle = next;
      const result = await runAs(name, more);
      sync(name);
      return result;
    },
  };
}
