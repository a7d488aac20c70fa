import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError, messageOf } from '../../core/errors.ts';
import { isActive, type Outcome } from '../../core/job.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { RunKey, Steps } from '../jobs/engine.ts';
import { JobEnd } from '../jobs/job-end.ts';
import type { Services } from '../services.ts';

type Body<T> = (job: JobRecord, signal: AbortSignal) => Promise<T>;
type Result<T> = { value: T } | { end: Outcome } | { retired: true };

export type Step = <T>(name: string, body: Body<T>) => Promise<T>;

/** A newer run has taken the job over. This one leaves without a word. */
export class Retired extends Error {}

/** The wait before the first retry. Each further one waits five times as long. */
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 5 * 60_000;

/** A step's failure is stored as its result: the engine would retry any failure, also one that cannot pass. */
export function durableSteps(services: Services, key: RunKey, steps: Steps): Step {
  return async (name, body) => {
    const result = await steps.run(name, () =>
      services.live.run(key, name, (signal) => persist(services, key, body, signal)),
    );
    if ('retired' in result) throw new Retired();
    if ('end' in result) throw new JobEnd(result.end);
    return result.value;
  };
}

/** Runs the body until it succeeds, or fails for a cause that will not pass by itself. */
async function persist<T>(services: Services, key: RunKey, body: Body<T>, signal: AbortSignal): Promise<Result<T>> {
  const { store, settings, disk, governance, redact, log } = services;
  const failed = async (problem: string): Promise<Result<T>> => ({ end: await redact({ status: 'failed', problem }) });

  for (let retries = 0, told = false; !signal.aborted; told = true) {
    const job = await store.jobs.get(key.job);
    if (job.run !== key.run || !isActive(job.status)) break;
    if (job.stopping) return { end: { status: 'stopped' } };
    try {
      disk.assertRoom();
      await governance.assertFitForJobs();
      return { value: await body(job, signal) };
    } catch (error) {
      if (signal.aborted) break;
      const limits = settings.lastGood().config.jobs;
      const isFull = disk.isFull();
      if (error instanceof JobEnd && !isFull) return { end: await redact(error.outcome) };
      if (!isFull && (!mayPass(error) || retries >= limits.retries)) return failed(messageOf(error));

      const problem = messageOf(isFull ? disk.fullError() : error);
      void log('warning', 'step will be retried', { ...key, problem });
      if (!told) await store.events.append(job.id, { type: 'job.retrying', problem }).catch(console.error);
      const pause = isFull
        ? disk.waitForRoom(limits.diskWaitMinutes * 60_000, signal)
        : sleep(Math.min(FIRST_RETRY_MS * 5 ** retries++, LONGEST_RETRY_MS), true, { signal });
      if (!(await pause.catch(() => true))) return failed(`${problem} Then resume the job.`);
    }
  }
  return { retired: true };
}

function mayPass(error: unknown): boolean {
  return !(error instanceof DeputyError) || error.code === 'unavailable';
}
