// Invariant: the index ends as `git add -A` would leave it, except that a file which nobody changed is unchanged.
// That command itself runs git inside each submodule, under settings that an agent can write.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { asBytes, fileIn, isSameFile, withScratch } from './files.ts';
import type { Git } from './git.ts';
import { type Entries, type Entry, IndexFile, SUBMODULE } from './index-file.ts';
import { untrackedFiles } from './untracked.ts';

interface StageOptions {
  evenIfIgnored?: string[];
  /** The index of whoever works in the files: it shows what they added by force, stopped tracking, or left out. */
  theirs?: Entries;
  /** Given the files that are about to be read, names those to leave as they are. */
  leaveOut?: (paths: string[], tracked: Entries) => string[] | Promise<string[]>;
}

/** Makes the index match the files, with a fixed number of git processes. Submodules' entries stay. */
export async function stageFiles(index: IndexFile, options: StageOptions): Promise<void> {
  const { evenIfIgnored = [], theirs, leaveOut } = options;
  const { git, env } = index;
  const before = await index.entries();
  if (theirs) await followIndex(index, before, theirs);

  const differing = await git.list(['diff-files', '-z', '--name-only', '--ignore-submodules=all'], {
    env,
    bytes: true,
  });
  const touched = differing.filter((path) => !theirs?.get(path)?.skipped && before.get(path)?.mode !== SUBMODULE);
  await index.set(touched.filter((path) => !fileIn(git.tree, path)).map((path) => [path, undefined]));
  const added = await newFiles(index, [...before.keys()]);
  const files = [...touched, ...added, ...evenIfIgnored.map(asBytes)].filter((path) => fileIn(git.tree, path));
  const leftOut = new Set(await leaveOut?.(files, before));
  await index.add(files.filter((path) => !leftOut.has(path)));

  const after = await index.entries();
  const rewritten = touched.filter((path) => {
    const [was, now] = [before.get(path), after.get(path)];
    // What they staged themselves they meant, as with `git add --renormalize`.
    return was?.mode === now?.mode && was?.blob !== now?.blob && theirs?.get(path)?.blob !== now?.blob;
  });
  const unchanged = await asCheckedOut(git, before, rewritten);
  await index.set([...unchanged, ...leftOut].map((path) => [path, before.get(path)]));
}

/** Takes over which paths are tracked, and their modes. Their content comes from the files. */
async function followIndex(index: IndexFile, ours: Entries, theirs: Entries): Promise<void> {
  const dropped = [...ours.keys()].filter((path) => !theirs.has(path));
  const gained = [...theirs].filter(([path, { mode, skipped }]) => {
    return mode !== SUBMODULE && !skipped && mode !== ours.get(path)?.mode;
  });
  const blob = gained.length > 0 ? await emptyBlob(index.git) : '';
  await index.set([
    ...dropped.map((path): [string, undefined] => [path, undefined]),
    ...gained.map(([path, { mode }]): [string, Entry] => [path, { mode, blob }]),
  ]);
}

/** git lists a nested repository as one name, until the index has something in it. Its files are work like any other. */
async function newFiles(index: IndexFile, tracked: string[]): Promise<string[]> {
  const placeholders = new Set<string>();
  for (;;) {
    const paths = await untrackedFiles(index.git, tracked, { options: ['--exclude-standard'], env: index.env });
    const more = paths
      .filter((path) => path.endsWith('/'))
      .map((folder) => `${folder}.deputy-placeholder`)
      .filter((path) => !placeholders.has(path));
    if (more.length === 0) {
      await index.set([...placeholders].map((path) => [path, undefined]));
      return paths;
    }
    const entry = { mode: '100644', blob: await emptyBlob(index.git) };
    await index.set(more.map((path) => [path, entry]));
    for (const path of more) placeholders.add(path);
  }
}

/** Those of `paths` whose bytes are what a checkout of `entries` gives, though git would now store them differently. */
async function asCheckedOut(git: Git, entries: Entries, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  return withScratch(async (scratch) => {
    const folder = join(scratch, 'files');
    mkdirSync(folder);
    const index = new IndexFile(git.over(folder), join(scratch, 'index'));
    const wanted = new Set(paths);
    await index.set([...entries].filter(([path]) => wanted.has(path) || path.endsWith('.gitattributes')));
    // A file that cannot be checked out counts as changed.
    await index.checkOut(paths).catch(() => undefined);
    return paths.filter((path) => isSameFile(path, folder, git.tree));
  });
}

function emptyBlob(git: Git): Promise<string> {
  return git.run(['hash-object', '-w', '--stdin'], { input: '' });
}
