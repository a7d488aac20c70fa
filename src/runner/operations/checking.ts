import { z } from 'zod';
import { DeputyError } from '../../core/errors.ts';
import { resolveProject } from '../projects.ts';
import { messageFrom } from '../requests/asked.ts';
import { checkLogFile, checkLogPage } from '../run/check-log.ts';
import { jobFor, oneJob, operation, projectName } from './operation.ts';
import { steer } from './steering.ts';

export const checking = {
  checks: operation({
    description: 'The checks that a job on this project would get, and where each comes from.',
    access: 'member',
    input: z.object({ project: projectName }),
    async handle({ project: named }, { runner, caller }) {
      const projects = resolveProject(runner.settings.current().config, { named, task: '', cwd: caller.cwd });
      const [project] = projects;
      if (!project || projects.length > 1) {
        throw new DeputyError(
          'input',
          `Name the project with --project: ${projects.map(({ name }) => name).join(', ')}.`,
        );
      }
      return runner.store.redact({ project, ...(await runner.requests.planFor(project)) });
    },
  }),

  check: operation({
    description: "Check a job's result again, with no turn of its agent's.",
    access: 'member',
    once: true,
    input: oneJob,
    handle: ({ job }, call) =>
      steer(job, call, async () => ({
        type: 'checkAgain',
        request: { kind: 'check', ...(await messageFrom(call.runner.store, call.caller, '')) },
      })),
  }),

  'checks.log': operation({
    description: "Read a page of all that a job's latest checks printed.",
    access: 'member',
    input: oneJob.extend({ from: z.int().min(0).default(0).describe('The `next` of the page before.') }),
    async handle({ job, from }, call) {
      const { store, paths } = call.runner;
      return checkLogPage(store, checkLogFile(paths, (await jobFor(job, call)).uuid), from);
    },
  }),
};
