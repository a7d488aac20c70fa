import { DeputyError } from '../../core/errors.ts';
import type { Jobs } from '../job/jobs.ts';
import type { SettingsFile } from '../settings.ts';

const MINUTE_MS = 60_000;

/** Refuses one more job past the queue's length or the requester's rate. Call it in the transaction that adds the job. */
export async function assertRoomForJob(
  { jobs, settings }: { jobs: Jobs; settings: SettingsFile },
  requester: string,
): Promise<void> {
  const { maxQueued, maxWaiting, maxPerMinute } = settings.current().config.jobs;
  if ((await jobs.runs(['queued'])).length >= maxQueued) {
    const fix = 'Wait, stop some, or raise "jobs.maxQueued" in config.json.';
    throw new DeputyError('refused', `The queue is full: ${maxQueued} jobs are waiting to start. ${fix}`);
  }
  if ((await jobs.runs(['waiting'])).length >= maxWaiting) {
    const fix = 'Stop some, or raise "jobs.maxWaiting" in config.json.';
    throw new DeputyError(
      'refused',
      `The backlog is full: ${maxWaiting} jobs wait for a time, a job or a person. ${fix}`,
    );
  }
  const [earlier] = await jobs.list({ requester, skip: maxPerMinute - 1, limit: 1 });
  const waitMs = earlier ? Date.parse(earlier.createdAt) + MINUTE_MS - Date.now() : 0;
  if (waitMs > 0) {
    const fix = `Try again in ${Math.ceil(waitMs / 1000)} s, or raise "jobs.maxPerMinute" in config.json.`;
    throw new DeputyError(
      'refused',
      `You have started ${maxPerMinute} jobs within a minute, which is the limit. ${fix}`,
    );
  }
}
