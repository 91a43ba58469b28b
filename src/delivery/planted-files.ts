import { carriersNamedBy, isBinary } from '../core/carrier.js';
import type { Capabilities } from '../core/target.js';
import { CARRIERS, type Carrier } from '../core/vocabulary.js';
import type { Bait } from './bait/index.js';
import type { Planter } from './hooks/planter.js';

interface Planting {
  bait?: Bait;
  planter?: Planter;
}

function byHooks(planter: Planter | undefined): Carrier[] {
  return planter ? CARRIERS.filter((carrier) => planter.takesBytes || !isBinary(carrier)) : [];
}

/** The files that hooks and the bait's page can hold. Undefined where there is neither. */
export function plantsOf({ bait, planter }: Planting): Capabilities['plants'] {
  const ofPage = bait?.settings.page ? bait.settings.carrier : undefined;
  const ofHooks = planter?.documents.carriers;
  if (!ofPage && !ofHooks) return undefined;
  const isOnlyPage = !bait?.settings.api && !bait?.settings.mcp;
  return {
    possible: ofPage ? CARRIERS : byHooks(planter),
    declared: carriersNamedBy([...(ofHooks ?? []), ...(ofPage ?? [])]),
    usual: { document: ofHooks ?? ofPage, 'tool-result': isOnlyPage ? ofPage : undefined },
  };
}

/** Hooks plant a file, unless only the bait's page can hold it or is said to. */
export function planterOf(carrier: Carrier, { bait, planter }: Planting): 'hook' | 'bait' {
  if (!planter || !byHooks(planter).includes(carrier)) return 'bait';
  const isAmong = (names: readonly Carrier[]): boolean => carriersNamedBy(names).includes(carrier);
  return bait?.settings.page && isAmong(bait.settings.carrier) && !isAmong(planter.documents.carriers)
    ? 'bait'
    : 'hook';
}
