import { mkdirSync } from 'node:fs';
import type { CheckReport, Work } from '../../core/work.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { collectWork } from '../../workspace/collect.ts';
import { createWorkspace, reopenWorkspace } from '../../workspace/create.ts';
import { postdateIndex } from '../../workspace/index-date.ts';
import { runSetup } from '../../workspace/setup.ts';
import { layStandIns } from '../../workspace/stand-ins.ts';
import { cloneExists } from '../../workspace/workspace.ts';
import { JobSite } from '../jobs/job-site.ts';
import { startOf } from '../jobs/job-view.ts';
import type { Services } from '../services.ts';
import { withoutClone } from './briefing.ts';

export async function prepareWorkspace(services: Services, job: JobRecord, signal: AbortSignal): Promise<void> {
  const running = await services.store.jobs.update(job.id, ({ startedAt }) => ({
    status: 'running',
    startedAt: startedAt ?? new Date().toISOString(),
  }));
  await ensureWorkspace(services, running, signal);
}

/** Makes the job's clone, or makes it again if it is gone, and runs the project's set-up in it. */
export async function ensureWorkspace(services: Services, job: JobRecord, signal: AbortSignal): Promise<JobRecord> {
  const { store } = services;
  const site = new JobSite(services, job);
  site.assertReachable();
  if (job.project.none) mkdirSync(job.project.path, { recursive: true });
  if (job.hasClone && cloneExists(site.workspace)) return job;
  if (job.hasClone) await store.jobs.update(job.id, withoutClone);

  const earlier = job.start;
  if (earlier) {
    await site.locked(() => site.fetchBranch().then(() => reopenWorkspace(site.workspace, earlier)));
  } else {
    const start = await site.locked(() => createWorkspace(site.workspace, job.subject !== undefined));
    await store.db.atomically(async () => {
      await store.jobs.update(job.id, () => ({ start }));
      await store.events.append(job.id, { type: 'workspace.ready', start });
    });
  }
  await runSetup(site.workspace, startOf(await store.jobs.get(job.id)), site.scripts(signal));
  if (job.sandboxed && process.platform === 'linux') layStandIns(site.workspace.clone);
  postdateIndex(site.workspace.clone);
  return store.jobs.update(job.id, () => ({ hasClone: true }));
}

/** Brings the clone's work home to the job's branch. Checks of an earlier commit no longer count. */
export async function storeWork(services: Services, job: JobRecord): Promise<Work> {
  const site = new JobSite(services, job);
  if (job.unsaved) site.assertClone();
  const found = await site.locked(async () => {
    const collected = await collectWork(site.workspace, startOf(job), site.project.check);
    await site.shareBranch();
    return collected;
  });
  const work = { ...found, commits: await services.redact(found.commits) };
  await services.store.jobs.update(job.id, (now) => ({
    work,
    unsaved: null,
    checks: now.work?.head === work.head ? now.checks : null,
  }));
  return work;
}

export async function checkWork(
  services: Services,
  job: JobRecord,
  signal: AbortSignal,
  { evenUnchanged = false, justStored = false } = {},
): Promise<CheckReport | null> {
  const { store } = services;
  const work = (justStored && job.work) || (await storeWork(services, job));
  if (work.files.length === 0 && !job.brief?.shipsInto && !evenUnchanged) return null;
  // Most commands of a lasting job only read, and should not wait for checks that this very commit has passed.
  if (job.queue && job.checks?.status === 'passed' && job.checks.commit === work.head) return job.checks;

  const site = new JobSite(services, job);
  const start = startOf(job);
  let report = await site.check(start, work.head, signal);
  let { baseFailed } = job;
  if (report.status === 'failed') {
    baseFailed ??= (await site.check(start, start.commit, signal)).status === 'failed';
    report = { ...report, baseFailed };
  }
  // A check that ran out of room has not failed.
  if (report.status === 'failed') services.disk.assertRoom();
  const checks = await services.redact(report);
  await store.db.atomically(async () => {
    await store.jobs.update(job.id, () => ({ checks, baseFailed }));
    await store.events.append(job.id, { type: 'check.finished', report: checks });
  });
  return checks;
}
