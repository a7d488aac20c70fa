import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Node, parseTree } from 'jsonc-parser';
import { claudeHome } from '../../core/paths.ts';

/**
 * Claude Code sends the user's hooks into the sandbox with the shell's prefix, but starts one that has `args` itself.
 * Returns why the live terminal must not start, if the user has such a hook.
 */
export function uncontainedHook(env: Record<string, string>): string | undefined {
  const file = join(claudeHome(env), 'settings.json');
  const settings = existsSync(file) ? parseTree(new TextDecoder().decode(readFileSync(file))) : undefined;
  const hooks = settings?.children?.find((property) => nameOf(property) === 'hooks');
  if (!hooks || !hasArgs(hooks)) return undefined;
  const fix = 'Write it as one "command", or use the agent "claude", which runs no hooks.';
  return `A hook in ${file} has "args", so the live terminal would run it outside the job's sandbox. ${fix}`;
}

function nameOf({ type, children }: Node): unknown {
  return type === 'property' ? children?.[0]?.value : undefined;
}

function hasArgs(node: Node): boolean {
  return nameOf(node) === 'args' || (node.children ?? []).some(hasArgs);
}
