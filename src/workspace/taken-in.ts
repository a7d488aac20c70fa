import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { fastForward, type Refusal, refusalIn } from './fast-forward.ts';
import { withScratch } from './files.ts';
import { snapshotCheckout } from './folder.ts';
import { separated } from './git.ts';
import type { OwnerGit } from './owner.ts';

/**
 * A fast-forward for a job that began with the owner's uncommitted changes, as `snapshot` has them. Those that are
 * still the same give way to the result, which was built on them. A file that has been edited since stays in the way.
 */
export async function fastForwardOver(
  git: OwnerGit,
  snapshot: string,
  from: string,
  to: string,
): Promise<Refusal | undefined> {
  const differing = (...args: string[]) =>
    git.list(['diff', '-z', '--name-only', '--no-renames', ...args], { bytes: true });
  const edited = new Set(await differing(snapshot, await snapshotCheckout(git, from)));
  const [staged, unstaged] = [new Set(await differing('--cached')), await differing()];
  // What is only in the index is in no snapshot.
  for (const path of unstaged) if (staged.has(path)) edited.add(path);
  const paths = (await differing(`${snapshot}^`, snapshot)).filter((path) => !edited.has(path));
  if (paths.length === 0) return fastForward(git, from, to);

  const { gitDir } = await git.setup();
  const listed = { input: separated(paths), bytes: true };
  return withScratch(async (scratch) => {
    const [index, saved, next] = [join(gitDir, 'index'), join(scratch, 'saved'), join(scratch, 'next')];
    copyFileSync(index, saved);
    await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], listed);
    const present = await git.run(['write-tree']);
    const env = { GIT_INDEX_FILE: next };
    await git.run(['read-tree', present], { env });
    await git.run(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', to], { ...listed, env });
    const wanted = await git.run(['write-tree'], { env });

    const moved = refusalIn(await git.attempt(['read-tree', '-m', '-u', present, wanted]));
    const refusal = moved ?? (await fastForward(git, from, to));
    if (refusal && !moved) await git.run(['read-tree', '-m', '-u', wanted, present]);
    if (refusal) copyFileSync(saved, index);
    return refusal;
  }, gitDir);
}
