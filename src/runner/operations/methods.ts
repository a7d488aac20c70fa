import { z } from 'zod';
import { speakerKey } from '../../store/keyed-values.ts';
import { resolveProject } from '../projects.ts';
import { operation, projectName } from './operation.ts';

export const methods = {
  methods: operation({
    tool: 'deputy_methods',
    description: "The methods that a job can use, the user's own included, and what is wrong with any that is broken.",
    access: 'member',
    input: z.object({}),
    handle: async (_, { runner }) =>
      runner.methods.list().map(({ name, source, file, ...rest }) => ({
        name,
        source,
        file,
        ...('problem' in rest ? rest : { description: rest.description, workflow: rest.workflow }),
      })),
  }),

  retro: operation({
    tool: 'deputy_retro',
    description:
      "Figures for a retrospective, counted from a project's git history: commits, people, lines, tests, sessions, " +
      'hotspots and streaks, beside the period before.',
    access: 'member',
    input: z.object({
      window: z.string().default('7d').describe('How far back: 24h, 7d, 14d, 30d.'),
      project: projectName,
      branch: z.string().optional().describe('By default, the main branch.'),
    }),
    async handle({ window, project: named, branch }, { runner, caller }) {
      const remembered = await runner.store.lastProjects.get(speakerKey(caller));
      const { config } = runner.settings.current();
      const projects = resolveProject(config, { named, task: '', cwd: caller.cwd, remembered });
      const [project] = projects;
      if (!project || projects.length > 1) return { choices: projects.map(({ name }) => name) };
      return runner.store.redact(await runner.retro(project.path, window, branch));
    },
  }),
};
