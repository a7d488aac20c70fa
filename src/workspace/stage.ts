import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX_STAND_INS } from './clone.ts';
import type { Git } from './git.ts';

interface StageOptions {
  excludeFrom?: string;
  evenIfIgnored?: string[];
  env?: Record<string, string>;
}

/**
 * Makes the index match the files, as `git add -A` would, and leaves submodules' entries alone. That command itself
 * runs git inside each submodule, under settings that an agent can write.
 */
export async function stageFiles(git: Git, { excludeFrom, evenIfIgnored = [], env }: StageOptions = {}): Promise<void> {
  const update = (args: string[], lines: string[]): Promise<string> =>
    git.run(['update-index', '-z', ...args], { input: lines.map((line) => `${line}\0`).join(''), env });
  const excludes = ['--exclude-standard', ...(excludeFrom ? [`--exclude-from=${excludeFrom}`] : [])];
  const untracked = (): Promise<string[]> => git.list(['ls-files', '-z', '--others', ...excludes], { env });

  const entries = await git.list(['ls-files', '-z', '--stage'], { env });
  const tracked = entries.filter((entry) => !entry.startsWith('160000')).map((entry) => entry.replace(/^.*?\t/s, ''));
  const present = new Set(tracked.filter((path) => isFileOf(git.tree, path)));
  const gone = tracked.filter((path) => !present.has(path));
  if (gone.length > 0) await update(['--force-remove', '--stdin'], gone);

  // git lists a nested repository as one name, until the index has something in it. Its files are work like any other.
  const pegs: string[] = [];
  let added = await untracked();
  for (let nested = foldersIn(added); nested.length > 0; nested = foldersIn(added)) {
    const empty = await git.run(['hash-object', '-w', '--stdin'], { input: '' });
    const more = nested.map((folder) => `${folder}.deputy-peg`).filter((peg) => !pegs.includes(peg));
    if (more.length === 0) break;
    await update(
      ['--index-info'],
      more.map((peg) => `100644 ${empty}\t${peg}`),
    );
    pegs.push(...more);
    added = await untracked();
  }
  const files = added.filter((path) => !path.endsWith('/') && !isStandIn(git.tree, path));
  const forced = evenIfIgnored.filter((path) => isFileOf(git.tree, path));
  await update(['--add', '--replace', '--stdin'], [...present, ...files, ...forced]);
  if (pegs.length > 0) await update(['--force-remove', '--stdin'], pegs);
}

function foldersIn(paths: string[]): string[] {
  return paths.filter((path) => path.endsWith('/'));
}

/** A file or a link, with no link on the way to it. */
function isFileOf(tree: string, path: string): boolean {
  const names = path.split('/');
  return names.every((_, index) => {
    const stats = lstatSync(join(tree, ...names.slice(0, index + 1)), { throwIfNoEntry: false });
    return index < names.length - 1 ? stats?.isDirectory() : stats?.isFile() || stats?.isSymbolicLink();
  });
}

/** A command that is running, or was killed, has these lying about as empty files. */
function isStandIn(tree: string, path: string): boolean {
  const isNamedSo = SANDBOX_STAND_INS.includes(path) || path.startsWith('.claude/');
  return isNamedSo && !lstatSync(join(tree, path), { throwIfNoEntry: false })?.size;
}
