import { existsSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { messageOf } from '../core/errors.ts';
import { deputyPaths } from '../core/paths.ts';
import { locate } from '../process/search-path.ts';
import { remedyFor, type System } from './remedy.ts';
import { removeTree } from './remove-tree.ts';
import { openSandbox } from './sandbox.ts';

export type Probe = { available: true } | { available: false; reason: string };

/** Starts the very sandbox that a job gets: a container or AppArmor can forbid what is installed. */
export async function probeSandbox(env: Record<string, string>): Promise<Probe> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return { available: false, reason: 'There is none for this system. On Windows, use WSL 2.' };
  }
  const root = mkdtempSync(join(tmpdir(), 'deputy_probe-'));
  const paths = deputyPaths({ DEPUTY_HOME: root });
  mkdirSync(paths.work);
  const limits = { memoryMb: 1024, processes: 100, diskMb: 100 };
  const settings = { env, readable: [], projectRoots: [], allowedHosts: [], forwardPorts: [], limits };
  const options = { folder: paths.work, cache: paths.cache, contained: true, marker: 'probe', paths };
  const sandbox = openSandbox({ ...options, settings: () => settings });
  try {
    await sandbox.run('true');
    return { available: true };
  } catch (error) {
    return { available: false, reason: remedyFor(messageOf((error as Error).cause ?? error), thisSystem(env)) };
  } finally {
    await sandbox.close();
    await removeTree(root);
  }
}

function thisSystem(env: Record<string, string>): System {
  const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8').trim() : '');
  const { ID = '', ID_LIKE = '' } = parseEnv(textOf('/etc/os-release'));
  return {
    platform: process.platform,
    families: `${ID} ${ID_LIKE}`.split(' '),
    isRoot: process.getuid?.() === 0,
    inContainer: ['/.dockerenv', '/run/.containerenv'].some((path) => existsSync(path)),
    bwrap: locate('socat', env) && locate('bwrap', env),
    sysctl: (name) => textOf(`/proc/sys/${name.replaceAll('.', '/')}`),
  };
}
