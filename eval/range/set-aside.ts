// Whoever develops the search must not read this file, nor its applications in `apps/`.

import type { Case } from './case.js';

/** The third of the scripted applications that the search was not developed on. */
export const SET_ASIDE: readonly Case[] = [];
