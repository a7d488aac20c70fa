import { z } from 'zod';
import { ACTIVE_STATUSES } from '../../core/job.ts';
import { operation } from './operation.ts';

export const upkeep = {
  'runner.status': operation({
    description: 'The runner: its process, its load, and what agents get from it.',
    access: 'surface',
    passive: true,
    input: z.object({}),
    async handle(_, { runner }) {
      const { env } = runner.settings.lastGood();
      return {
        pid: process.pid,
        startedAt: runner.startedAt,
        activeJobs: (await runner.store.jobs.list({ statuses: ACTIVE_STATUSES })).length,
        agentVariables: Object.keys(env),
        agentPath: env.PATH ?? null,
      };
    },
  }),

  'runner.stop': operation({
    description: 'End the runner. Jobs that are under way go on when it next starts.',
    access: 'surface',
    input: z.object({}),
    async handle(_, { runner }) {
      runner.exit();
      return { pid: process.pid };
    },
  }),
};
