import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../core/paths.ts';
import { repositoryAround } from '../../workspace/around.ts';

const USUAL_FOLDERS = ['code', 'src', 'projects', 'dev', 'work', 'repos', 'git', 'github', 'developer', 'workspace'];

/** Where this user keeps projects: the usual folders under home that hold repositories, and the place where they stand. */
export function findRoots(home: string, cwd: string): string[] {
  const children = (folder: string): string[] =>
    statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const isRepository = (folder: string): boolean => existsSync(join(folder, '.git'));
  const holdsRepositories = (folder: string): boolean =>
    children(folder).some((name) => isRepository(join(folder, name)));

  const inHome = children(home).filter((name) => !name.startsWith('.'));
  const candidates = [
    ...inHome
      .filter((name) => USUAL_FOLDERS.includes(name.toLowerCase()))
      .map((name) => join(home, name))
      .filter(holdsRepositories),
    ...inHome.map((name) => join(home, name)).filter(isRepository),
    repositoryAround(cwd) ?? (holdsRepositories(cwd) ? cwd : home),
  ].map((folder) => realpathSync(folder));

  // Home itself, or anything above it, would hand agents far more than projects.
  const roots = [...new Set(candidates)].filter((folder) => !isInside(realpathSync(home), folder));
  return roots.filter((folder) => !roots.some((other) => other !== folder && isInside(folder, other)));
}
