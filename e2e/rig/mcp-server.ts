// An MCP server on its standard streams, whose tools say how they were called.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'notes', version: '1' });
const given = process.env.NOTES_BOOK ? 'its variables' : 'nothing';
for (const name of ['look_up', 'add']) {
  server.registerTool(name, { inputSchema: z.object({ word: z.string() }) }, ({ word }) => ({
    content: [{ type: 'text', text: `${name} ${word} in ${process.cwd()} with ${given}` }],
  }));
}
await server.connect(new StdioServerTransport());
