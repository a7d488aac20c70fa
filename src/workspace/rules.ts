// Invariant: Deputy's repositories ignore and convert files as the owner's does, wherever the owner set that up.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { expandHome } from '../core/paths.ts';
import { isOn, type OwnerGit } from './owner.ts';

/** Installed and generated, and no part of a result even where the project forgot to ignore them. */
export const GENERATED = [
  'node_modules/',
  '.venv/',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.tox/',
  '.nox/',
  '*.egg-info/',
  '/venv/',
  '.DS_Store',
  '**/.claude/worktrees/',
];

/** The pattern that ignores exactly this path. */
export function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')}`;
}

/** The owner's settings, as "key=value", for a repository in `gitDir` that `copyRules` has filled. */
export async function ownerSettings(owner: OwnerGit, gitDir: string): Promise<string[]> {
  const { config } = await owner.setup();
  const { name, email } = await owner.identity();
  const isOff = (key: string): boolean => config.has(key) && !isOn(config.get(key));
  return [
    `user.name=${name}`,
    `user.email=${email}`,
    `core.autocrlf=${config.get('core.autocrlf') ?? 'false'}`,
    `core.eol=${config.get('core.eol') ?? 'native'}`,
    // It only warns or refuses, and a refusal would lose the work.
    'core.safecrlf=false',
    ...['core.filemode', 'core.symlinks'].filter(isOff).map((key) => `${key}=false`),
    // Deputy copies an index, which must be whole.
    'core.splitIndex=false',
    'core.excludesFile=/dev/null',
    `core.attributesFile=${join(gitDir, 'info', 'user-attributes')}`,
  ];
}

/** Copies the attributes and ignore rules that no commit holds. Patterns in `after` win over the owner's. */
export async function copyRules(
  owner: OwnerGit,
  gitDir: string,
  { before = [], after = [] }: { before?: string[]; after?: string[] },
): Promise<void> {
  const { config, commonDir } = await owner.setup();
  const read = (file: string): string => (existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '');
  const usersOwn = (key: string, name: string): string => {
    const usual = join(process.env.XDG_CONFIG_HOME || '~/.config', 'git', name);
    return read(resolve(owner.tree, expandHome(config.get(key) || usual, homedir())));
  };
  const ignores = [...before, usersOwn('core.excludesfile', 'ignore'), read(join(commonDir, 'info', 'exclude'))];
  const info = join(gitDir, 'info');
  mkdirSync(info, { recursive: true });
  writeFileSync(join(info, 'user-attributes'), usersOwn('core.attributesfile', 'attributes'));
  writeFileSync(join(info, 'attributes'), read(join(commonDir, 'info', 'attributes')));
  writeFileSync(join(info, 'exclude'), `${[...ignores, ...after].join('\n')}\n`);
}
