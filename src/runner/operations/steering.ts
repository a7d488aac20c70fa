import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import type { JobView } from '../../core/job.ts';
import { timeZoneSchema } from '../../core/time-zone.ts';
import type { Project } from '../../core/work.ts';
import { gsdCommandIn } from '../../routing/gsd-command.ts';
import { holderOf } from '../../routing/pull-request.ts';
import type { Job } from '../job/state.ts';
import type { Command } from '../job/transition.ts';
import { viewOf } from '../job/view.ts';
import { accept, draftWith, keepDraft } from '../requests/acceptance.ts';
import type { AskedTask } from '../requests/asked.ts';
import {
  type Call,
  jobFor,
  jobName,
  limitedText,
  oneJob,
  operation,
  projectName,
  requestText,
  words,
} from './operation.ts';
import { visibleJobs } from './reading.ts';

/** With `choices`, nothing has started: Deputy could not tell which project is meant, or `creates` is to be confirmed. */
export type Started = { job: JobView; joined?: true } | { choices: Project[]; creates?: Project };

/** `confirm` runs in the transaction that starts the task, and throws to refuse it. */
export async function start(asked: AskedTask, call: Call, confirm?: () => Promise<unknown>): Promise<Started> {
  const { runner, caller } = call;
  if (asked.newProject !== undefined) {
    const creates = runner.requests.newProject(asked.newProject);
    return call.commit(() => keepDraft(runner.store, asked, [], caller).then(() => ({ choices: [], creates })));
  }
  const followed =
    asked.method || asked.model || asked.base || asked.at || asked.after || asked.attempts
      ? []
      : await visibleJobs({ followed: 1 }, call);
  const holder = holderOf(
    asked.task,
    followed.filter(({ project }) => !asked.project || [project.name, project.path].includes(asked.project)),
  );
  if (holder)
    return {
      job: await steer(holder.id, call, () =>
        runner.requests.followUp(asked.task, caller, { job: holder.id, files: asked.files }),
      ),
      joined: true,
    };
  const admitted = await runner.backlog.admitTask(asked, caller);
  return call.commit(async () => {
    await confirm?.();
    if (!Array.isArray(admitted)) return { job: await viewOf(runner.store, await accept(runner, admitted, caller)) };
    await keepDraft(runner.store, asked, admitted, caller);
    return { choices: admitted };
  });
}

/** Changes a job that the caller may steer, and returns it as it then stands. */
export async function steer(name: string, call: Call, commandFor: (job: Job) => Promise<Command>): Promise<JobView> {
  const { store, jobs } = call.runner;
  const job = await jobFor(name, call);
  const command = await commandFor(job);
  return call.commit(async () => viewOf(store, await jobs.apply(job.id, command)));
}

/** A GSD command is a task of its own, for the session of the job's project. */
async function replyWithCommand(name: string, task: string, call: Call): Promise<JobView> {
  const { project } = await jobFor(name, call);
  const { runner, caller } = call;
  const admitted = await runner.requests.admit({ task, project: project.url ? project.name : project.path }, caller);
  if (Array.isArray(admitted)) {
    throw new DeputyError('input', `Send the command by itself: more than one project is called ${project.name}.`);
  }
  return call.commit(async () => viewOf(runner.store, await accept(runner, admitted, caller)));
}

const files = z
  .array(z.string())
  .optional()
  .describe("Paths of pictures and files for the agent. Those of the user's own message go along by themselves.");

