import { z } from 'zod';
import { pass, tool } from './tool.ts';

/** One tool for all, since an agent's list of tools is fixed before the servers have said what they offer. */
export const callMcpTool = tool({
  name: 'call_mcp_tool',
  description: "Call a tool of one of the project's MCP servers. Your instructions list them.",
  input: z.object({
    server: z.string(),
    tool: z.string(),
    input: z.record(z.string(), z.unknown()).optional().describe("The tool's arguments."),
  }),
  async run({ server, tool: name, input = {} }, turn) {
    const link = turn.mcp?.find((one) => one.name === server && one.tools.some((offered) => offered.name === name));
    if (!link) throw new Error(`There is no tool ${name} on a server ${server}.`);
    await pass(turn, { kind: 'tool', tool: `mcp__${server}__${name}`, input });
    const { ok, text } = await link.call(name, input, turn.signal);
    if (!ok) throw new Error(text);
    return text;
  },
});
