import type { Workflow } from './workflow.ts';

/** Answers a question about the project. The agent can only read, so there is nothing to check or merge. */
export const ask: Workflow = {
  async run(job, instructions) {
    await job.agent('answer', { prompt: job.request, instructions, writesOnly: [] });
  },

  async followUp(job, instructions, name) {
    await job.agent(name, { prompt: '', instructions, writesOnly: [] });
  },
};
