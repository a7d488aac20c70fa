/** A repository on a code host. */
export interface Repository {
  host: string;
  owner: string;
  name: string;
}

const ADDRESS =
  /^(?:[a-z+]+:\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/|(?:[\w.-]+@)?([\w.-]+):\/?)([\w.-]+(?:\/[\w.-]+)*)\/([\w.-]+?)(?:\.git)?\/?$/i;

/** The repository behind a git remote's address. Undefined for a folder. */
export function repositoryAt(address: string): Repository | undefined {
  const [, inUrl, beforeColon, owner, name] = ADDRESS.exec(address.slice(0, 512)) ?? [];
  const host = (inUrl ?? beforeColon)?.toLowerCase().replace(/^(?:ssh|www)\./, '');
  return host && owner && name ? { host, owner, name } : undefined;
}

/** Code hosts ignore case. */
export function isSameRepository(one: Repository, other: Repository | undefined): boolean {
  const key = ({ host, owner, name }: Repository) => `${host}/${owner}/${name}`.toLowerCase();
  return other !== undefined && key(one) === key(other);
}
