import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { claudeHome } from '../../core/paths.ts';

/**
 * Where Claude Code keeps the sessions of this folder, and with them each output that is too long to show, which it then
 * tells the model to read. It is made now, since a sandbox can show only what exists as it starts.
 */
export function sessionFolder(cwd: string, env: Record<string, string>): string {
  const home = claudeHome(env);
  const folder = join(home, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
