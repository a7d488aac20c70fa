import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The nearest folder with a `.git`, from `folder` upward. It starts no git, so the command line can afford it. */
export function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
