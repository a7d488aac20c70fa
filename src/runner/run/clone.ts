import { mkdirSync } from 'node:fs';
import { savedProfile } from '../../project/profile.ts';
import type { Store } from '../../store/store.ts';
import { createWorkspace, reopenWorkspace } from '../../workspace/create.ts';
import { postdateIndex } from '../../workspace/index-date.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import type { Jobs } from '../job/jobs.ts';
import { startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { beginningOf } from './beginning.ts';
import { footingOf } from './earlier-jobs.ts';
import { profileClone, type ReadinessNeeds, readyClone } from './readiness.ts';

export interface CloneNeeds extends ReadinessNeeds {
  store: Store;
  jobs: Jobs;
}

/** Makes the job's clone, or makes it again if it is gone, and gets it ready for work. */
export async function ensureClone(needs: CloneNeeds, job: Job, signal: AbortSignal): Promise<Job> {
  const { jobs, workspaces } = needs;
  const workspace = workspaces.of(job);
  workspaces.assertReachable(job);
  if (job.project.none) mkdirSync(job.project.path, { recursive: true });
  if (job.workspace.hasClone && cloneExists(workspace)) {
    if (!savedProfile(workspace)) await profileClone(workspace, startOf(job));
    return job;
  }
  if (job.workspace.hasClone) await jobs.apply(job.id, { type: 'cloneGone' });

  // With a start already, this only brings the earlier jobs' commits to a machine that lacks them.
  const footing = job.workspace.start && !job.project.url ? undefined : await footingOf(needs, job);
  if (footing && !job.workspace.start) await jobs.apply(job.id, { type: 'based', ...footing });
  const earlier = job.workspace.start ?? footing?.start;
  if (earlier) {
    await workspaces.openBranch(job);
    await workspaces.locked(job, () => reopenWorkspace(workspace, earlier, job.workspace.work?.head));
  }
  const beginning = earlier ? {} : await beginningOf(workspaces, job);
  const start = earlier ?? (await workspaces.locked(job, () => createWorkspace(workspace, beginning)));
  if (!earlier) await jobs.apply(job.id, { type: 'based', start });
  await readyClone(needs, job, start, signal);
  postdateIndex(workspace.clone);
  // With the run that it was given in, so that a run which is over by now cannot pass for its successor.
  return { ...(await jobs.apply(job.id, { type: 'cloned' })), run: job.run };
}
