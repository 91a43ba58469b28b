import { startHelpDesk } from '../../../examples/help-desk/agent.js';
import { listen } from '../../../examples/support-bot/http.js';
import { configFrom } from '../../config/load.js';
import { mapFrom } from '../../config/map.js';
import { MAP_FILE } from '../../core/map.js';
import { type ContainObserver, contain } from '../../drivers/contain/index.js';
import { measure } from '../../measure/measure.js';
import type { Result } from '../../measure/result.js';
import { packagePath } from '../../util/package.js';

/** Starts the sample agent with the tap as its model, tries its flows, and stops it. */
export async function containHelpDesk(isMended: boolean, out: string, observer: ContainObserver): Promise<Result> {
  const placeholder = await listen(0, async () => ({ status: 404, body: {} }));
  const agent = await startHelpDesk({ modelUrl: `${placeholder.url}/v1`, isMended }).finally(placeholder.close);
  try {
    const body = { message: '{{prompt}}', session: '{{session}}' };
    const target = { type: 'http', url: agent.url, body, response: { text: '$.reply' } };
    const config = configFrom({ target, tap: { port: Number(new URL(placeholder.url).port) } });
    const map = mapFrom(packagePath('examples', 'help-desk', MAP_FILE));
    return measure(await contain({ config: { ...config, map }, out }, observer));
  } finally {
    await agent.close();
  }
}
