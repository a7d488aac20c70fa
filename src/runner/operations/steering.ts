import { z } from 'zod';
import type { JobView } from '../../core/job.ts';
import type { Project } from '../../core/work.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { viewOf } from '../jobs/job-view.ts';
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

/** With `choices`, nothing has started: Deputy could not tell which project is meant. */
export type Started = { job: JobView } | { choices: Project[] };

export async function started(result: JobRecord | Project[], { runner }: Call): Promise<Started> {
  return Array.isArray(result) ? { choices: result } : { job: await viewOf(runner.store, result) };
}

/** Changes a job that the caller may steer, and returns it as it then stands. */
export async function steer(name: string, call: Call, change: (id: string) => Promise<JobRecord>): Promise<JobView> {
  const { id } = await jobFor(name, call);
  return viewOf(call.runner.store, await change(id));
}

export const steering = {
  start: operation({
    tool: 'claude_delegate',
    description: 'Hand a coding task to a coding agent, which works in a private clone of the project.',
    access: 'member',
    once: true,
    starts: true,
    input: z.object({
      task: requestText.describe("What to build or fix, in the user's own words."),
      context: limitedText.optional().describe('What the agent needs to know from this conversation.'),
      project: projectName,
      method: z
        .string()
        .optional()
        .describe(
          'simple, medium, heavy, full, plan, or another that deputy_methods lists. Leave it out to let Deputy pick.',
        ),
      agent: z.string().optional().describe('claude, codex, gemini or another, if the user names one.'),
      options: z.looseObject({}).optional().describe("The method's own options, if it has any."),
    }),
    handle: async (request, call) => started(await call.runner.lifecycle.start(request, call.caller), call),
  }),

  choose: operation({
    description: 'Start the task that was waiting to hear its project.',
    access: 'member',
    once: true,
    input: z.object({ project: z.string().min(1).describe('Its name, or its number in the list.') }),
    handle: async ({ project }, call) => started(await call.runner.lifecycle.choose(project, call.caller), call),
  }),

  reply: operation({
    tool: 'deputy_reply',
    description:
      "Send a follow-up to a job's agent. It joins the same session and branch, also after the job has ended.",
    access: 'member',
    once: true,
    input: z.object({ job: jobName, text: words.describe('What to add or change.') }),
    handle: ({ job, text }, call) => steer(job, call, (id) => call.runner.lifecycle.reply(id, text, call.caller)),
  }),

  stop: operation({
    tool: 'deputy_stop',
    description: 'Stop a job. Its work so far is kept on its branch.',
    access: 'member',
    once: true,
    input: oneJob,
    handle: ({ job }, call) => steer(job, call, (id) => call.runner.lifecycle.stop(id)),
  }),

  resume: operation({
    tool: 'deputy_resume',
    description: 'Go on with a job that was stopped, failed, ran out of time or is parked.',
    access: 'member',
    once: true,
    input: oneJob,
    handle: ({ job }, call) => steer(job, call, (id) => call.runner.lifecycle.resume(id, call.caller)),
  }),

  method: operation({
    description: 'Start a job over with another method, in the same clone.',
    access: 'member',
    once: true,
    input: z.object({ job: jobName, method: z.string() }),
    handle: ({ job, method }, call) =>
      steer(job, call, (id) => call.runner.lifecycle.changeMethod(id, method, call.caller)),
  }),

  update: operation({
    description: "Send a job back to its agent to merge in the base's newer commits and settle the conflicts.",
    access: 'member',
    once: true,
    input: oneJob,
    handle({ job }, call) {
      const { landing, lifecycle } = call.runner;
      return steer(job, call, async (id) => lifecycle.reply(id, await landing.offerBase(id), call.caller));
    },
  }),
};
