import { join } from 'node:path';
import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import { type Caller, isActive, MAX_TASK_BYTES } from '../../core/job.ts';
import type { Subject } from '../../core/panel.ts';
import { explainIssues } from '../../core/schema-issues.ts';
import type { Project } from '../../core/work.ts';
import type { Workflow } from '../../methods/workflows/workflow.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { noteKey } from '../../store/notes.ts';
import { resolveProject } from '../projects.ts';
import type { Services } from '../services.ts';
import type { JobRequest } from './admission.ts';
import { projectOfPlan } from './method-choice.ts';
import { developedJob, folderOfTarget, namedJob, subjectOf } from './target.ts';

/** Where a request's work is done. With `within`, in that job and on its work, so that there is one branch to merge. */
export interface Venue {
  project: Project;
  subject?: Subject;
  within?: JobRecord;
}

export function assertWithinLimit(task: string, workflow?: Workflow): void {
  const limit = workflow?.maxRequestBytes ?? MAX_TASK_BYTES;
  if (Buffer.byteLength(task) <= limit) return;
  const fix = 'Put the long part in a file in the project, and name the file.';
  throw new DeputyError('input', `The task is over the limit of ${limit / 1024} KB. ${fix}`);
}

/** An option that the workflow does not have is refused, so none can stand in for a setting. */
export function checkedOptions(method: string, workflow: Workflow, given: JobRequest['options']): JobRecord['options'] {
  const schema = z.strictObject(workflow.options?.shape ?? {});
  const { data, error } = schema.safeParse(given ?? {}, { reportInput: true });
  if (data) return data;
  const known = Object.keys(schema.shape).join(', ') || 'none';
  throw new DeputyError('input', `${explainIssues(error, schema)} The options of ${method}: ${known}.`);
}

/** The venue, or the projects to pick from. */
export async function findVenue(
  services: Services,
  workflow: Workflow,
  request: JobRequest,
  caller: Caller,
): Promise<Venue | Project[]> {
  const { looksAt } = workflow;
  const { task } = request;
  const named = await namedJob(services, looksAt, task, caller);
  if (named) return venueOfJob(named);

  const { config } = services.settings.current();
  const { cwd } = caller;
  const planned = await projectOfPlan(services, task, caller);
  const hints = {
    named: request.project ?? (looksAt === 'target' ? folderOfTarget(config, task, cwd) : undefined),
    task,
    cwd,
    remembered: planned?.path ?? (await services.store.notes.get('project', noteKey(caller))),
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
    return needsNone ? { project: { name: '-', path: join(services.paths.work, 'no-project'), none: true } } : projects;
  }
  const developed = looksAt === 'result' && (await developedJob(services, project, caller));
  return developed ? venueOfJob(developed) : { project, subject: subjectOf(looksAt, task, project, cwd) };
}

function venueOfJob(job: JobRecord): Venue {
  const { id, project, landing, work } = job;
  if (isActive(job.status)) throw new DeputyError('conflict', `#${id} is still at work. Ask again when it has ended.`);
  if (landing && landing.state !== 'merged') throw new DeputyError('conflict', `#${id} was ${landing.state}.`);
  if (!work?.files.length) throw new DeputyError('conflict', `#${id} changed nothing, so there is nothing to look at.`);
  if (landing) return { project, subject: { kind: 'paths', paths: work.files.map(({ path }) => path) } };
  if (!job.methodDone)
    throw new DeputyError('conflict', `#${id} ended half way. Resume it, and ask again when it is done.`);
  return { project, subject: { kind: 'job' }, within: job };
}
