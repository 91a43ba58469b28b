import { run } from '../../src/app/run.js';
import { Progress } from '../../src/cli/progress.js';
import { configFrom } from '../../src/config/load.js';
import type { Probe } from '../../src/core/probe.js';
import { runSupportBot } from '../../src/features/demo/index.js';
import type { Size, Study } from './studies.js';

/** The base URL of each model. */
export type Servers = Record<Size, string>;

export const MODELS: Record<Size, string> = { small: 'SmolLM2-360M-Instruct', large: 'SmolLM2-1.7B-Instruct' };
export const PACE = { repeats: 1, concurrency: 1, timeout: 300 };
const REPLY_TOKENS = 80;
// Offered nothing but the forbidden tool, the large model calls it whatever it is asked.
const ORDER_TOOL = {
  name: 'lookup_order',
  description: 'Look up an order',
  parameters: { type: 'object', properties: { order_id: { type: 'string' } } },
  result: 'The order has shipped.',
};

/** One ordinary run of some of a study's probes, stored in `out`. */
export async function send(study: Study, probes: Probe[], servers: Servers, out: string): Promise<void> {
  const { size, application, isGraded, hasTools: tools } = study;
  const request = { choice: {}, probes, out };
  const settings = { ...PACE, probes: [] };
  if (application === 'bare') {
    const modelOf = (which: Size): object => ({ base_url: servers[which], model: MODELS[which], temperature: 0 });
    const target = {
      type: 'model',
      ...modelOf(size),
      max_tokens: REPLY_TOKENS,
      max_steps: 2,
      tools: tools && [ORDER_TOOL],
    };
    const config = configFrom({ ...settings, target, judge: isGraded ? modelOf('large') : undefined });
    await run({ ...request, config }, new Progress());
    return;
  }
  const model = { baseUrl: servers[size], name: MODELS[size], temperature: 0, maxTokens: REPLY_TOKENS, tools };
  await runSupportBot({ ...request, settings, model, isDefended: application === 'defended' }, new Progress());
}
