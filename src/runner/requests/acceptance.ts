import { DeputyError } from '../../core/errors.ts';
import type { Caller } from '../../core/job.ts';
import type { Project } from '../../core/work.ts';
import { saveFiles } from '../../store/job-files.ts';
import { speakerKey } from '../../store/keyed-values.ts';
import type { Store } from '../../store/store.ts';
import type { Job } from '../job/state.ts';
import type { Admitted } from './admission.ts';
import type { AskedTask } from './asked.ts';
import { assertRoomForJob } from './load-limits.ts';
import type { TargetNeeds } from './target.ts';

/** Queues what the caller has just asked for. Call it in a transaction. */
export async function accept(needs: TargetNeeds, admitted: Admitted, caller: Caller): Promise<Job> {
  const { lastProjects, drafts } = needs.store;
  if (!admitted.project.none) await lastProjects.set(speakerKey(caller), admitted.project.path);
  await drafts.remove(speakerKey(caller));
  return queueTask(needs, admitted);
}

/** Queues an admitted task: as a new job, or as a request of one that is there. Call it in a transaction. */
export async function queueTask(
  needs: TargetNeeds,
  { within, attempts = [], uploads, ...draft }: Admitted,
): Promise<Job> {
  const { jobs } = needs;
  const { request, project } = draft;
  if (within) {
    await saveFiles(needs.store, within, uploads);
    const { from, text, words, files, method } = request;
    return jobs.apply(within, { type: 'review', request: { kind: 'review', from, text, words, files, method } });
  }
  await assertRoomForJob(needs, request.from.name);

  const sessions = draft.takesTasks ? await jobs.list({ takesTasksFor: project.path }) : [];
  const session = sessions.find(({ machine }) => project.url || machine === draft.machine);
  const job = await (session
    ? jobs.apply(session.id, { type: 'addTask', request })
    : jobs.create(
        draft,
        attempts.map(({ attempts: _, uploads: __, ...attempt }) => attempt),
      ));
  for (const id of [job.id, ...(job.attempts ?? [])]) await saveFiles(needs.store, id, uploads);
  return job;
}

/** Keeps a task until the person has said which of these projects it is for. */
export function keepDraft(store: Store, asked: AskedTask, projects: Project[], caller: Caller): Promise<void> {
  return store.drafts.set(speakerKey(caller), {
    request: store.vault.seal(JSON.stringify({ enclosed: caller.enclosed, ...asked })),
    choices: projects.map(({ path }) => path),
    at: new Date().toISOString(),
  });
}

/** The task that was waiting to hear its project, which `choice` gives by name or by its number in the list. */
export async function draftWith(store: Store, choice: string, caller: Caller): Promise<AskedTask> {
  const draft = await store.drafts.get(speakerKey(caller));
  if (!draft) throw new DeputyError('conflict', 'No task of yours is waiting for a project. It may have started.');
  const asked: AskedTask = JSON.parse(store.vault.open(draft.request));
  return { ...asked, project: draft.choices[Number(choice) - 1] ?? choice };
}
