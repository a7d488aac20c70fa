import { PLANNING_FOLDER, readStanding } from '../../methods/gsd/standing.ts';
import { carryIgnored, catchUp } from '../../workspace/catch-up.ts';
import { JobSite } from '../jobs/job-site.ts';
import { startOf } from '../jobs/job-view.ts';
import type { Services } from '../services.ts';
import { storeWork } from '../steps/work-steps.ts';

/** The turn in which the agent settles a conflict with the owner's branch. */
export const CATCH_UP = 'catch-up';

/** Before a lasting job's order begins, gives its clone what the owner has done since. Returns a commit that conflicts. */
export async function catchUpForOrder(services: Services, id: string): Promise<string | undefined> {
  const { jobs } = services.store;
  let job = await jobs.get(id);
  if (!job.queue || job.methodDone || Object.keys(job.turns).some((name) => name !== CATCH_UP)) return undefined;
  let conflict: string | undefined;
  if (job.queue.current > 1) {
    await storeWork(services, job);
    const site = new JobSite(services, job);
    const start = await site.locked(() => catchUp(site.workspace, startOf(job)));
    if ('conflict' in start) conflict = start.conflict;
    else if (start.commit !== job.start?.commit) {
      await storeWork(services, await jobs.update(id, () => ({ start, baseFailed: null })));
    } else await jobs.update(id, () => ({ start }));
    job = await jobs.get(id);
  }
  const site = new JobSite(services, job);
  await site.locked(() => carryIgnored(site.workspace, startOf(job), PLANNING_FOLDER));
  const wasPlanned = readStanding(site.workspace.clone) !== null;
  await jobs.update(id, ({ brief }) => ({
    brief: brief?.gsd ? { ...brief, gsd: { ...brief.gsd, wasPlanned } } : brief,
  }));
  return conflict;
}
