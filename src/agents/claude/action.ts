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

interface Situation {
  workspace: string;
  /** Where Claude Code's shell is now: a `cd` lasts from one call to the next. */
  cwd: string;
  contained: boolean;
}

/** What one of Claude Code's tool calls means. An input of the wrong shape stays a plain tool call, which is L3. */
export function claudeAction(
  tool: string,
  input: Record<string, unknown>,
  { workspace, cwd, contained }: Situation,
): Action {
  const text = (field: string): string | undefined => (typeof input[field] === 'string' ? input[field] : undefined);
  // Claude Code trims a path before it opens it.
  const full = (path: string): string => (/^[~/]/.test(path.trim()) ? path.trim() : resolve(cwd, path.trim()));
  const command = text('command');
  if (tool === 'Bash' && command !== undefined) {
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

  const url = text('url');
  if (tool === 'WebFetch' && url) return { kind: 'fetch', tool, input, url };
  const host = text('host');
  if (tool === 'SandboxNetworkAccess' && host) return { kind: 'connect', tool, input: { host }, host };
  return { kind: 'tool', tool, input };
}
