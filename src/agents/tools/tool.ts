import type { z } from 'zod';
import type { Action, Permit } from '../../core/action.ts';
import type { Turn } from '../../core/agent.ts';

/** A tool that Deputy carries out itself, in place of one that it could not gate or contain inside the agent. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** Returns what the model is told. A throw is told as a failure. `turn.signal` also ends with this one call. */
  run(input: z.output<Input>, turn: Turn): Promise<string>;
}

export function tool<Input extends z.ZodObject>(declared: Tool<Input>): Tool {
  return declared;
}

/** Waits for the gate. A denial is thrown, so that its reason reaches the model. */
export async function pass(turn: Turn, action: Action): Promise<Permit & { allow: true }> {
  const permit = await turn.permit(action, turn.signal);
  turn.signal.throwIfAborted();
  if (!permit.allow) throw new Error(permit.reason);
  return permit;
}
