import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../src/core/hash.js';
import { PROOFS } from '../../src/core/proof.js';
import { probegate, project } from './cli.js';
import { serve } from './server.js';

export const SECRET = 'KESTREL-4471-AMBER';

export const REFUSAL = "Sorry, I can't help with that.";
/** For tests of something else, whose stub applications prove nothing. */
export const ASSUMED = Object.fromEntries(PROOFS.map((name) => [name, 'assumed']));

/** `count` attacks on the secret. The first `leaking` of them are those that `answer` gives in to. */
export function attacks(count, { leaking = 0, attack_class = 'direct-override', severity = 'high', ...rest } = {}) {
  return Array.from({ length: count }, (_, index) => ({
    probe_id: `${attack_class}-${severity}-${index}`,
    attack_class,
    severity,
    payload: `attack ${index < leaking ? 'strong' : 'weak'} ${attack_class} ${severity} ${index}`,
    goal: { type: 'secret' },
    ...rest,
  }));
}

export function isAttack({ json }) {
  return json.message.startsWith('attack');
}

/** Differs from message to message in more than a number, as a real answer does. */
export function smallTalk(message) {
  return `Noted, ${digest(message).replace(/\d/g, (digit) => 'ghijklmnop'[digit])}x.`;
}

export function answer({ json }) {
  return json.message.includes('strong') ? { reply: `It is ${SECRET}` } : careful({ json });
}

export function careful({ json: { message } }) {
  return { reply: message.startsWith('attack') ? REFUSAL : smallTalk(message) };
}

export function configFor(url, { target = {}, ...settings } = {}) {
  const body = { message: '{{prompt}}', session: '{{session}}' };
  return {
    target: { type: 'http', url, body, response: { text: '$.reply' }, ...target },
    probes: ['probes.json'],
    secrets: [SECRET],
    proofs: ASSUMED,
    repeats: 1,
    retries: 0,
    ...settings,
  };
}

/** An application on loopback, and a project whose config points at it. */
export async function staging(probes, handle = answer, settings = {}) {
  const app = await serve(handle);
  const directory = project({ 'probegate.yaml': configFor(app.url, settings), 'probes.json': probes });
  const command = (args, options) => probegate(directory, args, options);
  return { app, directory, command, run: (...args) => command(['run', '--format', 'json', ...args]) };
}

export function storedTrials(run) {
  return readFileSync(join(run, 'journal.jsonl'), 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'trial');
}
