// Invariant: a checkout moves whole or not at all. git by itself stops half way when a filter fails, the disk fills
// or the branch is locked, so what it is about to replace is copied first.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import type { MergeRefusal } from '../core/events.ts';
import { fileIn, foldersAbove, onDisk, withScratch } from './files.ts';
import type { GitResult } from './git.ts';
import type { OwnerGit } from './owner.ts';
import { listOf } from './three-way.ts';

export interface Refusal {
  refused: MergeRefusal;
  detail: string;
}

export const UNDER_WAY: Refusal = {
  refused: 'uncommitted',
  detail: 'A merge, rebase or bisection is under way in your checkout. Finish or abort it first.',
};

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply', 'sequencer'];
/** git says these before it touches anything. */
const IN_THE_WAY = /would be (?:overwritten|removed)|would lose|not uptodate/;

/** Moves HEAD from `from` to its descendant `to`, files and all. Uncommitted work stays, or rules the move out. */
export async function fastForward(git: OwnerGit, from: string, to: string): Promise<Refusal | undefined> {
  const { gitDir } = await git.setup();
  if (UNFINISHED.some((name) => fs.existsSync(join(gitDir, name)))) return UNDER_WAY;
  return withScratch(async (scratch) => {
    const paths = await git.list(['diff-tree', '-r', '-z', '--name-only', from, to], { bytes: true });
    const putFilesBack = saveFiles(git.tree, paths, scratch);
    const putIndexBack = saveFiles(gitDir, ['index'], fs.mkdtempSync(join(scratch, 'index-')));
    const lock = join(gitDir, 'index.lock');
    const wasLocked = fs.existsSync(lock);
    const result = await moveHead(git, from, to, scratch).catch((error): GitResult => {
      // git was killed, so the lock is its own.
      if (!wasLocked) fs.rmSync(lock, { force: true });
      return { stdout: '', stderr: messageOf(error) };
    });
    if (result.exitCode === 0 || (await git.resolve('HEAD')) === to) return undefined;
    if (!IN_THE_WAY.test(result.stderr)) {
      putFilesBack();
      if (!fs.existsSync(lock)) putIndexBack();
    }
    return refusalIn(result);
  }, gitDir);
}

async function moveHead(git: OwnerGit, from: string, to: string, scratch: string): Promise<GitResult> {
  const carefully = ['--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures', '--no-squash'];
  if (await git.resolve('HEAD')) return git.attempt(['merge', '--quiet', '--ff-only', ...carefully, to]);

  // Where nothing was ever committed, the snapshot that the job began from stands in for the index.
  const env = { GIT_INDEX_FILE: join(scratch, 'snapshot') };
  await git.attempt(['read-tree', from], { env });
  await git.attempt(['update-index', '-q', '--refresh'], { env });
  const moved = await git.attempt(['read-tree', '-m', '-u', from, to], { env });
  return moved.exitCode === 0 ? git.attempt(['reset', '--quiet', to, '--']) : moved;
}

/** Copies the files, and returns what puts back those that have been replaced, made or removed since. */
function saveFiles(folder: string, paths: string[], copies: string): () => void {
  const stamp = (stats?: fs.Stats): string => `${stats?.ino} ${stats?.ctimeMs}`;
  const saved = paths.map((path, at) => ({ path, stats: fileIn(folder, path), copy: join(copies, String(at)) }));
  const newFolders = [...new Set(paths.flatMap(foldersAbove))].filter((path) => !isFolder(onDisk(folder, path)));
  for (const { path, stats, copy } of saved) if (stats) copyFile(onDisk(folder, path), copy, stats);

  return () => {
    const changed = saved.filter(({ path, stats }) => stamp(fileIn(folder, path)) !== stamp(stats));
    for (const { path } of changed) if (fileIn(folder, path)) fs.unlinkSync(onDisk(folder, path));
    for (const made of newFolders
      .sort()
      .reverse()
      .map((path) => onDisk(folder, path))) {
      if (isFolder(made) && fs.readdirSync(made).length === 0) fs.rmdirSync(made);
    }
    for (const { path, stats, copy } of changed) {
      if (!stats) continue;
      fs.mkdirSync(onDisk(folder, dirname(path)), { recursive: true });
      copyFile(copy, onDisk(folder, path), stats);
    }
  };
}

function copyFile(from: fs.PathLike, to: fs.PathLike, stats: fs.Stats): void {
  if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
  else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.lutimesSync(to, stats.atime, stats.mtime);
}

function isFolder(path: Buffer): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

export function refusalIn({ exitCode, stderr }: GitResult): Refusal | undefined {
  if (exitCode === 0) return undefined;
  if (!IN_THE_WAY.test(stderr)) {
    return { refused: 'other', detail: `git refused, and nothing was changed: ${stderr.trim()}` };
  }
  const named = stderr.matchAll(/^\t(.+)$|(?:Entry|file) '(.+?)'/gm);
  const paths = listOf(Array.from(named, ([, listed, quoted]) => listed ?? quoted ?? ''));
  const detail = `You have uncommitted work in ${paths}, which this also changes. Commit or stash it, then try again.`;
  return { refused: 'uncommitted', detail };
}
