import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A new folder that goes when the test run ends (see scratch.ts), or outside vitest when this process does. */
export function scratchDir(): string {
  const parent = process.env.DEPUTY_TEST_SCRATCH;
  const folder = realpathSync(mkdtempSync(join(parent ?? tmpdir(), 't-')));
  if (!parent) process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function git(folder: string, ...args: string[]): string {
  const settings = ['user.name=Owner', 'user.email=owner@example.com', 'protocol.file.allow=always', 'gc.auto=0'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const all = [...settings.flatMap((setting) => ['-c', setting]), ...args];
  return execFileSync('git', all, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  mkdirSync(folder, { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function commitFiles(folder: string, files: Record<string, string>, message = 'Change'): void {
  writeFiles(folder, files);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '--allow-empty', '-m', message);
}

export function makeRepository(folder: string, files: Record<string, string>): string {
  mkdirSync(folder, { recursive: true });
  git(folder, 'init', '-q', '-b', 'main');
  commitFiles(folder, files, 'Start');
  return folder;
}
