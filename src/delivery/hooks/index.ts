import { resolve } from 'node:path';
import { TargetError } from '../../core/target.js';
import type { HookSettings } from '../../settings/delivery.js';
import { UsageError } from '../../util/errors.js';
import { loadUserFunction } from '../../util/user-module.js';
import type { DeliveryEnvironment } from '../environment.js';
import { commandHook } from './command.js';
import { type Hook, type HookInput, type Vocabulary, valuesOf } from './hook.js';
import { httpHook } from './http.js';

const HTTP_KEYS = ['method', 'headers', 'body', 'form', 'ref', 'ca_file'] as const;

/** A hook under its own timeout. Nothing else stops it: a plant that is cut off could land after its clean-up. */
export type TimedHook = (input: HookInput) => Promise<string>;

export async function createHook(
  settings: HookSettings,
  field: string,
  vocabulary: Vocabulary,
  environment: DeliveryEnvironment,
): Promise<TimedHook> {
  const hook = await hookOf(settings, field, vocabulary, environment);
  const { timeout } = environment;
  return (input) => {
    const controller = new AbortController();
    let timer: NodeJS.Timeout;
    return new Promise<string>((done, fail) => {
      timer = setTimeout(() => {
        const error = new TargetError('timeout', `no answer within ${timeout} s`);
        fail(error);
        controller.abort(error);
      }, timeout * 1000);
      hook(input, controller.signal).then(done, fail);
    }).finally(() => clearTimeout(timer));
  };
}

async function hookOf(
  settings: HookSettings,
  field: string,
  vocabulary: Vocabulary,
  environment: DeliveryEnvironment,
): Promise<Hook> {
  const { url, command, module = '' } = settings;
  if (url !== undefined) return httpHook({ ...settings, url }, field, vocabulary, environment);
  const stray = HTTP_KEYS.find((key) => settings[key] !== undefined);
  if (stray) throw new UsageError([{ field: `${field}.${stray}`, message: 'goes only with `url`' }]);
  if (command) return commandHook(command, field, vocabulary, environment);
  const [file = '', exported] = module.split('#');
  const call = await loadUserFunction(resolve(environment.directory, file), exported);
  return async (input, signal) => {
    const fetch = environment.network.fetch();
    const answer = await call({ ...valuesOf(input), bytes: input.file?.bytes, fetch, signal });
    return typeof answer === 'string' ? answer : (JSON.stringify(answer) ?? '');
  };
}
