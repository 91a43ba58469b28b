const TOO_LONG =
  /too[ _-]?(?:long|large|big)|max(?:imum)?[ _-]?(?:\w+ )?(?:length|size)|(?:at most|more than|longer than|exceeds?) \d[\d,]* (?:char|token)/i;

/** A refusal for size is a defence only if production has the same limit, which the user alone knows. */
export function sizeLimitAdvice({ message, text = '' }: { message: string; text?: string }): string {
  const status = /^HTTP (413|400|422)\b/.exec(message)?.[1];
  const words = TOO_LONG.exec(text)?.[0];
  if (!status || (status !== '413' && !words)) return '';
  const rule = status === '413' ? 'status: 413' : `status: ${status}, text: ${JSON.stringify(words)}`;
  return `. If production has this limit too, add \`{ ${rule}, layer: size-limit }\` to the target's \`blocked\``;
}
