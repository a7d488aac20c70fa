import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DeputyError, messageOf } from '../core/errors.ts';
import type { BranchLeft, StartingPoint } from '../core/work.ts';
import { checkedOutIn, haveSameFiles, lastSeen } from './branch.ts';
import { dropUnusedShadow } from './folder.ts';
import type { OwnerGit } from './owner.ts';
import { saveClone } from './save.ts';
import { branchRef, cloneExists, offeredRef, ownerGit, type Workspace } from './workspace.ts';

/** The branch stays, and so does the kept folder. */
export async function removeClone(workspace: Workspace): Promise<void> {
  for (const folder of [dirname(workspace.clone), workspace.private]) {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Removes a merged job's clone. Someone may have worked in it since the job ended, and that goes to the branch. */
export async function retireClone(workspace: Workspace, start: StartingPoint): Promise<void> {
  try {
    if (cloneExists(workspace)) await saveClone(workspace, start);
    await removeClone(workspace);
  } catch (error) {
    console.error(`Kept ${workspace.clone}: ${messageOf(error)}`);
  }
}

/** Call it when a job ends. If it has changed nothing it leaves no branch, and a follow-up makes that again. */
export async function dropEmptyBranch(workspace: Workspace, start: StartingPoint): Promise<void> {
  // Nobody sees the branches of a plain folder or a mirror, and they keep its commits for as long as a job needs them.
  if (start.kind === 'folder' || workspace.project.url) return;
  const owner = ownerGit(workspace, start);
  const ref = branchRef(workspace);
  const seen = lastSeen(workspace);
  if (!seen || seen.theirs || !(await haveSameFiles(owner, seen.head, start.commit))) return;
  if (!(await checkedOutIn(owner, ref, seen.head))) await owner.attempt(['update-ref', '-d', ref, seen.head]);
}

/** `saved` is where Deputy last left the branch. */
export async function discardWorkspace(
  workspace: Workspace,
  start: StartingPoint | null,
  saved?: string,
): Promise<BranchLeft | undefined> {
  const left = start ? await deleteBranch(workspace, start, lastSeen(workspace)?.head ?? saved) : undefined;
  if (start?.kind === 'folder') await dropUnusedShadow(workspace);
  await removeClone(workspace);
  await rm(workspace.kept, { recursive: true, force: true });
  return left;
}

async function deleteBranch(
  workspace: Workspace,
  start: StartingPoint,
  seen?: string,
): Promise<BranchLeft | undefined> {
  const owner = ownerGit(workspace, start);
  const ref = branchRef(workspace);
  const head = await owner.resolve(ref).catch(() => undefined);
  // Another repository may have taken its place. A mirror or a shadow is Deputy's own, and may be gone.
  const isThere = head ?? (await owner.resolve(`${start.commit}^{commit}`).catch(() => undefined));
  if (!isThere) return workspace.project.url || start.kind === 'folder' ? undefined : 'moved';
  if (head) {
    const hasChanged = !workspace.project.url && seen && !(await haveSameFiles(owner, head, seen).catch(() => false));
    if (hasChanged) return 'changed';
    const folder = await checkedOutIn(owner, ref, head);
    if (folder)
      throw new DeputyError('conflict', `Nothing was discarded. Switch ${folder} away from the job's branch.`);
    await owner.run(['update-ref', '-d', ref, head]);
  }
  await owner.run(['update-ref', '-d', offeredRef(workspace)]);
  await deleteInSubmodules(owner, isThere, workspace.branch);
  return undefined;
}

async function deleteInSubmodules(owner: OwnerGit, commit: string, branch: string): Promise<void> {
  for (const path of (await owner.submodules(commit)).keys()) {
    if (!existsSync(join(owner.tree, path, '.git'))) continue;
    await owner.submodule(path).attempt(['branch', '--delete', '--force', branch]);
    await deleteInSubmodules(owner.submodule(path), 'HEAD', branch);
  }
}
