// Invariant: what others have pushed is never dropped, and what the job has not pushed is never lost.
import { DeputyError } from '../../core/errors.ts';
import type { Proposal } from '../../core/pull-request.ts';
import type { Hosting } from '../../forge/hosting.ts';
import { moveBranch } from '../../workspace/branch.ts';
import { removeClone } from '../../workspace/cleanup.ts';
import type { OwnerGit } from '../../workspace/owner.ts';
import { listOf, mergeTrees } from '../../workspace/three-way.ts';
import { track } from '../../workspace/upstream.ts';
import { offeredRef, ownerGit } from '../../workspace/workspace.ts';
import { startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { descriptionOf } from './pull-request-text.ts';
import type { LandingNeeds } from './results.ts';

/** The base branch as the remote has it now. */
export interface Base {
  remote: string;
  name: string;
  tip: string;
}

export function gitOf({ workspaces }: Pick<LandingNeeds, 'workspaces'>, job: Job): OwnerGit {
  return ownerGit(workspaces.of(job), startOf(job));
}

export async function fetchBase({ base }: Hosting, name: string): Promise<Base> {
  const tip = await base.fetch(`refs/heads/${name}`);
  if (tip) return { remote: base.name, name, tip };
  const fix = `Run \`git push ${base.name} ${name}\` first, or merge.`;
  throw new DeputyError('conflict', `Nothing was pushed: ${base.name} has no branch ${name}. ${fix}`);
}

/** From now on, what the job has of `commit` is the base's and no part of its work. */
export async function offerCommit(needs: LandingNeeds, job: Job, base: Base, commit: string): Promise<Job> {
  const { jobs, workspaces } = needs;
  const [git, start] = [gitOf(needs, job), startOf(job)];
  await workspaces.locked(job, async () => {
    await git.run(['update-ref', offeredRef(workspaces.of(job)), commit]);
    await workspaces.shareBranch(job);
    if (!job.project.url) await track(git, base.remote, base.name, base.tip);
  });
  return job.project.url ? job : jobs.apply(job.id, { type: 'based', start: { ...start, fetchedFrom: base.remote } });
}

/** Brings the pull request's commit `theirs` to the job's branch. False, with nothing changed, if that conflicts. */
export async function takeIn(
  needs: LandingNeeds,
  job: Job,
  proposal: Proposal,
  theirs: string,
  base: Base,
): Promise<boolean> {
  const { jobs, workspaces } = needs;
  const git = gitOf(needs, job);
  const { head } = await workspaces.save(job);
  const forkPoint = await git.run(['merge-base', base.tip, theirs]);
  if (!(await git.isAncestor(proposal.pushed, theirs))) {
    await replayOn(needs, job, { since: proposal.holds, onto: theirs, startsAt: forkPoint, base });
  } else if (!(await git.isAncestor(theirs, head))) {
    const merged = (await git.isAncestor(head, theirs)) ? undefined : await mergeTrees(git, head, theirs);
    if (merged && 'conflicts' in merged) return false;
    const next = merged ? await git.commit(merged.tree, [head, theirs], `Merge branch '${proposal.branch}'`) : theirs;
    await workspaces.locked(job, () => moveBranch(workspaces.of(job), git, head, next));
    await workspaces.save(
      (await git.isAncestor(forkPoint, head)) ? job : await offerCommit(needs, job, base, forkPoint),
    );
  }
  await jobs.apply(job.id, { type: 'tookIn', pushed: theirs, holds: theirs });
  return true;
}

/** For a branch that was rebased or squashed on the remote: the job's work `since` becomes one commit on `onto`. */
export async function replayOn(
  needs: LandingNeeds,
  job: Job,
  { since, onto, startsAt, base }: { since: string; onto: string; startsAt: string; base: Base },
): Promise<void> {
  const { jobs, workspaces } = needs;
  const [git, workspace] = [gitOf(needs, job), workspaces.of(job)];
  const { head } = await workspaces.save(job);
  const merged = head === since ? undefined : await mergeTrees(git, onto, head, since);
  if (merged && 'conflicts' in merged) {
    const cause = `The remote's history was rewritten, and the newer work of #${job.id} conflicts with it`;
    const fix = `That work stays on ${workspace.branch}. Start a new job.`;
    throw new DeputyError('conflict', `${cause} in ${listOf(merged.conflicts)}. ${fix}`);
  }
  const next = merged ? await git.commit(merged.tree, [onto], descriptionOf(job).title) : onto;
  await jobs.apply(job.id, { type: 'cloneGone' });
  await removeClone(workspace);
  await workspaces.locked(job, () => moveBranch(workspace, git, head, next));
  const moved = await jobs.apply(job.id, { type: 'based', start: { ...startOf(job), commit: startsAt } });
  await workspaces.save(await offerCommit(needs, moved, base, startsAt));
}
