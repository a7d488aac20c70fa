import { maySteer } from '../../core/access.ts';
import { savedPlanPath } from '../../core/brief.ts';
import { type Caller, isActive } from '../../core/job.ts';
import type { Project } from '../../core/work.ts';
import type { Method } from '../../methods/method.ts';
import { meantPlan, type SavedPlan } from '../../methods/plans.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import type { Admitted, MethodRequest } from '../../methods/workflows/workflow.ts';
import { planReference } from '../../routing/plan-reference.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { ownerGit } from '../../workspace/workspace.ts';
import { JobSite } from '../jobs/job-site.ts';
import type { Services } from '../services.ts';

/** Lets the method's workflow refuse the request, brief the job, or hand it to another method. */
export async function settleMethod(
  services: Services,
  asked: Method,
  given: Pick<MethodRequest, 'task' | 'context' | 'project' | 'agent'>,
  caller: Caller,
): Promise<Pick<JobRecord, 'method' | 'brief' | 'enclosure'>> {
  const { config, env } = services.settings.current();
  const plans = async (): Promise<SavedPlan[]> =>
    (await savedPlans(services, caller)).filter(({ project }) => project.path === given.project.path);
  const admit = async ({ workflow }: Method): Promise<Admitted> =>
    (await WORKFLOWS[workflow].admit?.({ ...given, config, env, plans })) ?? {};

  const first = await admit(asked);
  const method = first.method ? services.methods.find(first.method) : asked;
  const { brief, enclosure } = method === asked ? first : await admit(method);
  return {
    method: method.name,
    brief: { ...first.brief, ...brief },
    enclosure: enclosure === undefined ? undefined : services.store.vault.seal(enclosure),
  };
}

/** "Build that plan" is about the plan's project, whatever the conversation has turned to since. */
export async function projectOfPlan(services: Services, task: string, caller: Caller): Promise<Project | undefined> {
  const reference = planReference(task);
  return reference && meantPlan(reference, await savedPlans(services, caller))?.project;
}

/** The plans that the caller may see, newest first. */
async function savedPlans(services: Services, caller: Caller): Promise<SavedPlan[]> {
  const { config } = services.settings.current();
  return (await services.store.jobs.list({})).flatMap((job) => {
    const { id, task, project, brief, work, status, landing } = job;
    const isReady = !isActive(status);
    const files = work?.files.map((file) => file.path) ?? [];
    const path = savedPlanPath(brief, files) ?? (isReady ? undefined : brief?.planPath);
    if (!path || landing?.state === 'discarded' || !maySteer(config, caller, job.requester)) return [];
    return { job: id, task, project, path, isReady, read: () => readResult(services, job, path) };
  });
}

async function readResult(services: Services, job: JobRecord, path: string): Promise<string | undefined> {
  if (!job.start || !job.work) return undefined;
  const site = new JobSite(services, job);
  site.assertReachable();
  if (job.project.url) await site.locked(() => site.fetchBranch());
  return ownerGit(site.workspace, job.start).read(job.work.head, path);
}
