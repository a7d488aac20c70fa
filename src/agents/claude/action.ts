import { resolve } from 'node:path';
import type { Action } from '../../core/action.ts';

const PATH_FIELDS: Record<string, ['read' | 'write', string]> = {
  Read: ['read', 'file_path'],
  Write: ['write', 'file_path'],
  Edit: ['write', 'file_path'],
  MultiEdit: ['write', 'file_path'],
  NotebookEdit: ['write', 'notebook_path'],
  LSP: ['read', 'filePath'],
};
/** A subagent's id, and the ways to reach its parent or its team. Any other name may be another conversation's. */
const OWN_ADDRESS = /^(?:|a[\da-f]{16}|main|team-lead|\*)$/;

interface Situation {
  workspace: string;
  /** Where Claude Code's shell is now: a `cd` lasts from one call to the next. */
  cwd: string;
  contained: boolean;
  /** The names that this conversation has given its subagents and teammates. */
  subagents?: ReadonlySet<string>;
}

/** What one of Claude Code's tool calls means. An input of the wrong shape stays a plain tool call, which is L3. */
export function claudeAction(
  tool: string,
  input: Record<string, unknown>,
  { workspace, cwd, contained, subagents }: Situation,
): Action {
  const text = (field: string): string | undefined => (typeof input[field] === 'string' ? input[field] : undefined);
  // Claude Code trims a path before it opens it.
  const full = (path: string): string => (/^[~/]/.test(path.trim()) ? path.trim() : resolve(cwd, path.trim()));
  // A call that was cut short has no input, and runs nothing.
  const command = tool === 'Bash' && Object.keys(input).length === 0 ? '' : text('command');
  if ((tool === 'Bash' || tool === 'Monitor') && command !== undefined) {
    const unsandboxed = contained && input.dangerouslyDisableSandbox === true;
    return {
      kind: 'shell',
      tool,
      input,
      command,
      ...(cwd !== workspace && { cwd }),
      ...(unsandboxed && { unsandboxed }),
    };
  }

  const [kind, field = ''] = (Object.hasOwn(PATH_FIELDS, tool) && PATH_FIELDS[tool]) || [];
  const path = text(field);
  if (kind && path) return { kind, tool, input, paths: [full(path)] };
  if (tool === 'Grep' || tool === 'Glob') {
    const folder = full(text('path') ?? '.');
    const glob = text(tool === 'Grep' ? 'glob' : 'pattern');
    return {
      kind: 'read',
      tool,
      input,
      paths: [folder, ...(glob ? [/^[~/]/.test(glob) ? glob : `${folder}/${glob}`] : [])],
    };
  }

  if (tool === 'SendMessage') {
    const to = text('to') ?? text('recipient') ?? '';
    return { kind: 'message', tool, input, to, own: OWN_ADDRESS.test(to) || subagents?.has(to) === true };
  }

  const url = text('url');
  if (tool === 'WebFetch' && url) return { kind: 'fetch', tool, input, url };
  return { kind: 'tool', tool, input };
}

/** The name by which later messages may address the subagent that this call starts. */
export function subagentName(tool: string, { name }: Record<string, unknown>): string | undefined {
  return (tool === 'Agent' || tool === 'Task') && typeof name === 'string' ? name : undefined;
}
