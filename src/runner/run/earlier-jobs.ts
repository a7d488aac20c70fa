import type { StartingPoint } from '../../core/work.ts';
import { moveBranch } from '../../workspace/branch.ts';
import { combined } from '../../workspace/stack.ts';
import { targetHead } from '../../workspace/target.ts';
import { mergeTrees } from '../../workspace/three-way.ts';
import { branchHead, offeredRef, ownerGit } from '../../workspace/workspace.ts';
import type { Jobs } from '../job/jobs.ts';
import { headOf, startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { Workspaces } from './workspaces.ts';

// A job that comes after others in its project builds on their results, merged or not.

interface Needs {
  jobs: Jobs;
  workspaces: Workspaces;
}

/** `builtOn` has each earlier job's commit, by its number. */
interface Footing {
  start: StartingPoint;
  builtOn: Record<string, string>;
}

/** Where the job starts if work that it comes after is not merged yet. It also brings that work to this machine. */
export async function footingOf({ jobs, workspaces }: Needs, job: Job): Promise<Footing | undefined> {
  const all = await Promise.all((job.after ?? []).map((id) => jobs.get(id)));
  const earlier = all.filter(({ project, workspace }) => project.path === job.project.path && workspace.start);
  const isMerged = (one: Job): boolean => one.landing?.state === 'merged' && !job.workspace.builtOn?.[one.id];
  // One that changed nothing may still stand on another that did.
  const unmerged = earlier.filter(
    (one) => !isMerged(one) && (one.workspace.work?.files.length || one.workspace.builtOn),
  );
  const [first] = unmerged;
  if (!first) return undefined;
  for (const one of unmerged) await workspaces.openBranch(one);

  const workspace = workspaces.of(job);
  const { kind, target, subfolder, fetchedFrom, hasRemote } = startOf(first);
  const start: StartingPoint = {
    kind,
    target,
    subfolder,
    fetchedFrom,
    hasRemote,
    commit: headOf(first),
    uncommitted: 0,
    notes: [],
  };
  const commit = await workspaces.locked(job, async () => {
    const merged = earlier.some(isMerged) && (await targetHead(workspace, startOf(first)));
    return combined(ownerGit(workspace, start), [
      ...unmerged.map(headOf),
      ...(typeof merged === 'string' ? [merged] : []),
    ]);
  });
  const inherited = unmerged.flatMap((one) => Object.entries(one.workspace.builtOn ?? {}));
  const own = unmerged.filter((one) => one.workspace.work?.files.length).map((one) => [one.id, headOf(one)]);
  return { start: { ...start, commit }, builtOn: Object.fromEntries([...inherited, ...own]) };
}

/** Brings the earlier jobs' newer work under this one's. Returns the commit that the agent must merge, if they conflict. */
export async function carryChanges(needs: Needs, job: Job): Promise<string | null> {
  const { workspaces } = needs;
  const footing = await footingOf(needs, job);
  const start = startOf(job);
  if (!footing || footing.start.commit === start.commit) return null;
  const base = footing.start.commit;
  const workspace = workspaces.of(job);
  const git = ownerGit(workspace, start);
  const { head } = await workspaces.save(job);
  const carried = await workspaces.locked(job, async () => {
    const offered = await git.resolve(offeredRef(workspace));
    // The agent has settled the conflict, with an equal commit if several jobs had to be joined.
    if (offered && (await git.isAncestor(offered, head)) && (await git.isAncestor(base, offered))) return head;
    const merged = await mergeTrees(git, head, base, start.commit);
    if ('tree' in merged) return git.commit(merged.tree, [head, base], 'Take in the change to an earlier job');
    await git.run(['update-ref', offeredRef(workspace), base]);
    return undefined;
  });
  if (!carried) return base;
  await moveOnto(needs, job, carried, { ...footing, start: { ...start, commit: base } });
  return null;
}

/** Puts the job's branch, and then its clone, at a commit that was made elsewhere. */
export async function moveOnto(
  { jobs, workspaces }: Needs,
  job: Job,
  commit: string,
  footing: Partial<Footing> & Pick<Footing, 'start'>,
): Promise<void> {
  const workspace = workspaces.of(job);
  const git = ownerGit(workspace, footing.start);
  await workspaces.locked(job, async () => {
    await moveBranch(workspace, git, await branchHead(workspace, git), commit);
    await git.run(['update-ref', '-d', offeredRef(workspace)]);
  });
  await workspaces.save(await jobs.apply(job.id, { type: 'based', ...footing }));
}
