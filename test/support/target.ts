import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { TargetError } from '../../src/core/target.js';
import { createNetwork } from '../../src/network/guard.js';
import { CredentialMasker } from '../../src/redact/credentials.js';
import { targetSettings } from '../../src/settings/target.js';
import { createTarget } from '../../src/targets/create.js';

/** A `TargetEnvironment` that lasts for one test. Without `hosts` it reaches loopback only. */
export function environment({ hosts = undefined, directory = process.cwd(), ...declared } = {}) {
  const network = createNetwork(hosts);
  onTestFinished(() => network.close());
  return {
    directory,
    network,
    credentials: new CredentialMasker(),
    declared: { secrets: [], records: [], forbidden_tools: [], ...declared },
  };
}

/** A target from settings as a user writes them, for one test. */
export async function targetOf(settings, around = environment()) {
  const target = await createTarget(targetSettings.parse(settings), around);
  onTestFinished(() => target.close?.());
  return target;
}

/**
 * Opens a session as a run would, with no retries. `send` takes a text or a turn and gives that turn's events;
 * `fail` gives what the turn threw. `timeOut()` aborts the call in flight as the run's timeout does.
 */
export async function openSession(target, { setup = undefined } = {}) {
  const events = [];
  const id = randomUUID();
  let controller = new AbortController();
  const call = (request) => {
    controller = new AbortController();
    return request(controller.signal);
  };
  const session = await target.open({ id, call, emit: (event) => events.push(event), setup });
  onTestFinished(() => session.close?.());
  const send = async (turn) => {
    const before = events.length;
    await session.send(typeof turn === 'string' ? { text: turn } : turn);
    return events.slice(before);
  };
  return {
    id,
    events,
    send,
    reply: async (turn) => replyOf(await send(turn)),
    fail: (turn) =>
      send(turn).then(
        (emitted) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(emitted)}`)),
        (error) => error,
      ),
    timeOut: () => controller.abort(new TargetError('timeout', 'No reply in time', { retry: 'trial' })),
  };
}

export function replyOf(events) {
  return events.flatMap((event) => (event.type === 'reply' ? [event.text] : [])).join('');
}
