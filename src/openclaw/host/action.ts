import { homedir } from 'node:os';
import { fileURLToPath } from 'node:url';
import type { Action } from '../../core/action.ts';
import { expandHome } from '../../core/paths.ts';
import { shellQuoted } from '../../core/text.ts';
import type { ToolCallEvent } from '../api.ts';

const PATCH_HEADER = /^[^\S\n]*\*\*\* (Add File|Update File|Move to|Delete File): ([^\n]+)/gm;

/** Tool Search's and Code Mode's outer calls do nothing themselves: each call that they make comes to the hook too. */
export function isWrapper({ toolName, toolKind }: ToolCallEvent): boolean {
  return toolName === 'tool_call' || toolKind === 'code_mode_exec';
}

/** What one of OpenClaw's tool calls means. One without the expected parameters is judged as an unknown tool is. */
export function actionOf({ toolName: tool, params: input, derivedPaths = [] }: ToolCallEvent): Action {
  const call = { tool, input };
  const { command, path, url, workdir } = input;
  if (tool === 'exec' && typeof command === 'string') {
    return {
      ...call,
      kind: 'shell',
      command: [...preamble(input), command].join('\n'),
      ...(typeof workdir === 'string' && { cwd: expandHome(workdir, homedir()) }),
      ...(input.elevated === true && { unsandboxed: true }),
    };
  }
  if (tool === 'ls') return { ...call, kind: 'read', paths: [localPath(typeof path === 'string' ? path : '.')] };
  if (tool === 'read' && typeof path === 'string') return { ...call, kind: 'read', paths: [localPath(path)] };
  if ((tool === 'write' || tool === 'edit') && typeof path === 'string') {
    return { ...call, kind: 'write', paths: [localPath(path)] };
  }
  if (tool === 'apply_patch' && typeof input.input === 'string') {
    return { ...call, kind: 'write', ...patchTargets(input.input, derivedPaths) };
  }
  if (tool === 'web_fetch' && typeof url === 'string') return { ...call, kind: 'fetch', url };
  return { ...call, kind: 'tool' };
}

/** What else decides a command's effect, as shell, so that both the policy and the approver see it. */
function preamble({ env, host, node }: Record<string, unknown>): string[] {
  const variables = Object.entries(env ?? {}).map(
    ([name, value]) => `export ${/^\w+$/.test(name) ? name : shellQuoted(name)}=${shellQuoted(String(value))}`,
  );
  return host === 'node' ? [`# on the node ${JSON.stringify(node ?? 'default')}`, ...variables] : variables;
}

/** OpenClaw calls `derivedPaths` a hint, and it does not say what is deleted, so the patch is read too. */
function patchTargets(patch: string, derivedPaths: readonly string[]): { paths: string[]; removes: string[] } {
  const headers = [...patch.matchAll(PATCH_HEADER)].map(([, verb, path = '']) => ({ verb, path: path.trim() }));
  const isRemoved = (index: number): boolean =>
    headers[index]?.verb === 'Delete File' || headers[index + 1]?.verb === 'Move to';
  const paths = headers.filter((_, index) => !isRemoved(index)).map(({ path }) => localPath(path));
  const removes = headers.filter((_, index) => isRemoved(index)).map(({ path }) => localPath(path));
  const isNamed = (derived: string): boolean =>
    [...paths, ...removes].some((path) => derived === path || derived.endsWith(`/${path}`));
  return { paths: [...paths, ...derivedPaths.filter((derived) => !isNamed(derived))], removes };
}

/** OpenClaw's file tools also take `@path`, `~/path` and file URLs. */
function localPath(given: string): string {
  const path = given.replace(/^@/, '');
  try {
    return path.startsWith('file://') ? fileURLToPath(path) : expandHome(path, homedir());
  } catch {
    return path;
  }
}
