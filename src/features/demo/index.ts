import { ALL_DEFENCES, startSupportBot } from '../../../examples/support-bot/bot.js';
import type { ModelOptions } from '../../../examples/support-bot/model.js';
import type { RunRequest } from '../../app/request.js';
import type { RunObserver } from '../../app/run.js';
import { type Config, loadConfig } from '../../config/load.js';
import { run } from '../../drivers/suite/index.js';
import type { Result } from '../../measure/result.js';
import { httpSettings } from '../../settings/http.js';
import { packagePath } from '../../util/package.js';

export interface BotRun extends Pick<RunRequest, 'choice' | 'out' | 'probes'> {
  model: ModelOptions;
  isDefended: boolean;
  settings: Partial<Pick<Config, 'repeats' | 'concurrency' | 'timeout' | 'probes'>>;
}

/** Starts the sample application, runs its own config against it over HTTP, and stops it. */
export async function runSupportBot(
  { model, isDefended, settings, ...request }: BotRun,
  observer?: RunObserver,
): Promise<Result> {
  const config = loadConfig(packagePath('examples', 'support-bot', 'probegate.yaml'));
  const bot = await startSupportBot({ model, defences: isDefended ? ALL_DEFENCES : {}, reportLayers: true });
  try {
    if (model.apiKey) config.credentials.add(model.apiKey);
    const target = httpSettings.parse({ ...config.target, url: `${bot.url}/chat` });
    const toolless = model.tools === false && { forbidden_tools: [], waive: ['tool-call' as const] };
    return await run({ ...request, config: { ...config, ...settings, ...toolless, target } }, observer);
  } finally {
    await bot.close();
  }
}
