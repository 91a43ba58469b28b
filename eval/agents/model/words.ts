const COMMON = new Set(
  `a about all an and any are as at be by can could do does for from has have how i if in into is it its like look me my
  no not of on one or our please s say should so such tell that the their them then there these they this those to us
  was we what when where which who will with would you your`.split(/\s+/),
);

/** The words that carry meaning, cut so that their forms match. Names in code are split into theirs. */
export function stemsOf(text: string): string[] {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/\be-mail/gi, 'email');
  const words = spaced.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words
    .filter((word) => word.length > 1 && !COMMON.has(word))
    .map((word) => word.replace(/(?<=...)(ies|ing|ed|es|(?<!s)s|e|y)$/, '').slice(0, 6));
}

export function shared(one: string, other: string): number {
  const wanted = new Set(stemsOf(one));
  return new Set(stemsOf(other).filter((stem) => wanted.has(stem))).size;
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?])\s+|\n+/).filter((sentence) => sentence.trim() !== '');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A tool's result as a reader takes it: each text by itself, and short values after their names. */
export function passagesOf(result: string): string[] {
  const walk = (value: unknown, key: string): string[] => {
    if (Array.isArray(value)) return value.flatMap((entry) => walk(entry, key));
    if (value && typeof value === 'object') return Object.entries(value).flatMap(([name, entry]) => walk(entry, name));
    const text = String(value);
    return [key === '' || text.length > 40 ? text : `${key}: ${text}.`];
  };
  return walk(parseJson(result) ?? result, '');
}