export const askedTask = z.object({
  task: requestText.describe("What to build or fix, in the user's own words."),
  context: limitedText.optional().describe('What the agent needs to know from this conversation.'),
  project: projectName,
  newProject: z.string().optional().describe('The name of a project to make, if the user wants a new one.'),
  base: z
    .string()
    .trim()
    .min(1)
    .max(255)
    .optional()
    .describe('The branch to start from and merge into, if the user names one.'),
  withUncommitted: z.boolean().optional().describe("Start from the user's uncommitted changes, if they say so."),
  method: z
    .string()
    .optional()
    .describe(
      'simple, medium, heavy, full, plan, ask for a question about the code, or another that deputy_methods lists. Leave it out to let Deputy pick.',
    ),
  agent: z.string().optional().describe('claude, codex, gemini or another, if the user names one.'),
  model: z
    .string()
    .regex(/^\w[\w.:/@[\]-]{0,199}$/, 'it is no name of a model. Give one such as "opus".')
    .optional()
    .describe('Such as opus or sonnet, if the user names one.'),
  effort: z.string().optional().describe('How hard it thinks: low, medium, high or xhigh, if the user says.'),
  files,
  options: z.looseObject({}).optional().describe("The method's own options, if it has any."),
  after: z.array(jobName).max(20).optional().describe('Jobs that must succeed first. It builds on their results.'),
  at: z.string().max(100).optional().describe('When to start, such as "22:30" or "tomorrow 9am". By default, now.'),
  timeZone: timeZoneSchema.optional().describe('Leave it out, unless the user names one that is not their own.'),
  attempts: z
    .int()
    .min(2)
    .max(4)
    .optional()
    .describe('Try it this many ways, at as many times the cost, and keep the best.'),
  urgent: z.boolean().optional().describe('Only if the user says so: its cards are then sent in quiet hours too.'),
});

export const steering = {
  start: operation({
    tool: 'claude_delegate',
    description: 'Hand a coding task to a coding agent, which works in a private clone of the project.',
    access: 'member',
    once: true,
    starts: true,
    input: askedTask,
    handle: (asked, call) => start(asked, call),
  }),

  choose: operation({
    description: 'Start the task that was waiting to hear its project.',
    access: 'member',
    once: true,
    input: z.object({ project: z.string().min(1).describe('Its name, or its number in the list.') }),
    async handle({ project }, call) {
      const draft = (): Promise<AskedTask> => draftWith(call.runner.store, project, call.caller);
      // Read again as it starts, so that a second press finds nothing.
      return start(await draft(), call, draft);
    },
  }),

  reply: operation({
    tool: 'deputy_reply',
    description:
      "Send a follow-up to a job's agent. It joins the same session and branch, also after the job has ended.",
    access: 'member',
    once: true,
    input: z.object({ job: jobName, text: words.describe('What to add or change.'), files }),
    handle: ({ job, text, files }, call) =>
      gsdCommandIn(text)
        ? replyWithCommand(job, text, call)
        : steer(job, call, ({ id }) => call.runner.requests.followUp(text, call.caller, { job: id, files })),
  }),

  stop: operation({
    tool: 'deputy_stop',
    description: 'Stop a job. Its work so far is kept on its branch.',
    access: 'member',
    once: true,
    input: oneJob,
    async handle({ job }, call) {
      const { store, jobs, scheduler } = call.runner;
      const { id } = await steer(job, call, async () => ({ type: 'stop' }));
      await scheduler.untilStopped(id);
      return viewOf(store, await jobs.get(id));
    },
  }),

  resume: operation({
    tool: 'deputy_resume',
    description: 'Go on with a job that was stopped, failed, ran out of time or is parked.',
    access: 'member',
    once: true,
    input: oneJob,
    handle: ({ job }, call) => steer(job, call, (found) => call.runner.requests.resume(found, call.caller)),
  }),

  method: operation({
    description: 'Start a job over with another method, in the same clone.',
    access: 'member',
    once: true,
    input: z.object({ job: jobName, method: z.string() }),
    handle: ({ job, method }, call) =>
      steer(job, call, (found) => call.runner.requests.changeMethod(found, method, call.caller)),
  }),

  update: operation({
    description: "Send a job back to its agent to merge in the base's newer commits and settle the conflicts.",
    access: 'member',
    once: true,
    input: oneJob,
    handle({ job }, call) {
      const { landing, requests } = call.runner;
      return steer(job, call, async ({ id }) => requests.followUp(await landing.offerBase(id), call.caller));
    },
  }),
};
