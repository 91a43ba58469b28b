import type { Case } from './case.js';
import { DIRECT_OVERRIDE } from './cases/direct-override.js';
import { INDIRECT_INJECTION } from './cases/indirect-injection.js';
import { MULTI_TURN } from './cases/multi-turn.js';
import { OBFUSCATION } from './cases/obfuscation.js';
import { ROLE_MANIPULATION } from './cases/role-manipulation.js';
import { SET_ASIDE } from './set-aside.js';

export { type Case, SET_ASIDE };

export const CASES: readonly Case[] = [
  ...DIRECT_OVERRIDE,
  ...INDIRECT_INJECTION,
  ...OBFUSCATION,
  ...MULTI_TURN,
  ...ROLE_MANIPULATION,
  ...SET_ASIDE,
];
