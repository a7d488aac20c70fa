import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onDisk, withScratch } from './files.ts';
import type { Git } from './git.ts';
import { GENERATED, ignorePattern } from './rules.ts';

/** A `node_modules` in one of these is written by hand, unless an installer has left its mark there. */
const FIXTURES = ['*fixture*', 'test', 'tests', '__tests__', 'testdata', 'spec'];
const INSTALLER_MARKS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml', '.bin'];

const modulesFolder = (path: string): string | undefined => /^(?:.*?\/)??node_modules(?=\/)/s.exec(path)?.[0];

/**
 * The files that are not in the index, generated ones and those that `patterns` match aside. `options` may add rules,
 * which win. A nested repository is listed as its folder, with a slash.
 */
export function untrackedFiles(
  git: Git,
  tracked: string[],
  { patterns = [], options = [], env }: { patterns?: string[]; options?: string[]; env?: Record<string, string> },
): Promise<string[]> {
  const committed = new Set(tracked.flatMap((path) => modulesFolder(path) ?? []));
  const rules = [
    ...GENERATED,
    ...FIXTURES.map((name) => `!**/${name}/**/node_modules/`),
    ...[...committed].map((folder) => `!${ignorePattern(folder)}/`),
    ...patterns,
  ];
  const isInstalled = (path: string): boolean => {
    const folder = modulesFolder(path);
    if (!folder || committed.has(folder)) return false;
    return INSTALLER_MARKS.some((mark) => existsSync(onDisk(git.tree, join(folder, mark))));
  };
  return withScratch(async (scratch) => {
    const file = join(scratch, 'rules');
    writeFileSync(file, rules.join('\n'), 'latin1');
    const args = ['ls-files', '-z', '--others', `--exclude-from=${file}`, ...options];
    return (await git.list(args, { env, bytes: true })).filter((path) => !isInstalled(path));
  });
}
