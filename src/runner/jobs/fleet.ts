import { DeputyError } from '../../core/errors.ts';
import { ACTIVE_STATUSES, isActive } from '../../core/job.ts';
import type { JobRecord } from '../../store/jobs.ts';
import type { Services } from '../services.ts';
import { withoutClone, withoutSession } from '../steps/briefing.ts';
import type { RunKey } from './engine.ts';

/** A runner that has not reported for three times this long is taken to be gone. */
export const PRESENCE_MS = 15_000;

/** Whether any runner can take the job. One whose project is a folder stays on the machine that has the folder. */
export function isDealtOut({ store }: Services, job: JobRecord): boolean {
  return store.db.shared && job.project.url !== undefined;
}

/**
 * Does `work` as the job's one writer, under the engine's lease with this number. Once another runner holds a later
 * lease, every transaction that `work` begins is refused.
 */
export async function underLease(
  services: Services,
  key: RunKey,
  lease: number,
  work: () => Promise<void>,
): Promise<void> {
  const { db, jobs, machine } = services.store;
  // An earlier run of the job, or one from before it went elsewhere, may still be at work here.
  await dropStaleSteps(services, key.job);
  const before = await jobs.get(key.job);
  if (!isDealtOut(services, before)) return work();

  const isOurs = (job: JobRecord): boolean =>
    job.run === key.run && isActive(job.status) && !(job.lease?.run === key.run && job.lease.number > lease);
  const job = await jobs.update(key.job, (now) =>
    isOurs(now)
      ? { ...(now.machine !== machine && leftBehind(now)), machine, lease: { run: key.run, number: lease } }
      : {},
  );
  if (!isOurs(job)) return;
  if (before.status === 'running' && before.machine !== machine && !before.parkedUntil) {
    await services.store.events.append(job.id, { type: 'job.moved', from: before.machine, to: machine });
  }
  await db.guarded(async () => {
    if ((await jobs.get(key.job)).machine === machine) return;
    throw new DeputyError('conflict', `#${key.job} has gone to another runner.`);
  }, work);
}

/** A job's clone and its agent's session are files on the machine that it leaves. */
export function leftBehind(job: JobRecord): Partial<JobRecord> {
  return { ...withoutClone(job), ...withoutSession(job) };
}

/** Ends the steps here whose job was stopped, steered or taken over from another machine. */
export async function dropStaleSteps({ store, live }: Services, onlyJob?: string): Promise<void> {
  for (const { job: id, run } of live.runs().filter(({ job }) => job === (onlyJob ?? job))) {
    const job = await store.jobs.get(id);
    if (job.run !== run || job.machine !== store.machine) await live.halt(id, run);
  }
}

export async function reportPresence({ store, settings, version }: Services): Promise<void> {
  const active = await store.jobs.list({ statuses: ACTIVE_STATUSES });
  await store.notes.set('runner', store.machine, {
    machine: store.machine,
    version,
    seenAt: new Date().toISOString(),
    jobs: active.filter((job) => job.machine === store.machine && job.status === 'running').length,
    slots: settings.lastGood().config.jobs.maxConcurrent,
  });
}
