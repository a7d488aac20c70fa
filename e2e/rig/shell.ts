import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { writeFiles } from './repository.ts';

const GLOBAL = `[user]
name = Owner
email = owner@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[gc]
auto = 0
`;

/** A home with a git identity and nothing else. */
export function makeHome(folder: string): string {
  writeFiles(folder, { '.gitconfig': GLOBAL });
  return folder;
}

/** Runs shell lines as someone whose home is `home`. */
export function shell(home: string, cwd: string, script: string): string {
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', GNUPGHOME: join(home, 'gnupg') };
  return execFileSync('bash', ['-ec', script], { cwd, env, encoding: 'latin1', stdio: 'pipe' }).trim();
}
