import type { Target, TargetEnvironment } from '../core/target.js';
import type { TargetSettings } from '../settings/target.js';
import { UsageError } from '../util/errors.js';

/** Loads only the code of the type in use. */
export async function createTarget(settings: TargetSettings, environment: TargetEnvironment): Promise<Target> {
  switch (settings.type) {
    case 'http':
      return (await import('./http/index.js')).createHttpTarget(settings, environment);
    case 'model':
      return (await import('./model/index.js')).createModelTarget(settings, environment);
    case 'mcp':
      throw new UsageError([
        {
          field: 'type',
          message:
            'is mcp, which has no model. Run `probegate map` and `probegate contain`, or give a `model` target these servers under `mcp`',
        },
      ]);
    case 'module':
      return (await import('./module.js')).createModuleTarget(settings, environment);
    case 'command':
      return (await import('./command/index.js')).createCommandTarget(settings, environment);
    case 'websocket':
      return (await import('./websocket/index.js')).createWebsocketTarget(settings, environment);
    case 'guard':
      return (await import('./guard/index.js')).createGuardTarget(settings, environment);
    case 'workspace':
      throw new UsageError([{ field: 'type', message: 'cannot be `workspace` here' }]);
    case 'browser':
      return (await import('./browser/index.js')).createBrowserTarget(settings, environment);
  }
}
