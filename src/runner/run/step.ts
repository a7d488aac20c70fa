import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError, messageOf } from '../../core/errors.ts';
import type { Outcome } from '../../core/job.ts';
import type { Disk } from '../../process/disk.ts';
import type { Store } from '../../store/store.ts';
import type { Jobs } from '../job/jobs.ts';
import { currentOf } from '../job/parts.ts';
import type { Job, Wait } from '../job/state.ts';
import type { Log } from '../log.ts';
import type { Governance } from '../oversight/governance.ts';
import { type CloneNeeds, ensureClone } from './clone.ts';

export interface StepNeeds extends CloneNeeds {
  disk: Disk;
  governance: Pick<Governance, 'assertFitForJobs'>;
  log: Log;
}

/** Runs `body` once for the request, on the job as it then stands. A result that `keep` rejects is not stored. */
export type Step = <T>(name: string, body: (job: Job) => T | Promise<T>, keep?: (value: T) => boolean) => Promise<T>;

/** Thrown through a method to end its job early. */
export class JobEnd extends Error {
  readonly outcome: Outcome;

  constructor(outcome: Outcome) {
    super(outcome.problem ?? outcome.status);
    this.outcome = outcome;
  }
}

/** Thrown through a method whose run is over: the job waits, is stopping, or has gone on in a newer run. */
export class RunOver extends Error {}

/** The wait before the first retry. Each further one waits five times as long. */
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 5 * 60_000;

/** The one wrapper of a step: it finds an earlier result, or gets a clone ready, tries, retries and stores. */
export function stepsOf(needs: StepNeeds, running: Job, signal: AbortSignal): Step {
  const { store, jobs, workspaces } = needs;
  return async <T>(name: string, body: (job: Job) => T | Promise<T>, keep?: (value: T) => boolean): Promise<T> => {
    const earlier = await storedResult<T>(store, running, name);
    if (earlier) return earlier.value;
    return withRetries(needs, running, signal, async () => {
      const job = await ensureClone(needs, await stillRunning(jobs, running), signal);
      let value: T;
      try {
        value = await body(job);
      } catch (error) {
        // Whatever an agent makes of a clone that was deleted under it, the step is tried again in a new one.
        if (!(error instanceof RunOver)) workspaces.assertClone(job);
        throw error;
      }
      signal.throwIfAborted();
      await stillRunning(jobs, running);
      if (keep?.(value) ?? true) await storeResult(store, running, name, value);
      return value;
    });
  };
}

export function storedResult<T>(store: Store, job: Job, name: string): Promise<{ value: T } | undefined> {
  return store.steps.get(job.id, currentOf(job).steps, name) as Promise<{ value: T } | undefined>;
}

/** A step calls this itself only where its result must be stored in one transaction with something else. */
export function storeResult(store: Store, job: Job, name: string, value: unknown): Promise<void> {
  return store.steps.save(job.id, currentOf(job).steps, name, value);
}

/** The job as it stands now, unless the run that it was in is over. */
export async function stillRunning(jobs: Jobs, { id, run }: Job): Promise<Job> {
  const job = await jobs.get(id);
  if (job.run.number !== run.number || job.run.state !== 'running') throw new RunOver();
  return job;
}

/** The caller then throws `RunOver`, outside any transaction. A new run takes the request up from its first step. */
export async function beginWait(jobs: Jobs, { id, run }: Job, wait: Wait): Promise<void> {
  await jobs.apply(id, { type: 'wait', run: run.number, wait });
}

/** Until it succeeds, or fails for a cause that will not pass by itself. */
async function withRetries<T>(needs: StepNeeds, job: Job, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  const { store, settings, disk, governance, log } = needs;
  for (let retries = 0, told = false; !signal.aborted; told = true) {
    try {
      disk.assertRoom();
      await governance.assertFitForJobs();
      return await attempt();
    } catch (error) {
      if (signal.aborted || error instanceof RunOver) break;
      const limits = settings.lastGood().config.jobs;
      const isFull = disk.isFull();
      if (!isFull && error instanceof JobEnd) throw error;
      if (!isFull && (!mayPass(error) || retries >= limits.retries)) throw failure(messageOf(error));

      const problem = messageOf(isFull ? disk.fullError() : error);
      void log('warning', 'step will be retried', { job: job.id, problem });
      if (!told) await store.events.append(job.id, { type: 'job.retrying', problem }).catch(console.error);
      const pause = isFull
        ? disk.waitForRoom(limits.diskWaitMinutes * 60_000, signal)
        : sleep(Math.min(FIRST_RETRY_MS * 5 ** retries++, LONGEST_RETRY_MS), true, { signal });
      if (!(await pause.catch(() => true))) throw failure(`${problem} Then resume the job.`);
    }
  }
  throw new RunOver();
}

export function failure(problem: string): JobEnd {
  return new JobEnd({ status: 'failed', problem });
}

function mayPass(error: unknown): boolean {
  return !(error instanceof DeputyError) || error.code === 'unavailable';
}
