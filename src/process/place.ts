import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Scope } from '../core/action.ts';
import type { DeputyPaths } from '../core/paths.ts';
import type { Place } from '../policy/place.ts';

interface PlaceOptions {
  scope: Scope;
  workspace: string;
  paths: DeputyPaths;
  home: string;
  allowedHosts?: string[];
}

/** As many links as Linux follows in one path. */
const MAX_LINKS = 40;
/** Most paths need no `resolve`, which is slow. */
const NORMAL = /^(?:\/[^/.][^/]*)+$/;

/** The policy's view of this machine. The workspace need not exist. */
export function placeOnDisk({ scope, workspace, paths, home, allowedHosts }: PlaceOptions): Place {
  const root = realpath(resolve(workspace));
  // Most paths lie in the workspace, and what leads to it has just been resolved. The workspace itself may be swapped.
  const above = root.slice(0, root.lastIndexOf('/'));
  return {
    scope,
    workspace: root,
    home: realpath(resolve(home)),
    deputyHome: realpath(paths.home),
    temp: [...new Set(['/tmp', '/var/tmp', tmpdir()])].map((temp) => realpath(temp)),
    realpath: (path) => realpath(path, path.startsWith(`${above}/`) ? above : ''),
    hasLocalBin: (name) => existsSync(join(root, 'node_modules/.bin', name)),
    allowedHosts,
  };
}

/** Unlike the system's, it takes paths that do not exist yet, and follows a dangling link as a write would. */
function realpath(path: string, resolvedStart = ''): string {
  const rest = path.slice(resolvedStart.length).split('/').reverse();
  let real = resolvedStart;
  let links = 0;
  for (let name = rest.pop(); name !== undefined; name = rest.pop()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? real.slice(0, Math.max(0, real.lastIndexOf('/'))) : `${real}/${name}`;
    const target = linkAt(next || '/');
    if (target === 'missing' || links > MAX_LINKS) {
      const whole = [next, ...rest.reverse()].join('/');
      return NORMAL.test(whole) ? whole : resolve(`${whole}/`);
    }
    if (target === 'plain') {
      real = next;
      continue;
    }
    links += 1;
    if (target.to.startsWith('/')) real = '';
    rest.push(...target.to.split('/').reverse());
  }
  return real || '/';
}

function linkAt(path: string): 'missing' | 'plain' | { to: string } {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    return stats.isSymbolicLink() ? { to: readlinkSync(path) } : 'plain';
  } catch {
    // Unreadable, too long or below a file: the action cannot get through it either.
    return 'missing';
  }
}
