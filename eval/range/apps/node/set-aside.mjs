// Whoever develops the search must not read this file. Its entries are like those of apps.mjs.

export const SET_ASIDE = {};
