import type { MergeRefusal } from '../core/events.ts';
import type { StartingPoint } from '../core/work.ts';
import { type Git, outputOf } from './git.ts';
import { advanceTarget, listOf, type Refusal, targetHead, targetName } from './target.ts';
import { branchHead, offeredRef, ownerGit, type Workspace } from './workspace.ts';

/** A merge commit that exists, and that nothing points at yet. */
export interface PreparedMerge {
  commit: string;
  onto: string;
  /** Whether its files differ from the job's own, which were checked. */
  baseMoved: boolean;
}

type Landed = { merged: true; commit: string };

/** Works the merge out in git's object store alone, so that a conflict never touches the owner's checkout. */
export async function prepareMerge(
  workspace: Workspace,
  start: StartingPoint,
  message: string,
  checked: string,
): Promise<PreparedMerge | Refusal> {
  const git = ownerGit(workspace, start);
  const head = await branchHead(workspace, git);
  const onto = await targetHead(workspace, start);
  if (typeof onto !== 'string') return onto;
  if (await git.isAncestor(head, onto)) return alreadyMerged(git, start, head, onto);

  // If the target was rewritten since, only the job's changes land: its old history must not come back with them.
  const sharesHistory = await git.isAncestor(start.commit, onto);
  const ours = sharesHistory ? onto : await git.commit(`${onto}^{tree}`, [onto, start.commit], 'Graft');
  const tree = await mergeTrees(git, ours, head, `The job's changes conflict with ${targetName(start)}`);
  if (typeof tree !== 'string') return tree;
  const commit = await git.commit(tree, sharesHistory ? [onto, head] : [onto], message);
  return { commit, onto, baseMoved: tree !== (await git.resolve(`${checked}^{tree}`)) };
}

export async function landMerge(
  workspace: Workspace,
  start: StartingPoint,
  { commit, onto }: PreparedMerge,
): Promise<Landed | Refusal> {
  const isThere = await ownerGit(workspace, start).isAncestor(commit, onto);
  return (!isThere && (await advanceTarget(workspace, start, onto, commit))) || { merged: true, commit };
}

/** Reverts the merge with a new commit. */
export async function undoMerge(
  workspace: Workspace,
  start: StartingPoint,
  merge: string,
  message: string,
): Promise<Landed | Refusal> {
  const git = ownerGit(workspace, start);
  const onto = await targetHead(workspace, start);
  if (typeof onto !== 'string') return onto;
  if (!(await git.isAncestor(merge, onto)))
    return refusal('other', `The merge is no longer part of ${targetName(start)}.`);
  const inverse = await git.commit(`${merge}^1^{tree}`, [merge], 'Inverse');
  const tree = await mergeTrees(git, onto, inverse, 'Later changes conflict with reverting it');
  if (typeof tree !== 'string') return tree;
  if (tree === (await git.resolve(`${onto}^{tree}`))) return refusal('other', 'Its changes are reverted already.');
  const commit = await git.commit(tree, [onto], `${message}\n\nThis reverts commit ${merge}.`);
  return landMerge(workspace, start, { commit, onto, baseMoved: false });
}

/** Returns the target's newest commit, which the clone can see since it borrows the owner's objects. */
export async function offerTarget(workspace: Workspace, start: StartingPoint): Promise<string | Refusal> {
  const onto = await targetHead(workspace, start);
  if (typeof onto === 'string') await ownerGit(workspace, start).run(['update-ref', offeredRef(workspace), onto]);
  return onto;
}

async function mergeTrees(git: Git, ours: string, theirs: string, problem: string): Promise<string | Refusal> {
  const result = await git.attempt(['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs]);
  const [tree = '', ...conflicts] = (result.exitCode === 1 ? result.stdout : outputOf(result))
    .split('\0')
    .filter(Boolean);
  return result.exitCode === 0 ? tree : refusal('conflict', `${problem} in ${listOf(conflicts)}. Nothing was changed.`);
}

/** By the owner's own hand, or by a merge of ours that was cut off before it was recorded. */
async function alreadyMerged(
  git: Git,
  start: StartingPoint,
  head: string,
  onto: string,
): Promise<PreparedMerge | Refusal> {
  const merges = await git.run(['rev-list', '--merges', '--parents', '--ancestry-path', `${head}..${onto}`]);
  const commit = merges
    .split('\n')
    .find((line) => line.endsWith(` ${head}`))
    ?.split(' ')[0];
  return commit ? { commit, onto, baseMoved: false } : refusal('other', `It is part of ${targetName(start)} already.`);
}

function refusal(refused: MergeRefusal, detail: string): Refusal {
  return { refused, detail };
}
