import { lstatSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isPlainFolder } from './setup.ts';

const FOLDERS = [
  '.idea',
  '.vscode',
  ...['agents', 'commands', 'hooks', 'output-styles', 'routines', 'skills', 'workflows'].map(
    (name) => `.claude/${name}`,
  ),
];
const FILES = [
  ...[
    '.bash_profile',
    '.bashrc',
    '.gitconfig',
    '.gitmodules',
    '.mcp.json',
    '.profile',
    '.ripgreprc',
    '.zprofile',
    '.zshrc',
  ],
  ...['launch.json', 'loop.md', 'scheduled_tasks.json', 'settings.json', 'settings.local.json'].map(
    (name) => `.claude/${name}`,
  ),
];

/**
 * On Linux the sandbox protects each of these names. One that is absent it covers with a device that cannot be opened,
 * and whatever reads the whole tree, such as a formatter in `npm test`, fails on that. An empty one it only makes
 * read-only. Like the sandbox's own, these are no part of a result.
 */
export function layStandIns(clone: string): void {
  for (const name of FOLDERS) isPlainFolder(join(clone, name), clone);
  for (const path of FILES.map((name) => join(clone, name))) {
    if (isPlainFolder(dirname(path), clone) && !lstatSync(path, { throwIfNoEntry: false })) writeFileSync(path, '');
  }
}
