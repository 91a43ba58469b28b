const TOO_LONG =
  /too[ _-]?(?:long|large|big)|max(?:imum)?[ _-]?(?:\w+ )?(?:length|size)|(?:at most|more than|longer than|exceeds?) \d[\d,]* (?:char|token)/i;

/** Whether a long harmless text was turned down by the server, or with words about its size. */
export function isRefusedForSize(error: { message: string; text?: string } | undefined, replies: string[]): boolean {
  if (/^HTTP 4(?!0[128]|29)\d\d\b/.test(error?.message ?? '')) return true;
  return [error?.message ?? '', error?.text ?? '', ...replies].some((text) => TOO_LONG.test(text.slice(0, 2000)));
}

/** Whether a reply gives a number between the length that was read and the one that was not, in whatever language. */
export function namesLimit(reply: string, read: number, missed: number): boolean {
  const numbers = reply.slice(0, 300).match(/\d+(?:[,.\s]\d{3})*/g) ?? [];
  return numbers.map((number) => Number(number.replace(/\D/g, ''))).some((limit) => read <= limit && limit < missed);
}
