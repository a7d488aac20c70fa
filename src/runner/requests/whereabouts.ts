import { join } from 'node:path';
import type { Config } from '../../core/config.ts';
import { DeputyError } from '../../core/errors.ts';
import type { Caller } from '../../core/job.ts';
import type { Subject } from '../../core/panel.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Project } from '../../core/work.ts';
import type { Workflow } from '../../methods/workflows/workflow.ts';
import { referenceIn } from '../../routing/pull-request.ts';
import { speakerKey } from '../../store/keyed-values.ts';
import { isEnded, openRequests } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { resolveProject } from '../projects.ts';
import type { AskedTask } from './asked.ts';
import { type MethodNeeds, projectOfPlan } from './method-choice.ts';
import { projectsAt } from './origin.ts';
import { developedJob, folderOfTarget, namedJob, subjectOf } from './target.ts';

/** Where a task is done. With `within`, in that job and on its work, so that there is one branch to merge. */
interface Whereabouts {
  project: Project;
  subject?: Subject;
  within?: string;
}

/** Where the task is to be done, or the projects to pick from. */
export async function findWhereabouts(
  needs: MethodNeeds & { paths: DeputyPaths },
  workflow: Workflow,
  request: AskedTask,
  caller: Caller,
): Promise<Whereabouts | Project[]> {
  const { looksAt } = workflow;
  const { task } = request;
  const named = await namedJob(needs, looksAt, task, caller);
  if (named) return inJob(named);

  const { config } = needs.settings.current();
  const { cwd } = caller;
  const linked = request.project || looksAt ? [] : await projectsLinked(config, task);
  if (linked[0]) return linked.length > 1 ? linked : { project: linked[0] };
  const planned = await projectOfPlan(needs, task, caller);
  const hints = {
    named: request.project ?? (looksAt === 'target' ? folderOfTarget(config, task, cwd) : undefined),
    task,
    cwd,
    remembered: planned?.path ?? (await needs.store.lastProjects.get(speakerKey(caller))),
  };
  const needsNone = workflow.project === 'optional' && !request.project;
  let projects: Project[] = [];
  try {
    projects = resolveProject(config, hints);
  } catch (error) {
    // Standing in a folder that Deputy may not work in is no reason to refuse a question.
    if (!needsNone || !(error instanceof DeputyError)) throw error;
  }
  const [project] = projects;
  if (!project || projects.length > 1) {
    return needsNone ? { project: { name: '-', path: join(needs.paths.work, 'no-project'), none: true } } : projects;
  }
  const developed = looksAt === 'result' && (await developedJob(needs.jobs, project, caller));
  return developed ? inJob(developed) : { project, subject: subjectOf(looksAt, task, project, cwd) };
}

/** The projects that the task's link leads to. A job on another repository's issue must not start in the last one. */
async function projectsLinked(config: Config, task: string): Promise<Project[]> {
  const { repository, isSubject } = referenceIn(task) ?? {};
  if (!repository || !isSubject) return [];
  const projects = await projectsAt(config, repository);
  if (projects.length > 0 || task.trim().split(/\s+/).length > 4) return projects;
  const { host, owner, name } = repository;
  const fix = 'Clone it into one of the "projectRoots", or name the project.';
  throw new DeputyError('not-found', `No project has ${host}/${owner}/${name} as a remote. ${fix}`);
}

function inJob(job: Job): Whereabouts {
  const { id, project, landing } = job;
  const { work } = job.workspace;
  if (!isEnded(job)) throw new DeputyError('conflict', `#${id} is still at work. Ask again when it has ended.`);
  if (landing && landing.state !== 'merged') throw new DeputyError('conflict', `#${id} was ${landing.state}.`);
  if (!work?.files.length) throw new DeputyError('conflict', `#${id} changed nothing, so there is nothing to look at.`);
  if (landing) return { project, subject: { kind: 'paths', paths: work.files.map(({ path }) => path) } };
  if (openRequests(job).length > 0)
    throw new DeputyError('conflict', `#${id} ended half way. Resume it, and ask again when it is done.`);
  return { project, subject: { kind: 'job' }, within: id };
}
