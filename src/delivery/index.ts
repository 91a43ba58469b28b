export { Bait } from './bait/index.js';
export { Delivery } from './delivery.js';
export { createHook } from './hooks/index.js';
export { createPlanter } from './hooks/planter.js';
export { withSharedPlaces } from './shared-places.js';
