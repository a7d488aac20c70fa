import { z } from 'zod';
import { jobName, operation } from './operation.ts';
import { steer } from './steering.ts';

export const agents = {
  agents: operation({
    description: 'Each coding agent, and whether it is absent, logged out or ready.',
    access: 'member',
    input: z.object({}),
    handle: (_, { runner }) => runner.agentStatuses(),
  }),

  handover: operation({
    tool: 'deputy_handover',
    description: 'Give an unfinished job, such as one at a quota, to another agent, if the user asks for that.',
    access: 'member',
    once: true,
    input: z.object({
      job: jobName,
      agent: z.string().trim().toLowerCase().describe('claude, codex, gemini or another.'),
    }),
    handle: ({ job, agent }, call) =>
      steer(job, call, (found) => call.runner.requests.handOver(found, agent, call.caller)),
  }),
};
