import type { CheckReport, StartingPoint, Work } from '../../core/work.ts';
import { type Change, loseClone } from './queue.ts';

/** What has happened to a job's files. It is true whichever run saw it, so none of it names a run. */
export const workspace = {
  /** The job has its first starting point, or has caught up with a later one. */
  based({ job, events }: Change, { start }: { start: StartingPoint }): void {
    if (!job.workspace.start) events.push({ type: 'workspace.ready', start });
    job.workspace.start = start;
  },

  cloned({ job }: Change, _: object): void {
    job.workspace.hasClone = true;
  },

  cloneGone({ job }: Change, _: object): void {
    loseClone(job);
  },

  /** The clone's work is on the job's branch. Checks of an earlier commit no longer count. */
  saved({ job }: Change, { work }: { work: Work }): void {
    if (job.workspace.work?.head !== work.head) job.workspace.checks = null;
    job.workspace.work = work;
    job.workspace.unsaved = false;
  },

  checked({ job, events }: Change, { checks }: { checks: CheckReport }): void {
    job.workspace.checks = checks;
    events.push({ type: 'check.finished', report: checks });
  },

  /** Takes the next checkpoint's number. */
  checkpoint({ job }: Change, _: object): void {
    job.workspace.checkpoints++;
  },
};
