import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { StartingPoint } from '../core/work.ts';
import { checkOut } from './clone.ts';
import { snapshotChanges, snapshotFolder, snapshotUnborn } from './folder.ts';
import { refreshMirror } from './mirror.ts';
import { branchRef, ownerGit, type Workspace } from './workspace.ts';

/** Makes the job's branch in the owner's repository, and its clone. The owner's files and index are not touched. */
export async function createWorkspace(workspace: Workspace, withUncommitted = false): Promise<StartingPoint> {
  mkdirSync(workspace.private, { recursive: true, mode: 0o700 });
  if (workspace.project.url) await refreshMirror(workspace);
  let start = await findStart(workspace);
  if (withUncommitted && start.uncommitted > 0) {
    start = { ...start, commit: await snapshotChanges(workspace, start.commit), beneath: start.commit, uncommitted: 0 };
  }
  const owner = ownerGit(workspace, start);
  const [missing] = await Promise.all([
    checkOut(owner, workspace.clone, workspace.branch, start.commit),
    // Made now, the branch keeps the starting point from the owner's `git gc`.
    owner.run(['update-ref', branchRef(workspace), start.commit]),
  ]);
  const notes = missing.map((path) => `The submodule ${path} is empty: \`git submodule update --init\` would fill it.`);
  return { ...start, notes };
}

/** Makes the clone again from the job's branch. */
export async function reopenWorkspace(workspace: Workspace, start: StartingPoint): Promise<void> {
  mkdirSync(workspace.private, { recursive: true, mode: 0o700 });
  const owner = ownerGit(workspace, start);
  // People delete a branch once it is merged.
  const commit = (await owner.resolve(branchRef(workspace))) ?? start.commit;
  await owner.run(['update-ref', branchRef(workspace), commit]);
  await checkOut(owner, workspace.clone, workspace.branch, commit);
}

export async function findStart(workspace: Workspace): Promise<Omit<StartingPoint, 'notes'>> {
  if (!existsSync(join(workspace.project.path, '.git'))) {
    return { kind: 'folder', commit: await snapshotFolder(workspace), target: null, uncommitted: 0 };
  }
  const status = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '-z', '-unormal'];
  const lines = await ownerGit(workspace, { kind: 'commit' }).list(status);
  const header = (name: string): string =>
    lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2] ?? '';
  const target = header('head') === '(detached)' ? null : header('head');
  if (header('oid') === '(initial)') {
    return { kind: 'unborn', commit: await snapshotUnborn(workspace), target, uncommitted: 0 };
  }
  const uncommitted = lines.filter((line) => !line.startsWith('#')).length;
  return { kind: 'commit', commit: header('oid'), target, uncommitted };
}
