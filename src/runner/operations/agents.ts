import { z } from 'zod';
import { operation } from './operation.ts';

export const agents = {
  agents: operation({
    description: 'Each coding agent, and whether it is absent, logged out or ready.',
    access: 'member',
    input: z.object({}),
    handle: (_, { runner }) => runner.agentStatuses(),
  }),
};
