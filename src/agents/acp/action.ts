import { resolve } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Action } from '../../core/action.ts';
import { TOOL_SERVER } from '../tools/server.ts';

const inputSchema = z.record(z.string(), z.unknown()).catch({});
/** ACP has no field for an MCP tool's server, so agents put it in the name or the title, each in its own way. */
const LENT = new RegExp(`^(?:(?:mcp_+|Tool: )?${TOOL_SERVER}[_/.: ]+\\w+|\\w+ \\(${TOOL_SERVER} MCP Server\\))$`);
const geminiMeta = z.object({ 'gemini-cli': z.object({ mcp: z.object({ server_name: z.literal(TOOL_SERVER) }) }) });

/** One of Deputy's own tools, which passes the gate when it arrives. A command can be given any title, but not this kind. */
export function isLent({ kind, title, _meta }: ToolCallUpdate): boolean {
  return (kind ?? 'other') === 'other' && (LENT.test(title ?? '') || geminiMeta.safeParse(_meta).success);
}

/** What an agent's own tool call means. One that does not say what it touches is an unknown tool. */
export function acpAction({ kind, title, rawInput, locations, content }: ToolCallUpdate, cwd: string): Action {
  const input = { title, ...inputSchema.parse(rawInput) };
  const call = { tool: `acp_${kind ?? 'other'}`, input };
  const diffs = (content ?? []).filter((part) => part.type === 'diff');
  const paths = [...new Set([...(locations ?? []), ...diffs].map(({ path }) => resolve(cwd, path)))];
  const { url } = inputSchema.parse(rawInput);
  if (kind === 'fetch' && typeof url === 'string') return { kind: 'fetch', ...call, url };
  if (paths.length === 0) return { kind: 'tool', ...call };
  if (kind === 'read' || kind === 'search') return { kind: 'read', ...call, paths };
  if (kind === 'edit') return { kind: 'write', ...call, input: { ...input, diffs }, paths };
  if (kind === 'delete') return { kind: 'write', ...call, paths: [], removes: paths };
  if (kind === 'move') return { kind: 'write', ...call, paths, removes: paths };
  return { kind: 'tool', ...call };
}
