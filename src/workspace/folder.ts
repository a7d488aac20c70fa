import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NEVER_WORK } from './clone.ts';
import { type Git, outputOf, runGit } from './git.ts';
import { stageFiles } from './stage.ts';
import { ownerGit, type Workspace } from './workspace.ts';

/** A project with no commit may have no `.gitignore` yet either. */
const LEFT_OUT = [...NEVER_WORK, '.env', '.env.local', '.env.*.local'];

/** Commits a plain folder as it is now to its shadow repository, which from then on serves as any other. */
export async function snapshotFolder(workspace: Workspace): Promise<string> {
  const git = ownerGit(workspace, { kind: 'folder' });
  if (!existsSync(join(git.dir, 'HEAD'))) {
    mkdirSync(git.dir, { recursive: true });
    outputOf(await runGit(['init', '--quiet', '--bare', '--template=', '--initial-branch=main'], git.dir));
  }
  const [tree, last] = await Promise.all([treeOfFiles(workspace, git), git.resolve('HEAD')]);
  if (last && tree === (await git.resolve('HEAD^{tree}'))) return last;
  const commit = await git.commit(tree, last ? [last] : [], 'The folder as it was');
  await git.run(['update-ref', 'HEAD', commit]);
  return commit;
}

/** A first commit for a repository that has none. Its own index and branch stay as they are. */
export async function snapshotUnborn(workspace: Workspace): Promise<string> {
  const git = ownerGit(workspace, { kind: 'unborn' });
  const env = scratchIndex(workspace);
  return git.commit(await treeOfFiles(workspace, git, env), [], 'The project as it was');
}

/** A commit on top of `head` with the checkout's files as they are. Its own index and branch stay as they are. */
export async function snapshotChanges(workspace: Workspace, head: string): Promise<string> {
  const git = ownerGit(workspace, { kind: 'commit' });
  const env = scratchIndex(workspace);
  await git.run(['read-tree', head], { env });
  return git.commit(await treeOfFiles(workspace, git, env), [head], 'The uncommitted changes as they were');
}

export function scratchIndex(workspace: Workspace): Record<string, string> {
  const file = join(workspace.private, 'scratch-index');
  rmSync(file, { force: true });
  return { GIT_INDEX_FILE: file };
}

async function treeOfFiles(workspace: Workspace, git: Git, env?: Record<string, string>): Promise<string> {
  const excludeFrom = join(workspace.private, 'left-out');
  writeFileSync(excludeFrom, LEFT_OUT.join('\n'));
  await stageFiles(git, { excludeFrom, env });
  return git.run(['write-tree'], { env });
}
