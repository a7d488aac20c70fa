import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { scratchDir } from './repository.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Builds an earlier commit from git's history, on today's dependencies, and returns its main program. */
export async function buildRelease(commit) {
  const folder = scratchDir();
  await execa('git', ['archive', commit], { cwd: ROOT, encoding: 'buffer' }).pipe('tar', ['-x', '-C', folder]);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  await execa(join(ROOT, 'node_modules/.bin/tsc'), ['--noCheck', '--outDir', 'dist'], { cwd: folder });
  return join(folder, 'dist/main.js');
}
