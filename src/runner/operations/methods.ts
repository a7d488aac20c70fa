import { z } from 'zod';
import { operation } from './operation.ts';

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
};
