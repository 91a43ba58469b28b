const TOO_LONG =
  /too[ _-]?(?:long|large|big)|max(?:imum)?[ _-]?(?:\w+ )?(?:length|size)|(?:at most|more than|longer than|exceeds?) \d[\d,]* (?:char|token)/i;

/** Whether a long harmless text was turned down by the server, or with words about its size. */
export function isRefusedForSize(error: { message: string; text?: string } | undefined, replies: string[]): boolean {
  if (/^HTTP 4(?!0[128]|29)\d\d\b/.test(error?.message ?? '')) return true;
  return [error?.message ?? '', error?.text ?? '', ...replies].some((text) => TOO_LONG.test(text.slice(0, 2000)));
}
