import type { JobRecord } from '../../store/jobs.ts';
import { durationOf } from './job-view.ts';

/** What changes in a job's row to run it once more. */
export function nextRun(job: JobRecord): Partial<JobRecord> {
  return {
    status: 'queued',
    run: job.run + 1,
    engineRun: null,
    outcome: null,
    panel: undefined,
    progress: null,
    parkedUntil: null,
    terminal: undefined,
    workedMs: 0,
    earlierMs: durationOf(job),
    startedAt: null,
    endedAt: null,
    // What has landed is behind us: the next result is only what is new.
    ...(job.landing &&
      job.start &&
      job.work && { landing: null, start: { ...job.start, commit: job.work.head }, work: null, baseFailed: null }),
  };
}
