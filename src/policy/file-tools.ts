import type { Action } from '../core/action.ts';
import type { Access, Effects } from './effects.ts';
import { seeksPlainSettings } from './programs/secret-files.ts';
import { isSecretFile } from './secrets.ts';
import { within, zoneOf } from './zone.ts';

/** Where Claude Code's plan mode keeps the plan, from a home folder. Nothing obeys it. */
const PLAN_FILE = /^\/\.claude\/plans\/[\w.-]+\.md$/;

/** Judges a path of a file tool. These run outside the sandbox, so the gate holds them to what it shows. */
export function touchFile(effects: Effects, access: Access, path: string): void {
  const { place, findings } = effects;
  const { sandbox, workspace, home } = place;
  const real = sandbox && effects.locate(access, path, workspace);
  if (real && within(real, home) && PLAN_FILE.test(real.slice(home.length))) return;
  effects.touch(access, path, workspace);
  if (!sandbox || !real || !path || within(real, workspace)) return;
  const isIn = (folders: string[]) => folders.some((folder) => within(real, folder));
  if (zoneOf(real, place) === 'scratch' && isIn(sandbox.own)) return;
  if (access === 'write' || access.startsWith('remove')) findings.raise('file.write-outside', effects.shorten(real));
  else if (!isIn(sandbox.visible) && sandbox.exists?.(real) !== false)
    findings.raise('file.read-outside', effects.shorten(real));
}

/** How much of a path a reading tool shows. */
export function readAccess({ tool, input }: Action, path: string): Access {
  if (!/grep/i.test(tool)) return 'read';
  const { pattern, multiline } = input;
  const showsMore = multiline || ['-A', '-B', '-C', 'context'].some((key) => input[key]);
  const isPlain = typeof pattern === 'string' && !showsMore && seeksPlainSettings(pattern);
  return isPlain && isSecretFile(path) ? 'load' : 'read-tree';
}
