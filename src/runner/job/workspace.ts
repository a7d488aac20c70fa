import type { CheckReport } from '../../core/checks.ts';
import type { StartingPoint, Work } from '../../core/work.ts';
import { type Change, loseClone } from './queue.ts';

/** What has happened to a job's files. It is true whichever run saw it, so none of it names a run. */
export const workspace = {
  /** The job has its first starting point, or has caught up with a later one. */
  based({ job, events }: Change, { start, builtOn }: { start: StartingPoint; builtOn?: Record<string, string> }): void {
    job.workspace.builtOn = builtOn ?? job.workspace.builtOn;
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
    job.workspace.work = withWarningsOf(job.workspace.checks, work);
    job.workspace.unsaved = false;
  },

  checked({ job, events }: Change, { checks }: { checks: CheckReport }): void {
    const { work, checks: earlier } = job.workspace;
    job.workspace.work = work && withWarningsOf(checks, work, earlier);
    job.workspace.checks = checks;
    events.push({ type: 'check.finished', report: checks });
  },

  /** Takes the next checkpoint's number. */
  checkpoint({ job }: Change, _: object): void {
    job.workspace.checkpoints++;
  },
};

/** What the checks warn of comes first, in place of what the `earlier` ones did. */
function withWarningsOf(checks: CheckReport | null, work: Work, earlier = checks): Work {
  const own = work.warnings.filter(({ kind }) => !earlier?.warnings?.some((one) => one.kind === kind));
  return { ...work, warnings: [...(checks?.warnings ?? []), ...own] };
}
