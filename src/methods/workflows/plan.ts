import { PLANS_FOLDER, savedPlanPath } from '../../core/brief.ts';
import { readPrompt } from '../../process/prompt.ts';
import type { JobContext } from '../context.ts';
import { newPlanPath } from '../plans.ts';
import type { Workflow } from './workflow.ts';

/** Drafts a plan, reviews it and saves it. No code changes, so no checks run. */
export const plan: Workflow = {
  async admit({ project, plans }) {
    const taken = (await plans()).map(({ path }) => path);
    return { brief: { planPath: newPlanPath(project, taken, new Date()) } };
  },

  async run(job, instructions) {
    const path = job.brief.planPath ?? '';
    await planning(job, 'draft', readPrompt('steps/plan-draft', { path, request: job.request }), instructions);
    const review = readPrompt('steps/plan-review', { path, reviews: readPrompt('steps/reviews') });
    if (await planning(job, 'review', review, instructions)) return;
    await planning(job, 'save', readPrompt('steps/plan-missing', { path }), instructions);
  },

  async followUp(job, instructions, name) {
    await planning(job, name, '', instructions);
  },
};

/** One turn that can write only plans. Returns whether git shows one afterwards. */
async function planning(job: JobContext, name: string, prompt: string, instructions: string): Promise<boolean> {
  await job.agent(name, { prompt, instructions, writesOnly: [PLANS_FOLDER] });
  return savedPlanPath(job.brief, await job.keep(`${name}/keep`)) !== undefined;
}
