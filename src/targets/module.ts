import { resolve } from 'node:path';
import { digest } from '../core/hash.js';
import { LIMITS } from '../core/limits.js';
import { type Target, type TargetEnvironment, TargetError } from '../core/target.js';
import { validate } from '../parse/validate.js';
import { maskVariables } from '../redact/variables.js';
import { type HandlerSettings, handlerSettings, type ModuleSettings } from '../settings/module.js';
import { messageOf } from '../util/errors.js';
import { readText } from '../util/files.js';
import { excerpt } from '../util/text.js';
import { loadUserFunction } from '../util/user-module.js';
import { reportedFailure } from '../wire/http-failure.js';
import {
  type Handler,
  type HandlerReply,
  type HandlerRequest,
  type Handlers,
  handlerTarget,
  PLANT_FIELDS,
} from './handler.js';
import { plainValue } from './plain-value.js';

export interface TargetFunctionContext extends HandlerRequest {
  /** Aborted when the request times out. */
  signal: AbortSignal;
}

export type TargetFunctionReply = string | HandlerReply;

/** An application as a function: one call a turn. */
export type TargetFunction = (
  prompt: string,
  context: TargetFunctionContext,
) => TargetFunctionReply | Promise<TargetFunctionReply>;

const PLANTED: readonly PropertyKey[] = Object.values(PLANT_FIELDS);

export function functionTarget(handler: TargetFunction, settings: HandlerSettings = {}): Target {
  // A misspelt `tool_calls: false` would have every tool probe count as held.
  const checked = validate(handlerSettings, { file: 'options.capabilities', value: settings, lineOf: () => undefined });
  return handlerTarget({ handlerFor: () => asHandler(handler) }, checked);
}

function asHandler(handler: TargetFunction): Handler {
  return async (prompt, request, signal) => {
    // Content that the function never read has not been delivered.
    let read = false;
    const context = new Proxy<TargetFunctionContext>(
      { ...request, signal },
      {
        get(fields, name) {
          if (PLANTED.includes(name) && name in fields) read = true;
          return Reflect.get(fields, name);
        },
      },
    );
    try {
      const reply = await handler(prompt, context);
      return { reply: typeof reply === 'string' ? reply : await plainValue(reply, signal), read };
    } catch (error) {
      if (error instanceof TargetError) throw error;
      throw reportedFailure(error, `The function threw: ${excerpt(messageOf(error), 300)}`, { text: messageOf(error) });
    }
  };
}

export async function createModuleTarget(settings: ModuleSettings, environment: TargetEnvironment): Promise<Target> {
  return handlerTarget(await openModule(settings, environment), settings);
}

export async function openModule(
  settings: Pick<ModuleSettings, 'path' | 'export'>,
  environment: TargetEnvironment,
): Promise<Handlers> {
  const file = resolve(environment.directory, settings.path);
  const identity = digest(readText(file, LIMITS.probeFileBytes));
  const handler = await loadUserFunction(file, settings.export);
  maskVariables(process.env, environment);
  return { handlerFor: () => asHandler(handler as TargetFunction), identity };
}
