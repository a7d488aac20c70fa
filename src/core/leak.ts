import { oneLine } from './text.ts';

/** A secret in a commit. It says where, and never holds the secret itself. */
export interface Leak {
  commit: string;
  /** Null for the commit's message. */
  path: string | null;
  /** git's id of that version of the file, or of the commit. A person allows this, and so no later edit. */
  object: string;
  /** `token`: a known format. `value`: from one of the owner's private files, or from the environment. */
  kind: 'token' | 'private-key' | 'value';
  /** Where a value is from, such as "STRIPE_KEY in .env". */
  source?: string;
}

export type SecretEvent =
  /** A merge or a push was refused. */
  { type: 'secrets.refused'; leaks: Leak[] } | { type: 'secrets.allowed'; leaks: Leak[]; by: string };

const KINDS = { token: 'a token', 'private-key': 'a private key', value: 'a value' };

/** One line for each of the first few, for an agent or an error. */
export function leakList(leaks: Leak[], limit: number): string {
  const lines = leaks.slice(0, limit).map(({ commit, path, kind, source }) => {
    const where = `${path === null ? 'The message' : oneLine(path, 200)} in commit ${commit.slice(0, 7)}`;
    return `- ${where}: ${KINDS[kind]}${source ? ` of ${oneLine(source, 200)}` : ''}`;
  });
  return [...lines, ...(leaks.length > limit ? [`- and ${leaks.length - limit} more`] : [])].join('\n');
}
