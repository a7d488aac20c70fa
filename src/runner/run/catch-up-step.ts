import { carryIgnored, catchUp } from '../../workspace/catch-up.ts';
import { startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { CloneNeeds } from './clone.ts';

/** Gives the clone what the owner has done since the job's last task. Returns a commit that conflicts with its work. */
export async function catchUpWithOwner(
  { jobs, workspaces }: Pick<CloneNeeds, 'jobs' | 'workspaces'>,
  before: Job,
  ignored: string,
): Promise<string | null> {
  const workspace = workspaces.of(before);
  let job = before;
  let conflict: string | null = null;
  if (job.task > 1) {
    await workspaces.save(job);
    const start = await workspaces.locked(job, () => catchUp(workspace, startOf(before)));
    if ('conflict' in start) conflict = start.conflict;
    else job = await jobs.apply(job.id, { type: 'based', start });
    if (startOf(job).commit !== startOf(before).commit) await workspaces.save(job);
  }
  await workspaces.locked(job, () => carryIgnored(workspace, startOf(job), ignored));
  return conflict;
}
