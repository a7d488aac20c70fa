import { DeputyError } from '../../core/errors.ts';
import { readPrompt } from '../../process/prompt.ts';
import { planReference } from '../../routing/plan-reference.ts';
import { buildChecked } from '../build.ts';
import type { JobContext } from '../context.ts';
import { findSkill, invocation } from '../gstack.ts';
import { latestPlanFile, meantPlan, readPlan } from '../plans.ts';
import type { Admitted, MethodRequest, Workflow } from './workflow.ts';

/** Understands, plans, reviews the plan, builds and checks. A saved plan has been through the first three. */
export const feature: Workflow = {
  async admit(request) {
    const autoplan = findSkill('autoplan', request);
    return (await withSavedPlan(request)) ?? { brief: { forPullRequest: true, skills: autoplan && [autoplan] } };
  },

  async run(job, method) {
    const { request, brief } = job;
    const instructions = withPlan(job, method);
    if (brief.builds) {
      const prompt = readPrompt('steps/feature-saved', { request, path: brief.builds });
      return buildChecked(job, 'build', { prompt: `${prompt}\n\n${readPrompt('steps/feature-build')}`, instructions });
    }
    await job.agent('understand', { prompt: readPrompt('steps/feature-plan', { request }), instructions });
    const [autoplan] = brief.skills ?? [];
    const review = autoplan
      ? invocation(autoplan, `${readPrompt('steps/feature-autoplan')}\n\n${readPrompt('gstack')}`)
      : readPrompt('steps/feature-review', { reviews: readPrompt('steps/reviews') });
    await job.agent('review', { prompt: review, instructions });
    await buildChecked(job, 'build', { prompt: readPrompt('steps/feature-build'), instructions });
  },

  followUp: (job, method, name) => buildChecked(job, name, { prompt: '', instructions: withPlan(job, method) }),
};

/** Among the instructions, the plan outlasts the compacting of a long conversation. */
function withPlan({ brief, prepared }: JobContext, method: string): string {
  return brief.builds
    ? `${method}\n\n${readPrompt('steps/saved-plan', { path: brief.builds, plan: prepared })}`
    : method;
}

async function withSavedPlan({ task, context, project, plans }: MethodRequest): Promise<Admitted | undefined> {
  const reference = planReference(task);
  if (!reference) return undefined;
  const saved = meantPlan(reference, await plans());
  if (saved && !saved.isReady) {
    throw new DeputyError('conflict', `#${saved.job} is still writing that plan. Ask again when it has reported.`);
  }
  // "The pricing plan" may be a feature, "#12" an issue, and the plan may be in the message itself.
  const mayMeanElse = reference.topic.length > 0 || reference.job || context || task.trim().includes('\n');
  const path = reference.path ?? saved?.path ?? (mayMeanElse ? undefined : latestPlanFile(project));
  const text = path && (await readPlan(project, path, saved));
  if (text) return { brief: { forPullRequest: true, builds: path }, prepared: text };
  if (!path && mayMeanElse) return undefined;
  throw new DeputyError(
    'not-found',
    `${project.name} has no saved plan${path ? ` at ${path}` : ''}. Name its project or its file under plans/, or say what to build.`,
  );
}
