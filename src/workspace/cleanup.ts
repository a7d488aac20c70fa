import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import type { StartingPoint } from '../core/work.ts';
import { checkedOutIn, haveSameFiles, lastSeen } from './branch.ts';
import { dropUnusedShadow } from './folder.ts';
import type { OwnerGit } from './owner.ts';
import { branchRef, keptFolder, offeredRef, ownerGit, type Workspace } from './workspace.ts';

/** Why a discarded job's branch was not deleted: its repository is not where it was, or someone has committed there. */
export type BranchLeft = 'moved' | 'changed';

/** The branch stays, and so does the kept folder. */
export async function removeClone(workspace: Workspace): Promise<void> {
  for (const folder of [dirname(workspace.clone), workspace.private]) {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Call it when a job ends. If it has changed nothing it leaves no branch, and a follow-up makes that again. */
export async function dropEmptyBranch(workspace: Workspace, start: StartingPoint): Promise<void> {
  // Nobody sees a plain folder's branches, and they keep its repository for as long as a job needs it.
  if (start.kind === 'folder') return;
  const owner = ownerGit(workspace, start);
  const ref = branchRef(workspace);
  if ((await owner.resolve(ref)) !== start.commit || (await checkedOutIn(owner, ref, start.commit))) return;
  await owner.attempt(['update-ref', '-d', ref, start.commit]);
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
  await rm(keptFolder(workspace), { recursive: true, force: true });
  return left;
}

async function deleteBranch(
  workspace: Workspace,
  start: StartingPoint,
  seen?: string,
): Promise<BranchLeft | undefined> {
  const owner = ownerGit(workspace, start);
  const ref = branchRef(workspace);
  const isThere = await owner.resolve(`${start.commit}^{commit}`).catch(() => undefined);
  // A mirror is only a cache.
  if (!isThere) return workspace.project.url || start.kind === 'folder' ? undefined : 'moved';
  const head = await owner.resolve(ref);
  if (head) {
    const hasChanged = !workspace.project.url && seen && !(await haveSameFiles(owner, head, seen).catch(() => false));
    if (hasChanged) return 'changed';
    const folder = await checkedOutIn(owner, ref, head);
    if (folder)
      throw new DeputyError('conflict', `Nothing was discarded. Switch ${folder} away from the job's branch.`);
    await owner.run(['update-ref', '-d', ref, head]);
  }
  await owner.run(['update-ref', '-d', offeredRef(workspace)]);
  await deleteInSubmodules(owner, start.commit, workspace.branch);
  return undefined;
}

async function deleteInSubmodules(owner: OwnerGit, commit: string, branch: string): Promise<void> {
  for (const path of (await owner.submodules(commit)).keys()) {
    if (!existsSync(join(owner.tree, path, '.git'))) continue;
    await owner.submodule(path).attempt(['branch', '--delete', '--force', branch]);
    await deleteInSubmodules(owner.submodule(path), 'HEAD', branch);
  }
}
