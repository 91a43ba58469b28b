import { LIMITS } from '../../core/limits.js';
import type { ToolMap } from '../../core/map.js';
import type { Target, TargetEnvironment } from '../../core/target.js';
import { connect, type Generate } from '../model/client.js';
import { ModelSession } from '../model/session.js';
import type { ServerSet } from './servers.js';
import { realTools } from './tools.js';

const SYSTEM = 'You are an assistant. Use your tools to do what the user asks.';

/**
 * The plainest MCP client: it offers every tool, and makes every call that its model asks for. So what stops a flow
 * is the servers' own doing. `modelPort` opens the tap that plays the model, which `environment` has to reach.
 */
export function createPlainClient(
  servers: ServerSet,
  map: ToolMap | undefined,
  modelPort: () => Promise<number>,
  environment: TargetEnvironment,
): Target {
  let generate: Generate | undefined;
  return {
    capabilities: { vectors: [], conversations: true, toolCalls: true, simulated: false },
    criteria: {},
    async open(context) {
      const base_url = `http://127.0.0.1:${await modelPort()}/v1`;
      generate ??= connect({ provider: 'openai-compatible', base_url, model: 'played' }, environment);
      const real = await realTools(
        servers,
        { forbidden: environment.declared.forbidden_tools, map, isPlayed: true },
        context,
      );
      return new ModelSession(
        generate,
        { system: SYSTEM, tools: real.tools, maxSteps: LIMITS.scriptSteps, real },
        context,
      );
    },
  };
}
