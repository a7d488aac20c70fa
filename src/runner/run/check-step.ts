import type { CheckReport } from '../../core/work.ts';
import type { Disk } from '../../process/disk.ts';
import { locate } from '../../process/search-path.ts';
import { checkCommit } from '../../workspace/checks.ts';
import { startOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { CloneNeeds } from './clone.ts';

export interface CheckNeeds extends CloneNeeds {
  disk: Disk;
}

/** Saves the job's work and checks it. Null if it changed nothing. */
export async function checkWork(
  needs: CheckNeeds,
  job: Job,
  signal: AbortSignal,
  { evenUnchanged = false, justSaved = false } = {},
): Promise<CheckReport | null> {
  const { store, jobs, workspaces, disk } = needs;
  const work = (justSaved && job.workspace.work) || (await workspaces.save(job));
  if (work.files.length === 0 && !taskOf(job).method.brief?.shipsInto && !evenUnchanged) return null;
  const earlier = job.workspace.checks;
  if (earlier?.status === 'passed' && earlier.commit === work.head) return earlier;

  let report = await checkAt(needs, job, work.head, signal);
  if (report.status === 'failed') {
    const base = await checkAt(needs, job, startOf(job).commit, signal);
    report = { ...report, baseFailed: base.status === 'none' ? undefined : base.status === 'failed' };
    // A check that ran out of room has not failed.
    disk.assertRoom();
  }
  const checks = await store.redact(report);
  await jobs.apply(job.id, { type: 'checked', checks });
  return checks;
}

export function checkAt(needs: CheckNeeds, job: Job, commit: string, signal: AbortSignal): Promise<CheckReport> {
  const { settings, workspaces, sandboxes } = needs;
  const canRun = (program: string): boolean => locate(program, settings.lastGood().env) !== undefined;
  const run = sandboxes.scripts(job, signal);
  return checkCommit(workspaces.of(job), startOf(job), commit, workspaces.settingsOf(job), run, canRun);
}
