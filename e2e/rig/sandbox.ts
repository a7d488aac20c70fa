import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { deputyPaths } from '../../src/core/paths.ts';
import { openSandbox } from '../../src/sandbox/sandbox.ts';

const LIMITS = { memoryMb: 4096, processes: 500, diskMb: 4096 };

/** A real sandbox around the folder, for the user whose HOME `env` names. `settings` may be changed while it runs. */
export function sandboxAround(folder, env, { settings = {}, ...options } = {}) {
  const paths = deputyPaths(env);
  mkdirSync(paths.home, { recursive: true });
  const usual = { env, readable: [], projectRoots: [], allowedHosts: [], forwardPorts: [] };
  return openSandbox({
    folder,
    cache: paths.cache,
    contained: true,
    marker: randomUUID(),
    paths,
    settings: () => ({ ...usual, ...settings, limits: { ...LIMITS, ...settings.limits } }),
    ...options,
  });
}
