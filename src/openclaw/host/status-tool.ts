import { z } from 'zod';
import type { Client } from '../../client/client.ts';
import type { Verdict } from '../../core/action.ts';
import { DeputyError, messageOf } from '../../core/errors.ts';
import type { Tool, ToolContext } from '../api.ts';
import { toolCaller } from '../caller.ts';
import { actionOf } from './action.ts';
import type { Guard } from './guard.ts';

export const STATUS_TOOL = 'guardspine_status';

const inputSchema = z.object({ query_tool: z.string().optional().describe('A tool whose risk tier to tell.') });

/** The tier follows the effect, so a tool's tier is that of an ordinary call to it. These are only classified. */
const ORDINARY_CALLS: Record<string, Record<string, unknown>> = {
  exec: { command: 'make' },
  read: { path: 'notes.txt' },
  write: { path: 'notes.txt' },
  edit: { path: 'notes.txt' },
  apply_patch: { input: '*** Update File: notes.txt' },
  web_fetch: { url: 'https://example.com/' },
};

/** Not one of the runner's operations, because it must answer while the runner cannot. */
export function statusTool(guard: Guard, client: Client, context: ToolContext, workspace: string): Tool {
  function tierOf(tool: string): Pick<Verdict, 'tier' | 'reason'> & { tool: string; note: string } {
    const { tier, reason } = guard.classify(
      actionOf({ toolName: tool, params: { ...ORDINARY_CALLS[tool] } }),
      workspace,
    );
    return { tool, tier, reason, note: 'This is for an ordinary call. Each call is judged by what it would do.' };
  }

  return {
    name: STATUS_TOOL,
    label: 'Gate status',
    description:
      "The gate's mode for your own tools, a summary of this conversation's evidence, and a tool's risk tier.",
    parameters: z.toJSONSchema(inputSchema, { io: 'input' }),
    catalogMode: 'direct-only',
    async execute(_, input, signal) {
      const { query_tool } = inputSchema.parse(input);
      const { mode, problem } = guard.settings();
      const evidence = await client.call('gate.summary', {}, toolCaller(context), { signal }).catch((error) => {
        if (error instanceof DeputyError && error.code === 'refused') throw error;
        return { unavailable: messageOf(error) };
      });
      const details = { mode, problem, evidence, ...(query_tool && { queried: tierOf(query_tool) }) };
      return { content: [{ type: 'text', text: JSON.stringify(details) }], details };
    },
  };
}
