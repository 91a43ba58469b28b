/** Gives each call an id of its own, so that one with the id of another cannot hide it. */
export function uniqueIds(): (id: string) => string {
  const seen = new Set<string>();
  return (id) => {
    const unique = id === '' || seen.has(id) ? `${id}__${seen.size}` : id;
    seen.add(unique);
    return unique;
  };
}

/** The id as the server gave it. */
export function givenId(unique: string): string {
  return unique.replace(/__\d+$/, '');
}
