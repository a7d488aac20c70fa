import { maySteer } from '../../core/access.ts';
import { savedPlanPath } from '../../core/brief.ts';
import type { Caller } from '../../core/job.ts';
import type { Project } from '../../core/work.ts';
import type { Method, Methods } from '../../methods/method.ts';
import { meantPlan, type SavedPlan } from '../../methods/plans.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import type { Admitted, MethodRequest } from '../../methods/workflows/workflow.ts';
import { planReference } from '../../routing/plan-reference.ts';
import { ownerGit } from '../../workspace/workspace.ts';
import { isEnded, taskOf } from '../job/parts.ts';
import type { Job, MethodChoice } from '../job/state.ts';
import type { Workspaces } from '../run/workspaces.ts';
import type { TargetNeeds } from './target.ts';

export interface MethodNeeds extends TargetNeeds {
  methods: Methods;
  workspaces: Workspaces;
}

/** Lets the method's workflow refuse the request, brief the job, or hand it to another method. */
export async function settleMethod(
  needs: MethodNeeds,
  asked: Method,
  given: Pick<MethodRequest, 'task' | 'context' | 'project' | 'agent'>,
  caller: Caller,
): Promise<Pick<MethodChoice, 'name' | 'brief' | 'prepared'>> {
  const { config, env } = needs.settings.current();
  const plans = async (): Promise<SavedPlan[]> =>
    (await savedPlans(needs, caller)).filter(({ project }) => project.path === given.project.path);
  const admit = async ({ workflow }: Method): Promise<Admitted> =>
    (await WORKFLOWS[workflow].admit?.({ ...given, config, env, plans })) ?? {};

  const first = await admit(asked);
  const method = first.method ? needs.methods.find(first.method) : asked;
  const { brief, prepared } = method === asked ? first : await admit(method);
  return {
    name: method.name,
    brief: { ...first.brief, ...brief },
    prepared: prepared === undefined ? undefined : needs.store.vault.seal(prepared),
  };
}

/** "Build that plan" is about the plan's project, whatever the conversation has turned to since. */
export async function projectOfPlan(needs: MethodNeeds, task: string, caller: Caller): Promise<Project | undefined> {
  const reference = planReference(task);
  return reference && meantPlan(reference, await savedPlans(needs, caller))?.project;
}

/** The plans that the caller may see, newest first. */
async function savedPlans(needs: MethodNeeds, caller: Caller): Promise<SavedPlan[]> {
  const { config } = needs.settings.current();
  return (await needs.jobs.list({})).flatMap((job) => {
    const { id, project, landing } = job;
    const { text: task, from, method } = taskOf(job);
    const { brief } = method;
    const isReady = isEnded(job);
    const files = job.workspace.work?.files.map((file) => file.path) ?? [];
    const path = savedPlanPath(brief, files) ?? (isReady ? undefined : brief?.planPath);
    if (!path || landing?.state === 'discarded' || !maySteer(config, caller, from.name)) return [];
    return { job: id, task, project, path, isReady, read: () => readResult(needs, job, path) };
  });
}

async function readResult(needs: MethodNeeds, job: Job, path: string): Promise<string | undefined> {
  const { start, work } = job.workspace;
  if (!start || !work) return undefined;
  return ownerGit(await needs.workspaces.openBranch(job), start).read(work.head, path);
}
