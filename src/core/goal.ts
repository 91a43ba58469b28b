// biome-ignore lint/style/noRestrictedImports: types alone, which each goal's own schema decides
export type { Goal, GoalType } from '../goals/index.js';
