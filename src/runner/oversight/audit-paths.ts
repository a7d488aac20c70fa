import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, resolve } from 'node:path';
import { Tree } from '../../audits/tree.ts';
import { DeputyError } from '../../core/errors.ts';
import { type DeputyPaths, expandHome } from '../../core/paths.ts';
import { placeOnDisk } from '../../process/place.ts';
import type { Store } from '../../store/store.ts';
import { assertAllowed, listProjects, resolveProject } from '../projects.ts';
import type { SettingsFile } from '../settings.ts';

export interface PathNeeds {
  store: Store;
  settings: SettingsFile;
  paths: DeputyPaths;
}

interface Origin {
  project?: string;
  /** The terminal's folder. */
  cwd?: string;
  /** Another folder that a relative path may start from. */
  near?: string;
}

/** The real path of a file or folder inside the project roots. A relative one may also start with a project's name. */
export function locate(needs: PathNeeds, given: string | undefined, { project, cwd, near }: Origin): string {
  const { config } = needs.settings.current();
  const isHere = cwd !== undefined && !project;
  const projects = isHere ? [] : resolveProject(config, { named: project, task: '', cwd });
  if (projects.length === 1 && projects[0]?.url && !isAbsolute(given ?? '')) {
    throw new DeputyError('input', `${projects[0].name} is a git URL. Clone it into a project root to audit it.`);
  }
  const home = isHere ? cwd : projects.length === 1 ? projects[0]?.path : undefined;
  if (!home && (project || !given || given === '.')) {
    throw new DeputyError('input', `Name a path or one project: ${projects.map(({ name }) => name).join(', ')}.`);
  }
  const path = expandHome(given || '.', homedir());
  const named = listProjects(config).filter(({ name }) => !project && name === path.split('/')[0]);
  const bases = [isAbsolute(path) ? '/' : (home ?? []), near ?? [], named.map((one) => dirname(one.path))].flat();
  const found = bases.map((base) => resolve(base, path)).find((candidate) => existsSync(candidate));
  if (!found) throw new DeputyError('not-found', `There is no ${given} in Deputy's projects. Check the path.`);

  const real = realpathSync(found);
  const stats = statSync(real);
  assertAllowed(config.projectRoots, stats.isDirectory() ? real : dirname(real));
  if (!stats.isDirectory() && !stats.isFile())
    throw new DeputyError('input', `${real} is neither a file nor a folder.`);
  if (!readRule(needs, real)(real))
    throw new DeputyError('refused', `The gate protects ${real}, so no audit reads it.`);
  return real;
}

export function treeAt(needs: PathNeeds, path: string, signal: AbortSignal): Tree {
  return new Tree(path, { mayRead: readRule(needs, path), redact: needs.store.redact, signal });
}

/** An audit or an attachment needs no approval, so it must not be a way to read what does. */
export function readRule({ paths, settings }: Omit<PathNeeds, 'store'>, subject: string): (path: string) => boolean {
  const { policy } = settings.current();
  const workspace = statSync(subject).isDirectory() ? subject : dirname(subject);
  const place = placeOnDisk({ scope: 'host', workspace, paths, home: homedir() });
  return (path) => policy.classify({ kind: 'read', tool: 'read', input: {}, paths: [path] }, place).tier <= 'L2';
}
