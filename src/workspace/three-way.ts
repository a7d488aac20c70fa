import { type Git, outputOf } from './git.ts';

const LISTED_PATHS = 8;

export type Merged = { tree: string } | { conflicts: string[] };

/** Merges in git's object store alone, with the owner's merge drivers. With `base`, the commits' history is ignored. */
export async function mergeTrees(git: Git, ours: string, theirs: string, base?: string): Promise<Merged> {
  const onBase = (commit: string) => (base ? git.commit(`${commit}^{tree}`, [base], 'Side') : commit);
  const sides = await Promise.all([ours, theirs].map(onBase));
  const result = await git.attempt(['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides]);
  const [tree = '', ...conflicts] = (result.exitCode === 1 ? result.stdout : outputOf(result))
    .split('\0')
    .filter(Boolean);
  return result.exitCode === 0 ? { tree } : { conflicts };
}

export function listOf(paths: string[]): string {
  const more = paths.length - LISTED_PATHS;
  return paths.slice(0, LISTED_PATHS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
