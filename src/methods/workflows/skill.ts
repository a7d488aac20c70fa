import { type Brief, GSTACK_INSTALL } from '../../core/brief.ts';
import { DeputyError } from '../../core/errors.ts';
import type { Project } from '../../core/work.ts';
import { readPrompt } from '../../process/prompt.ts';
import { branchToShipInto } from '../../workspace/history.ts';
import { buildChecked } from '../build.ts';
import { findSkill, invocation, STAND_INS, skillsNamed } from '../gstack.ts';
import { build } from './build.ts';
import type { Workflow } from './workflow.ts';

/** Runs the gstack skills that the task names, one after another, and checks what each leaves. */
export const skill: Workflow = {
  async admit(request) {
    const names = skillsNamed(request.task, request);
    const skills = names.flatMap((name) => findSkill(name, request) ?? []);
    const missing = names.find((name) => !findSkill(name, request));
    if (!missing) return { brief: { skills, ...(names.includes('ship') && (await shippingBrief(request.project))) } };

    const method = STAND_INS.get(missing);
    if (method && names.length === 1) return { method, brief: { lacks: missing } };
    const cause = method
      ? `Send one skill at a time, and Deputy's own "${method}" method stands in for it.`
      : 'Deputy has no method of that kind.';
    const fix = findSkill('review', request)
      ? 'Check its spelling, or upgrade gstack.'
      : `To install gstack, run: ${GSTACK_INSTALL}`;
    throw new DeputyError('unavailable', `The skill /${missing} is not installed. ${cause} ${fix}`);
  },

  async run(job, method) {
    const instructions = withGstackRules(method);
    const [first, ...later] = job.brief.skills ?? [];
    const subject = job.request.replace(/^\s*\/[\w-]+\s*/, '');
    await buildChecked(job, 'skill', { prompt: first ? invocation(first, subject) : job.request, instructions });
    for (const next of later) {
      await buildChecked(job, next.name, { prompt: invocation(next, readPrompt('steps/next-skill')), instructions });
    }
  },

  followUp: (job, method, name) => buildChecked(job, name, { prompt: '', instructions: withGstackRules(method) }),
};

/** Builds as usual, and leads to a pull request for all that the owner's branch holds. */
export const ship: Workflow = {
  ...build,
  admit: async ({ project }) => ({ brief: await shippingBrief(project) }),
};

async function shippingBrief({ path }: Project): Promise<Brief> {
  return { forPullRequest: true, shipsInto: await branchToShipInto(path) };
}

function withGstackRules(method: string): string {
  return `${method}\n\n${readPrompt('gstack')}`;
}
