import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { DeputyError } from '../core/errors.ts';
import type { StartingPoint } from '../core/work.ts';
import { branchRef, offeredRef, ownerGit, type Workspace } from './workspace.ts';

/** The branch stays. */
export async function removeClone(workspace: Workspace): Promise<void> {
  for (const folder of [dirname(workspace.clone), workspace.private])
    await rm(folder, { recursive: true, force: true });
}

export async function discardWorkspace(workspace: Workspace, start: StartingPoint | null): Promise<void> {
  const git = start && ownerGit(workspace, start);
  if (git && (await git.resolve(branchRef(workspace)).catch(() => undefined))) {
    const { exitCode, stderr } = await git.attempt(['branch', '--delete', '--force', workspace.branch]);
    if (exitCode !== 0)
      throw new DeputyError('conflict', `Nothing was discarded. Switch away from its branch. ${stderr}`);
    await git.run(['update-ref', '-d', offeredRef(workspace)]);
  }
  await removeClone(workspace);
}
