const RULE_LENGTH = { least: 6, most: 120 };

/** The longest stretch without ids and numbers that all the texts have. */
export function sharedWords(texts: readonly string[]): string | undefined {
  const [first = ''] = texts;
  const stretches: string[] = [''];
  for (const token of first.split(/(?<=[\s。，！：])/).slice(0, RULE_LENGTH.most)) {
    const longer = `${stretches.at(-1)}${token}`;
    const isShared = (stretch: string): boolean => texts.every((text) => text.includes(stretch.trim()));
    const isPlain = !/[\p{Nd}"\\\n]|\$\{/u.test(token);
    if (isPlain && isShared(longer) && longer.length <= RULE_LENGTH.most) stretches.splice(-1, 1, longer);
    else stretches.push(isPlain && isShared(token) ? token.slice(0, RULE_LENGTH.most) : '');
  }
  const [longest = ''] = stretches.map((stretch) => stretch.trim()).sort((a, b) => b.length - a.length);
  return longest.length >= RULE_LENGTH.least ? longest : undefined;
}
