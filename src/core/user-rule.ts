import { z } from 'zod';
import { TIERS } from './action.ts';

const text = z.string().trim().min(1);

/** An entry of `gate.rules`: a new rule, or a new tier for the built-in rule of the same id. `*` is a wildcard. */
export const userRuleSchema = z.strictObject({
  id: text.describe('A name of your own, or the id of the built-in rule whose tier you change.'),
  tier: z.enum(TIERS).describe('The tier of what it matches.'),
  reason: text.optional().describe('What the person who is asked reads.'),
  scope: z.enum(['job', 'host']).optional().describe('Where the rule holds. By default, in both.'),
  program: text.optional().describe('Matches a program by name, however it is started.'),
  args: z.array(text).min(1).optional().describe('Arguments that `program` must all have, in any order.'),
  path: text.optional().describe('Matches a path and all below it: absolute, from ~, or from the workspace.'),
  access: z.enum(['read', 'write']).optional().describe('Narrows `path`. Deleting counts as writing.'),
  host: text.optional().describe('Matches a remote host, such as "*.example.com".'),
  tool: text.optional().describe('Matches a tool by name, such as "mcp__docs__*".'),
  match: z.array(text).optional().describe('Commands (for a `tool` rule, names) that the rule must match.'),
  noMatch: z.array(text).optional().describe('The same, for those that it must not match.'),
});

export type UserRule = z.infer<typeof userRuleSchema>;
