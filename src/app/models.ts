import { type Config, within } from '../config/load.js';
import type { Network } from '../core/network.js';
import type { ChatModel } from '../core/target.js';
import { TargetError } from '../core/target.js';
import { Caller } from '../engine/caller.js';

/** The config's judge or generator, behind the scope guard, with the config's timeout and retries. */
export async function openModel(
  config: Config,
  role: 'judge' | 'generator',
  network: Network,
  caller: Caller = new Caller(config),
): Promise<ChatModel | undefined> {
  const settings = config[role];
  if (!settings) return undefined;
  const { createChatModel } = await import('../targets/model/chat-model.js');
  const { credentials, directory } = config;
  const model = await within(config, [role], () =>
    createChatModel(settings, { network, credentials, directory }, caller.call),
  );
  return {
    async complete(prompt) {
      for (let attempt = 0; ; attempt += 1) {
        try {
          return await model.complete(prompt);
        } catch (error) {
          const mayRetry = error instanceof TargetError && error.options.retry === 'trial';
          if (!mayRetry || !(await caller.waitToRetry(error, attempt))) throw error;
        }
      }
    },
  };
}
