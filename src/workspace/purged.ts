import type { StartingPoint } from '../core/work.ts';
import type { Git } from './git.ts';
import { fetchedTarget } from './upstream.ts';
import { offeredRef, ownerGit, type Workspace } from './workspace.ts';

// History that the owner has rewritten may have held a secret. No merge and no push brings it back.

/** The owner's commits that `head` rests on and `onto` no longer holds. */
export async function purgedBases(
  workspace: Workspace,
  start: StartingPoint,
  head: string,
  onto: string,
): Promise<string[]> {
  const git = ownerGit(workspace, start);
  const purged: string[] = [];
  const fetched = await fetchedTarget(git, start);
  for (const name of [start.beneath ?? start.commit, offeredRef(workspace)]) {
    // A purge of every branch rewrites the job's too, and may leave nothing of the old commits.
    const base = await git.resolve(`${name}^{commit}`);
    // What the owner has not pulled yet is not purged.
    if (base && fetched && (await git.isAncestor(base, fetched))) continue;
    if (base && !(await git.isAncestor(base, onto)) && (await git.isAncestor(base, head))) purged.push(base);
  }
  return purged;
}

/** Whether `head` holds commits that the remote branch once had, by what `tracking` remembers, and has not `now`. */
export async function holdsPurged(git: Git, head: string, tracking: string, now: string): Promise<boolean> {
  if (!(await git.resolve(tracking))) return false;
  // Before the owner has fetched the rewrite, the branch itself tells. Afterwards its reflog does.
  for (const how of [[], ['--fork-point']]) {
    const shared = await git.find(['merge-base', ...how, tracking, head]);
    if (shared && !(await git.isAncestor(shared, now))) return true;
  }
  return false;
}
