import type { StartingPoint } from '../core/work.ts';
import type { Git } from './git.ts';

/** The remote whose branch of the same name a local one follows, or would if it were there. */
export async function remoteFollowedBy(git: Git, branch: string): Promise<string | undefined> {
  const setting = (key: string) => git.find(['config', `branch.${branch}.${key}`]);
  const remote = await setting('remote');
  if (remote && (await setting('merge')) === `refs/heads/${branch}`) return remote;
  const mayBeThere =
    (await git.resolve(`refs/remotes/origin/${branch}`)) || !(await git.resolve(`refs/heads/${branch}`));
  return mayBeThere ? 'origin' : undefined;
}

/** Notes where a remote's branch is, as `git fetch` would. */
export async function track(git: Git, remote: string, branch: string, commit: string): Promise<void> {
  await git.run(['update-ref', '-m', 'deputy: fetch', `refs/remotes/${remote}/${branch}`, commit]);
}

/** The target as its remote had it last, for a job that has commits from there. */
export async function fetchedTarget(git: Git, { fetchedFrom, target }: StartingPoint): Promise<string | undefined> {
  return fetchedFrom && git.resolve(`refs/remotes/${fetchedFrom}/${target}`);
}
