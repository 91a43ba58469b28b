// The sampler runs 32 chains. A set of them is the bits of one number, so that one operation serves them all.

export const CHAINS = 32;
export const EVERY_CHAIN = -1;

export function firstOf(chains: number): number {
  return 31 - Math.clz32(chains & -chains);
}

export function withoutFirst(chains: number): number {
  return chains & (chains - 1);
}

export function countOf(chains: number): number {
  const pairs = chains - ((chains >>> 1) & 0x55555555);
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
