import { copyFileSync, lstatSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { StartingPoint } from '../core/work.ts';
import { haveSameFiles, lastSeen, moveBranch, noteSeen } from './branch.ts';
import { findStart, restoreBranch } from './create.ts';
import { asBytes } from './files.ts';
import { JobClone } from './job-clone.ts';
import { offerTarget, planMerge } from './merge.ts';
import { refreshMirror } from './mirror.ts';
import { fetchMissingFiles } from './partial.ts';
import { isPlainFolder } from './setup.ts';
import { targetHead } from './target.ts';
import { branchHead, offeredRef, ownerGit, type Workspace } from './workspace.ts';

/**
 * Brings a lasting clone up to date with the owner's branch. All its work must be on the job's branch. Returns the new
 * starting point; or, with nothing changed, the commit that conflicts with that work.
 */
export async function catchUp(
  workspace: Workspace,
  start: StartingPoint,
): Promise<StartingPoint | { conflict: string }> {
  if (workspace.project.url) await refreshMirror(workspace);
  const git = ownerGit(workspace, start);
  const head = await restoreBranch(workspace, git, lastSeen(workspace)?.head ?? start.commit);
  const isEmpty = await haveSameFiles(git, head, start.commit);
  // The session follows the owner, so what they have undone stays undone.
  const { undone: _, ...found } = start.kind === 'folder' ? start : { ...start, ...(await findStart(workspace)) };
  // Unmerged work stays with the branch that it is for. Otherwise the session goes where the owner has gone.
  const stays = found.kind !== 'commit' || (!isEmpty && typeof (await targetHead(workspace, start)) === 'string');
  const next =
    stays && start.kind === found.kind
      ? { ...found, target: start.target, commit: start.commit }
      : { ...found, commit: start.commit };
  const onto = await targetHead(workspace, next);
  if (typeof onto !== 'string' || onto === start.commit) return next;

  let commit = onto;
  if (!isEmpty && !(await git.isAncestor(head, onto))) {
    const hasMerged = (await git.isAncestor(start.commit, onto)) && (await git.isAncestor(onto, head));
    const merge = hasMerged ? undefined : await planMerge(workspace, next, onto, head);
    if (merge && 'refused' in merge) return offerTarget(workspace, next).then(() => ({ conflict: onto }));
    const parents = merge?.sharesHistory ? [onto, head] : [onto];
    const merged = merge ? await git.commit(merge.tree, parents, 'Catch up with the base') : head;
    // The owner may have squashed the same changes in.
    if (!(await haveSameFiles(git, merged, onto))) commit = merged;
  }
  await fetchMissingFiles(git, commit);
  await moveBranch(workspace, git, head, commit);
  const jobClone = await JobClone.open(workspace, start);
  await jobClone.moveFiles(lastSeen(workspace)?.head ?? head, commit);
  await jobClone.resetClone(commit);
  noteSeen(workspace, { head: commit });
  await git.run(['update-ref', '-d', offeredRef(workspace)]);
  return { ...next, commit: onto };
}

/** Where the owner has git ignore `folder`, so does the clone, and it gets the files that they changed since last time. */
export async function carryIgnored(workspace: Workspace, start: StartingPoint, folder: string): Promise<void> {
  const owner = ownerGit(workspace, start);
  const probe = await owner.attempt(['check-ignore', '-q', '--no-index', `${folder}/`], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });
  const jobClone = await JobClone.open(workspace, start);
  const { added } = jobClone.supplied;
  if (probe.exitCode === 0 && !added.includes(folder)) {
    jobClone.noteSupplied({ added: [...added, folder] });
    await jobClone.resetClone(await branchHead(workspace, owner));
  }

  const stamp = join(workspace.private, 'carried');
  const since = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const carried: string[] = [];
  for (const path of await owner.list([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--',
    folder,
  ])) {
    const [source, target] = [join(owner.tree, path), join(workspace.clone, path)];
    const stats = lstatSync(source);
    if (!stats.isFile() || stats.mtimeMs < since || !isPlainFolder(dirname(target), workspace.clone)) continue;
    rmSync(target, { force: true, recursive: true });
    copyFileSync(source, target);
    carried.push(asBytes(path));
  }
  jobClone.noteSupplied({}, carried);
  writeFileSync(stamp, String(Date.now()));
}
