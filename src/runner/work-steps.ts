import type { CheckReport, Work } from '../core/work.ts';
import type { JobRecord } from '../store/jobs.ts';
import { checkCommit } from '../workspace/checks.ts';
import { collectWork } from '../workspace/collect.ts';
import { createWorkspace, reopenWorkspace } from '../workspace/create.ts';
import { runSetup } from '../workspace/setup.ts';
import { JobSite } from './job-site.ts';
import { startOf } from './job-view.ts';
import { assertAllowed } from './projects.ts';
import type { Services } from './services.ts';

/** Makes the job's clone, or makes it again if it was cleaned up, and runs the project's set-up in it. */
export async function prepareWorkspace(services: Services, job: JobRecord, signal: AbortSignal): Promise<void> {
  const { store, settings } = services;
  const site = new JobSite(services, job);
  assertAllowed(settings.lastGood().config.projectRoots, job.project.path);
  await store.jobs.update(job.id, ({ startedAt }) => ({
    status: 'running',
    startedAt: startedAt ?? new Date().toISOString(),
  }));
  const earlier = job.start;
  if (earlier) {
    await site.locked(() => reopenWorkspace(site.workspace, earlier));
  } else {
    const start = await site.locked(() => createWorkspace(site.workspace));
    await store.db.atomically(async () => {
      await store.jobs.update(job.id, () => ({ start }));
      await store.events.append(job.id, { type: 'workspace.ready', start });
    });
  }
  if (job.hasClone) return;
  await runSetup(site.workspace, startOf(await store.jobs.get(job.id)), site.scripts(signal));
  await store.jobs.update(job.id, () => ({ hasClone: true }));
}

/** Brings the clone's work home to the job's branch. Checks of an earlier commit no longer count. */
export async function storeWork(services: Services, job: JobRecord): Promise<Work> {
  const site = new JobSite(services, job);
  const found = await site.locked(() => collectWork(site.workspace, startOf(job), site.project.check));
  const work = { ...found, commits: await services.redact(found.commits) };
  await services.store.jobs.update(job.id, (now) => ({
    work,
    checks: now.work?.head === work.head ? now.checks : null,
  }));
  return work;
}

export async function checkWork(services: Services, job: JobRecord, signal: AbortSignal): Promise<CheckReport | null> {
  const { store } = services;
  const work = await storeWork(services, job);
  if (work.files.length === 0) return null;

  const site = new JobSite(services, job);
  const start = startOf(job);
  const run = site.scripts(signal);
  let report = await checkCommit(site.workspace, start, work.head, site.project, run);
  let { baseFailed } = job;
  if (report.status === 'failed') {
    baseFailed ??= (await checkCommit(site.workspace, start, start.commit, site.project, run)).status === 'failed';
    report = { ...report, baseFailed };
  }
  const checks = await services.redact(report);
  await store.db.atomically(async () => {
    await store.jobs.update(job.id, () => ({ checks, baseFailed }));
    await store.events.append(job.id, { type: 'check.finished', report: checks });
  });
  return checks;
}
