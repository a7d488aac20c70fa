import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSecretFile } from '../policy/secrets.ts';
import { ignorePattern, NEVER_WORK } from './clone.ts';
import { type Git, outputOf, runGit, separated } from './git.ts';
import { stageFiles } from './stage.ts';
import { ownerGit, type Workspace } from './workspace.ts';

/** The gate makes light of these in a folder of tests or examples, but nobody means to commit them. */
const LEFT_OUT = [...NEVER_WORK, '.env', '.env.local', '.env.*.local'];
/** Nobody has decided what a plain folder's files become, so they are stored byte for byte. */
const AS_THEY_ARE = '* -text -filter -ident -working-tree-encoding\n';

/** A snapshot is Deputy's doing, so it takes in no secret file: the folder may have no `.gitignore` to say so. */
const isSecret = (path: string): boolean => isSecretFile(`/${path}`);

/** Commits a plain folder as it is now to its shadow repository, which from then on serves as any other. */
export async function snapshotFolder(workspace: Workspace): Promise<string> {
  const git = ownerGit(workspace, { kind: 'folder' });
  mkdirSync(join(git.dir, 'info'), { recursive: true, mode: 0o700 });
  chmodSync(git.dir, 0o700);
  if (!existsSync(join(git.dir, 'HEAD'))) {
    writeFileSync(join(git.dir, 'info', 'attributes'), AS_THEY_ARE);
    outputOf(await runGit(['init', '--quiet', '--bare', '--template=', '--initial-branch=main'], git.dir));
  }
  // A merge may have brought one in, and the owner may since have put real values in it.
  const secrets = (await git.list(['ls-files', '-z'])).filter(isSecret);
  if (secrets.length > 0)
    await git.run(['update-index', '-z', '--force-remove', '--stdin'], { input: separated(secrets) });
  const [tree, last] = await Promise.all([treeOfFiles(workspace, git), git.resolve('HEAD')]);
  if (last && tree === (await git.resolve('HEAD^{tree}'))) return last;
  const commit = await git.commit(tree, last ? [last] : [], 'The folder as it was');
  await git.run(['update-ref', 'HEAD', commit]);
  return commit;
}

/** A shadow repository holds the folder's past, so it goes with the last job that needs it. Hold the project's lock. */
export async function dropUnusedShadow(workspace: Workspace): Promise<void> {
  const { shadow } = workspace;
  if (!existsSync(join(shadow, 'HEAD'))) return;
  const refs = outputOf(await runGit([`--git-dir=${shadow}`, 'for-each-ref', '--format=%(refname)'], shadow));
  if (refs === 'refs/heads/main') rmSync(shadow, { recursive: true });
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
  const file = privateFile(workspace, 'scratch-index');
  rmSync(file, { force: true });
  return { GIT_INDEX_FILE: file };
}

async function treeOfFiles(workspace: Workspace, git: Git, env?: Record<string, string>): Promise<string> {
  const excludeFrom = privateFile(workspace, 'left-out');
  writeFileSync(excludeFrom, LEFT_OUT.join('\n'));
  const untracked = await git.list(['ls-files', '-z', '--others', `--exclude-from=${excludeFrom}`], { env });
  writeFileSync(excludeFrom, [...LEFT_OUT, ...untracked.filter(isSecret).map(ignorePattern)].join('\n'));
  await stageFiles(git, { excludeFrom, env });
  return git.run(['write-tree'], { env });
}

/** The folder goes with the job's clone, and a merge or an undo may come later. */
function privateFile(workspace: Workspace, name: string): string {
  mkdirSync(workspace.private, { recursive: true, mode: 0o700 });
  return join(workspace.private, name);
}
