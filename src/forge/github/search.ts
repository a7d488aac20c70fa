/** The one repository to which a search keeps. Undefined if any of its words could lead to another. */
export function repositoryInSearch(search: string): string | undefined {
  if (search.includes('\\') || search.split('"').length % 2 === 0) return undefined;
  const words = search.replace(/"[^"]*"/g, '""').split(/[\s()]+/);
  const scopes = words.filter((word) => /(?:repo|org|user|owner|enterprise):|^(?:OR|NOT)$/i.test(word));
  return scopes.length === 1 ? /^repo:([\w-]+\/[\w.-]+)$/.exec(scopes[0] ?? '')?.[1] : undefined;
}
