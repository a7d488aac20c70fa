import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { StartingPoint, Work } from '../core/work.ts';
import { outputOf } from './git.ts';
import { Records } from './records.ts';
import { warningsFor } from './warnings.ts';
import { branchHead, branchRef, cloneExists, offeredRef, ownerGit, submoduleOf, type Workspace } from './workspace.ts';

type Base = Pick<StartingPoint, 'kind' | 'commit'>;

const RESULT = 'refs/result';

/** Brings all that is in the clone, committed or not, to the job's branch, and says what git sees there. */
export async function collectWork(workspace: Workspace, start: StartingPoint, check?: string): Promise<Work> {
  const owner = ownerGit(workspace, start);
  const head = cloneExists(workspace) ? await bringHome(workspace, start) : await branchHead(workspace, owner);
  // Where the agent has merged a newer base in, that base's changes are not its work.
  const since = await comparisonBase(workspace, start, head);
  const [commits, numbers] = await Promise.all([
    owner.list(['log', '-z', '--reverse', '--no-show-signature', '--format=%h %s', head, `^${since}`]),
    owner.list(['diff-tree', '-r', '-z', '--numstat', since, head]),
  ]);
  const files = numbers.map((line) => {
    const [, added, removed, path = ''] = /^(\S+)\t(\S+)\t(.*)$/s.exec(line) ?? [];
    return { path, added: Number(added) || 0, removed: Number(removed) || 0 };
  });
  return { head, commits, files, warnings: await warningsFor(owner, since, head, files, check) };
}

export async function comparisonBase(workspace: Workspace, start: StartingPoint, head: string): Promise<string> {
  const owner = ownerGit(workspace, start);
  const offered = await owner.resolve(offeredRef(workspace));
  const isNewer =
    offered && (await owner.isAncestor(offered, head)) && !(await owner.isAncestor(offered, start.commit));
  return isNewer ? offered : start.commit;
}

async function bringHome(workspace: Workspace, start: Base, isSubmodule = false): Promise<string> {
  const records = await Records.open(workspace, start);
  const { git, owner } = records;
  const stored = await owner.resolve(branchRef(workspace));
  const agentHead = await records.agentHead();
  const tip = agentHead ?? stored ?? start.commit;
  const tree = await records.snapshot(tip, await collectSubmodules(workspace, records, start));

  const { copied } = records.leftovers;
  const holdsCopies =
    copied.length > 0 &&
    (await git.run(['rev-list', '--full-history', tip, `^${start.commit}`, '--', ...copied])) !== '';
  // A history that holds copied files, or has lost the starting point, is replaced by one commit with the same files.
  const keepsHistory = !holdsCopies && (isSubmodule || (await git.isAncestor(start.commit, tip)));
  const parent = keepsHistory ? tip : start.commit;
  const message = keepsHistory ? 'Keep what the agent left uncommitted' : "The agent's work, as one commit";
  const isClean = tree === (await git.resolve(`${parent}^{tree}`));
  const head = isClean ? parent : await git.commit(tree, [parent], message, await owner.identity());

  if (head !== (stored ?? (isSubmodule ? start.commit : undefined))) {
    await git.run(['update-ref', RESULT, head]);
    outputOf(await owner.fetch(git.dir, `+${RESULT}:${branchRef(workspace)}`));
  }
  if (head !== agentHead) await records.resetClone(head);
  return head;
}

/** Work in a submodule goes to a branch of the owner's copy of it, and the result points there. */
async function collectSubmodules(workspace: Workspace, { owner }: Records, start: Base): Promise<Map<string, string>> {
  const heads = new Map<string, string>();
  for (const [path, commit] of await owner.submodules(start.commit)) {
    const inner = submoduleOf(workspace, path);
    const isFilled = [inner.clone, inner.project.path].every((folder) => existsSync(join(folder, '.git')));
    if (!isFilled || realpathSync(inner.clone) !== inner.clone) continue;
    const head = await bringHome(inner, { kind: 'commit', commit }, true);
    if (head !== commit) heads.set(path, head);
  }
  return heads;
}
