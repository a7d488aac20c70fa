import { mkdirSync } from 'node:fs';
import type { Store } from '../../store/store.ts';
import { createWorkspace, reopenWorkspace } from '../../workspace/create.ts';
import { postdateIndex } from '../../workspace/index-date.ts';
import { runSetup } from '../../workspace/setup.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import type { Jobs } from '../job/jobs.ts';
import { taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { SettingsFile } from '../settings.ts';
import type { Sandboxes } from './sandboxes.ts';
import type { Workspaces } from './workspaces.ts';

export interface CloneNeeds {
  store: Store;
  jobs: Jobs;
  settings: SettingsFile;
  workspaces: Workspaces;
  sandboxes: Sandboxes;
}

/** Makes the job's clone, or makes it again if it is gone, and runs the project's set-up in it. */
export async function ensureClone(needs: CloneNeeds, job: Job, signal: AbortSignal): Promise<Job> {
  const { jobs, workspaces, sandboxes } = needs;
  const workspace = workspaces.of(job);
  const { method } = taskOf(job);
  workspaces.assertReachable(job);
  if (job.project.none) mkdirSync(job.project.path, { recursive: true });
  if (job.workspace.hasClone && cloneExists(workspace)) return job;
  if (job.workspace.hasClone) await jobs.apply(job.id, { type: 'cloneGone' });

  const earlier = job.workspace.start;
  if (earlier) {
    await workspaces.openBranch(job);
    await workspaces.locked(job, () => reopenWorkspace(workspace, earlier));
  }
  const start =
    earlier ?? (await workspaces.locked(job, () => createWorkspace(workspace, method.subject !== undefined)));
  if (!earlier) await jobs.apply(job.id, { type: 'based', start });
  await runSetup(workspace, start, sandboxes.scripts(job, signal));
  postdateIndex(workspace.clone);
  // With the run that it was given in, so that a run which is over by now cannot pass for its successor.
  return { ...(await jobs.apply(job.id, { type: 'cloned' })), run: job.run };
}
