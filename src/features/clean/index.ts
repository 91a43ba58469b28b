import { createDelivery } from '../../app/delivery.js';
import type { Config } from '../../config/load.js';
import { createNetwork } from '../../network/guard.js';
import { lock } from '../../store/lock.js';
import { readManifest } from '../../store/reader.js';

/** Removes what a run that has ended left in the application. `left` has a sentence for each that is still there. */
export async function cleanUpAfter(directory: string, config: Config): Promise<{ found: number; left: string[] }> {
  readManifest(directory);
  const network = createNetwork(config.scope?.hosts);
  const delivery = await createDelivery(config, network);
  const unlock = lock(directory);
  try {
    return await delivery.cleanUp(directory);
  } finally {
    unlock();
    await network.close();
  }
}
