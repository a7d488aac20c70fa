import { z } from 'zod';

export const codeHostsSchema = z.record(
  z.string(),
  z.strictObject({
    kind: z.enum(['github', 'gitlab', 'gitea']).describe('"gitea" is also for Forgejo.'),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("Its address, if the remote's does not show it."),
    tokenVariable: z.string().optional().describe("The variable with a Gitea's token, in place of GITEA_TOKEN."),
  }),
);

export type CodeHosts = z.infer<typeof codeHostsSchema>;
