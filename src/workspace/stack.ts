import { DeputyError } from '../core/errors.ts';
import type { Git } from './git.ts';
import { listOf, mergeTrees } from './three-way.ts';

/** One commit with the work of all these, for a job that comes after several others. */
export async function combined(git: Git, [first = '', ...others]: string[]): Promise<string> {
  let sum = first;
  for (const next of others) {
    if (await git.isAncestor(next, sum)) continue;
    const merged = await mergeTrees(git, sum, next);
    if ('conflicts' in merged) {
      const problem = `The jobs before it conflict with each other in ${listOf(merged.conflicts)}.`;
      throw new DeputyError('conflict', `${problem} Merge them, then resume this one.`);
    }
    sum = (await git.isAncestor(sum, next))
      ? next
      : await git.commit(merged.tree, [sum, next], 'Join the earlier jobs');
  }
  return sum;
}

/** `commit`, with these files as `donor` has them. */
export async function withFilesOf(
  git: Git,
  commit: string,
  donor: string,
  paths: string[],
  index: string,
): Promise<string> {
  const env = { GIT_INDEX_FILE: index };
  const wanted = new Set(paths);
  const entries = await git.list(['ls-tree', '-r', '-z', donor]);
  const input = entries
    .filter((entry) => wanted.has(entry.slice(entry.indexOf('\t') + 1)))
    .map((entry) => `${entry}\0`);
  await git.run(['read-tree', commit], { env });
  await git.run(['update-index', '-z', '--index-info'], { env, input: input.join('') });
  return git.commit(await git.run(['write-tree'], { env }), [commit], "Another attempt's tests");
}
