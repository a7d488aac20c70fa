import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Git, outputOf, runGit } from './git.ts';

/** Installed and generated folders, which are no part of a result even where the project forgot to ignore them. */
export const NEVER_WORK = [
  'node_modules/',
  '.venv/',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.tox/',
  '.nox/',
  '*.egg-info/',
  '/venv/',
  '.DS_Store',
  '/.claude/worktrees/',
];

/** Names that the sandbox covers with stand-ins while a command runs. `git add -A` fails on those unless they are ignored. */
export const SANDBOX_STAND_INS = [
  '.bash_profile',
  '.bashrc',
  '.claude',
  '.gitconfig',
  '.gitmodules',
  '.idea',
  '.mcp.json',
  '.profile',
  '.ripgreprc',
  '.vscode',
  '.zprofile',
  '.zshrc',
];

/** The pattern that ignores exactly this path. */
export function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')}`;
}

export function writeIgnores(gitDir: string, patterns: string[]): void {
  mkdirSync(join(gitDir, 'info'), { recursive: true });
  writeFileSync(join(gitDir, 'info', 'exclude'), `${patterns.join('\n')}\n`);
}

/**
 * Gives `folder` a new `.git` at `commit`, which borrows the owner's objects and has nowhere to push. Unless
 * `withFiles`, the files stay as they are. The `Git` is good only until something of the project's has run there.
 */
export async function attachRepository(
  owner: Git,
  folder: string,
  at: { branch: string; commit: string; ignored?: string[]; withFiles?: boolean },
): Promise<Git> {
  const staging = join(folder, '.git-new');
  mkdirSync(folder, { recursive: true });
  rmSync(staging, { recursive: true, force: true });
  const { name, email } = await owner.identity();
  const settings = [
    `user.name=${name}`,
    `user.email=${email}`,
    'commit.gpgSign=false',
    'url.no-push://.pushInsteadOf=',
  ];
  const clone = ['clone', '--quiet', '--shared', '--no-checkout', '--template=', '--origin=origin'];
  outputOf(await runGit([...clone, ...settings.map((setting) => `--config=${setting}`), owner.dir, staging], folder));

  const git = new Git(join(folder, '.git'), folder);
  // A set-up script may have filled submodules, which keep their repositories here.
  const modules = join(git.dir, 'modules');
  if (existsSync(modules) && realpathSync(modules) === modules) renameSync(modules, join(staging, '.git', 'modules'));
  rmSync(git.dir, { recursive: true, force: true });
  renameSync(join(staging, '.git'), git.dir);
  rmSync(staging, { recursive: true });
  await borrowObjects(git.dir, owner);
  writeIgnores(git.dir, [...NEVER_WORK, ...[...SANDBOX_STAND_INS, ...(at.ignored ?? [])].map(ignorePattern)]);
  writeFileSync(join(git.dir, 'HEAD'), `ref: refs/heads/${at.branch}\n`);
  const ref = join(git.dir, 'refs', 'heads', at.branch);
  mkdirSync(dirname(ref), { recursive: true });
  writeFileSync(ref, `${at.commit}\n`);
  // Only the remote's settings go: `origin/<base>` stays, to compare with.
  await Promise.all([
    git.run(['config', '--remove-section', 'remote.origin']),
    git.run(['read-tree', ...(at.withFiles ? ['--reset', '-u'] : []), '--no-recurse-submodules', at.commit]),
  ]);
  return git;
}

/** `clone --shared` does this itself, except from a shallow repository. */
export async function borrowObjects(gitDir: string, owner: Git): Promise<void> {
  const alternates = join(gitDir, 'objects', 'info', 'alternates');
  if (existsSync(alternates)) return;
  mkdirSync(dirname(alternates), { recursive: true });
  writeFileSync(alternates, `${await gitPath(owner, 'objects')}\n`);
}

/** Where a file of the repository is, which for a linked worktree is not in its own `.git`. */
export function gitPath(git: Git, name: string): Promise<string> {
  return git.run(['rev-parse', '--path-format=absolute', '--git-path', name]);
}

/** Fills `folder` with the commit, submodules included. Returns the submodules that the owner does not have either. */
export async function checkOut(owner: Git, folder: string, branch: string, commit: string): Promise<string[]> {
  rmSync(folder, { recursive: true, force: true });
  const git = await attachRepository(owner, folder, { branch, commit, withFiles: true });
  if (!existsSync(join(folder, '.gitmodules'))) return [];

  const missing: string[] = [];
  for (const [path, pinned] of await git.submodules(commit)) {
    const source = new Git(join(owner.tree, path, '.git'), join(owner.tree, path));
    if (existsSync(source.dir) && (await source.resolve(`${pinned}^{commit}`))) {
      missing.push(...(await checkOut(source, join(folder, path), branch, pinned)).map((inner) => join(path, inner)));
    } else {
      missing.push(path);
    }
  }
  return missing;
}
