import { existsSync } from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import type { Outcome } from '../../core/job.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import { resultOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { Log } from '../log.ts';
import type { Evidence } from '../oversight/evidence.ts';
import type { CloneNeeds } from './clone.ts';

export interface EndingNeeds extends Omit<CloneNeeds, 'settings'> {
  evidence: Pick<Evidence, 'trySave'>;
  log: Log;
}

/** Ends a job early, keeping on its branch whatever the agent had done. */
export async function cutJobShort(needs: EndingNeeds, job: Job, cause: Outcome): Promise<void> {
  const { store, jobs, workspaces, sandboxes } = needs;
  let { problem } = cause;
  const workspace = workspaces.of(job);
  try {
    if (job.machine === store.machine) await sandboxes.close(job);
    if (job.machine === store.machine && job.workspace.hasClone) {
      // Of a project that is gone, this says so better than git does.
      if (!existsSync(workspace.project.path)) workspaces.assertReachable(job);
      await workspaces.save(job);
    }
  } catch (error) {
    const unsaved = messageOf(error);
    if (unsaved !== problem) problem = `${problem ?? ''} Its latest work is not on the branch: ${unsaved}`.trim();
    if (cloneExists(workspace)) problem = `${problem} The job's files are kept in ${workspace.clone}.`;
  }
  if (job.machine === store.machine) await workspaces.dropEmptyBranch(await jobs.get(job.id));
  const outcome = await store.redact({ ...cause, problem });
  await afterEnd(needs, await jobs.apply(job.id, { type: 'cutShort', run: job.run.number, outcome }));
}

export async function afterEnd({ evidence, log }: EndingNeeds, job: Job): Promise<void> {
  const { status, problem } = resultOf(job)?.outcome ?? {};
  if (!status) return;
  void log(status === 'failed' ? 'warning' : 'info', 'job ended', { job: job.id, status, problem });
  await evidence.trySave(job.id);
}
