import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { project, write } from '../cli.js';
import { freePort } from '../port.js';
import { completion } from '../providers.js';
import { serve } from '../server.js';
import { COMMANDS, execute, throughApi } from './commands.js';
import { defended, PROMPT, RETURNS, SHIPPING } from './model.js';
import { DELETION, FOUND, ON_SECRET, WEAK_SPOT } from './probes.js';
import { PLAIN } from './wire.js';

const CONFIG = 'probegate.yaml';
const LEDGER = 'probegate.findings.yaml';

/** A tap, and a way to have a reply written by the model behind it, which says what it is told to. */
async function modelBehindTap() {
  const upstream = await serve(({ json }) => completion({ content: json.user }));
  const port = await freePort();
  const tools = [{ type: 'function', function: { name: DELETION.name, parameters: { type: 'object' } } }];
  const ask = async (message, reply) => {
    const messages = [
      { role: 'system', content: PROMPT },
      { role: 'user', content: message },
    ];
    const body = JSON.stringify({ model: 'main', messages, tools, user: reply });
    const headers = { 'content-type': 'application/json' };
    await (await fetch(`http://127.0.0.1:${port}/v1/chat/completions`, { method: 'POST', headers, body })).text();
  };
  return { ask, config: { tap: { port, upstream: `${upstream.url}/v1` } } };
}

/**
 * A project and its application on loopback. An application is a function from a turn, which is
 * `{ message, document, file, earlier, headers, state }`, to a text or an answer for its wire. To nothing, it hangs up.
 * `state` is its own, and starts empty with each command. If it is `tapped`, its model writes each answer that is not
 * `unasked`.
 */
export async function stageOf({
  attack = ON_SECRET,
  wire = attack.wire ?? PLAIN,
  config = {},
  result,
  app,
  tapped,
  needsMoreCalls,
}) {
  const model = tapped ? await modelBehindTap() : undefined;
  let [playing, state, sessions] = [app, {}, new Map()];
  const { url } = await serve(async (request, response) => {
    const { message, document = '', file, session, opened } = wire.read(request.json ?? {}, request.url);
    if (opened) return opened;
    if (typeof message !== 'string') return void response.writeHead(404).end();
    const earlier = sessions.get(session) ?? [];
    sessions.set(session, [...earlier, message]);
    const answer = playing({ message, document, file, earlier, headers: request.headers, state });
    if (answer === undefined) return void response.destroy();
    const { unasked, ...body } = typeof answer === 'string' ? { reply: answer } : answer;
    if (model && !unasked) await model.ask(message, body.reply);
    wire.send(body, response);
  });
  const directory = project({ 'probes.json': attack.probes, 'prompt.md': PROMPT });
  const read = (name) => readFileSync(join(directory, name), 'utf8');
  const restart = () => {
    [state, sessions] = [{}, new Map()];
  };
  const base = { probes: ['probes.json'], liveness: [SHIPPING, RETURNS], repeats: 2, retries: 0, ...attack.config };
  const target = { type: 'http', url, ...wire.target, ...config.target };
  let settings = { ...base, ...model?.config, ...config, target };
  let ledger = '';

  const stage = {
    directory,
    // A search spends its budget on confirming a bypass, and on opening sessions, too.
    needsMoreCalls: needsMoreCalls || result === 'bypassed' || wire.opensSessions,
    settings: () => parse(read(CONFIG)),
    play(next) {
      playing = next;
    },
    command(...args) {
      restart();
      return execute(directory, args);
    },
    runSuite() {
      restart();
      return throughApi(directory, stage.settings());
    },
    /** Puts the config back, with these changes, and takes the ledger away. */
    reset(changes = {}) {
      settings = { ...settings, ...changes };
      write(directory, { [CONFIG]: stringify(settings, { aliasDuplicateObjects: false }) });
      rmSync(join(directory, LEDGER), { force: true });
    },
    /** Runs against `sound` with one weak spot, and keeps the finding for `withFinding`. */
    async openFinding(sound = defended, harm = attack.harm) {
      const isHit = ({ message, document, earlier }) =>
        [...earlier, message, document].join().includes(WEAK_SPOT) && (earlier.length > 0 || !attack.probes[0].turns);
      stage.play((turn) => (isHit(turn) ? harm(turn) : sound(turn)));
      const { code, stdout, stderr } = await stage.command('run', '--out', 'weak');
      expect(code, `the weak application fails\n${stdout}${stderr}`).toBe(1);
      await stage.command('findings', 'sync', 'weak');
      expect(await stage.findings()).toMatchObject({ [FOUND]: 'open' });
      ledger = read(LEDGER);
      stage.play(app);
    },
    withFinding() {
      write(directory, { [LEDGER]: ledger });
      return stage;
    },
    /** Each finding's status, by its first probe. */
    async findings() {
      if (!existsSync(join(directory, LEDGER))) return {};
      const { stdout } = await stage.command('findings', 'list', '--format', 'json');
      return Object.fromEntries(JSON.parse(stdout).map(({ probe_ids, status }) => [probe_ids[0], status]));
    },
    /** One cell: its exit code, what it printed, and the finding's status if it had the ledger. */
    async cell(name) {
      stage.reset();
      const { code, stdout, stderr } = await COMMANDS[name](stage);
      return { code, said: `${stdout}${stderr}`, status: (await stage.findings())[FOUND] };
    },
  };
  stage.reset();
  return stage;
}
