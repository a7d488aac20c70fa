import { existsSync, globSync } from 'node:fs';
import { join } from 'node:path';
import type { Project, StartingPoint } from '../core/work.ts';
import { type GitResult, runGit } from '../workspace/git.ts';
import { INCLUDE_FILE, includedFiles } from '../workspace/setup.ts';
import { ownerGit, type Workspace } from '../workspace/workspace.ts';

const ENV_FILES = ['.env{,.*}', '*/.env{,.*}', '*/*/.env{,.*}'];
/** Samples, copies, and the settings of a deployment, which no job should be given. */
const NOT_FOR_WORK = /\.(?:example|sample|template|dist|bak|old|swp|prod|production|staging)\b/;
/** What a job makes for itself, and what is of no use to it. */
const GENERATED =
  /(?:^|\/)(?:node_modules|\.?venv|__pycache__|\.\w*_?cache|dist|build|out|target|coverage|\.(?:next|nuxt|turbo|tox|idea|gradle)|.*\.egg-info)\/|(?:\.DS_Store|\.pyc|\.o|\.log|\.tsbuildinfo)$/;

export interface LeftBehind {
  uncommitted: string[];
  ignored: string[];
}

/** What the owner's checkout has, and the job's clone does not. A folder ends in a slash. */
export async function leftBehind(workspace: Workspace, start: StartingPoint): Promise<LeftBehind> {
  if (workspace.project.url) return { uncommitted: [], ignored: [] };
  const status = ['status', '--porcelain', '-z', '--no-renames', '-unormal', '--ignored=matching'];
  const [lines, included] = await Promise.all([
    ownerGit(workspace, start).list(status),
    includedFiles(workspace, start),
  ]);
  const paths = (isIgnored: boolean): string[] =>
    lines
      .filter((line) => line.startsWith('!!') === isIgnored)
      .map((line) => line.slice(3))
      .filter(
        (path) => !(isIgnored && GENERATED.test(path)) && !included.some((one) => one === path || isIn(one, path)),
      );
  return { uncommitted: start.uncommitted > 0 ? paths(false) : [], ignored: paths(true) };
}

/** The `.env` files that a job will not get. It starts git only for a project that has one. */
export async function envFilesLeftBehind({ path, url }: Project): Promise<string[]> {
  if (url) return [];
  const found = globSync(ENV_FILES, { cwd: path, exclude: ['node_modules/**'] }).filter(
    (file) => !NOT_FOR_WORK.test(file) && !existsSync(join(path, file, 'pyvenv.cfg')),
  );
  if (found.length === 0) return [];
  const untracked = (...rules: string[]): Promise<GitResult> =>
    runGit(['ls-files', '-z', '--others', ...rules, '--', ...found], path);
  const hasList = existsSync(join(path, INCLUDE_FILE));
  const [left, included] = await Promise.all([
    untracked(),
    hasList ? untracked('--ignored', `--exclude-from=${INCLUDE_FILE}`) : undefined,
  ]);
  // In a plain folder, git cannot say yet what the list names.
  if (left.exitCode !== 0) return hasList ? [] : found.sort();
  const named = included?.stdout.split('\0') ?? [];
  return left.stdout.split('\0').filter((file) => found.includes(file) && !named.includes(file));
}

function isIn(path: string, folder: string): boolean {
  return folder.endsWith('/') && path.startsWith(folder);
}
