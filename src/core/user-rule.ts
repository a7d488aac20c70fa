import { z } from 'zod';
import { TIERS } from './action.ts';

/** An entry of `gate.rules`: a new rule, or a new tier for the built-in rule of the same id. */
export const userRuleSchema = z.strictObject({
  id: z.string().min(1),
  tier: z.enum(TIERS),
});

export type UserRule = z.infer<typeof userRuleSchema>;
